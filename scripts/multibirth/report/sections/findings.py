"""The first section: what was found, in plain words. Every sentence is computed."""

from multibirth.report.blocks import Points, Section
from multibirth.report.sections import associations, babies, groups, rates, twinning
from multibirth.report.sections.cautions import cautions
from multibirth.report.sections.records import counted_sentence
from multibirth.results.copy import Results


def summary_section(results: Results) -> Section:
    found = [counted_sentence(results), rates.overall_sentence(results)]
    if results.study.model:
        found += [*associations.association_sentences(results), *associations.interaction_sentences(results)]
        found.append(associations.discrimination_sentence(results))
    else:
        found += rates.difference_sentences(results)
    found += [groups.variance_sentence(results), twinning.sites_sentence(results), twinning.trend_sentence(results)]
    found += [groups.recurrence_sentence(results), babies.zygosity_sentence(results)]
    found += [*babies.outcome_sentences(results), _replication(results)]
    limits = Points(list(cautions(results)), "What limits these findings", warning=True)
    return Section("Summary", [Points([text for text in found if text]), limits])


def _replication(results: Results) -> str:
    verdicts = [row.verdict for row in results.rows("audit", basis="records") if row.verdict != "not checkable"]
    if not verdicts:
        return ""
    return (
        f"These records give {verdicts.count('consistent')} of the {len(verdicts)} published figures that were "
        "recomputed from them. The audit sets each beside ours."
    )
