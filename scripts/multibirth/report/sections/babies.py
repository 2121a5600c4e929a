"""Whether the twins are identical or fraternal, and how the babies fare."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from multibirth.report.blocks import Figure, Paragraph, Section, Table
from multibirth.report.sections.twinning import KIND_NAMES
from multibirth.report.sections.wording import (
    CI,
    hiding_note,
    per_1000,
    ratio,
    scaled,
    sentences,
    unless_hidden,
)
from multibirth.results import digits
from multibirth.results.copy import Results

MAX_FINDINGS = 4


def zygosity_section(results: Results) -> Section:
    babies = results.study.babies
    if babies and babies.sex and not results.study.records.delivery:
        reason = "Sex pairs are not counted, as the records do not say which babies are of one delivery."
        return Section("Identical or fraternal?", [Paragraph(reason)])
    context = bool(results.rows("zygosity")) and (
        "Identical twinning is near 4 per 1,000 in most populations. It is fraternal twinning that age, parity and "
        "place act on."
    )
    overall = _sex_pairs(results, "zygosity", "Sex pairs of twins")
    by_level = replace(_sex_pairs(results, "zygosity_by_level", "Sex pairs by each variable"), folded=True)
    text = Paragraph(sentences(zygosity_sentence(results), context), [overall])
    return Section("Identical or fraternal?", [text, overall, by_level])


def _sex_pairs(results: Results, name: str, caption: str) -> Table:
    rows: list[list[str]] = []
    for row in results.rows(name):
        variable = getattr(row, "variable", None)
        rows += [[results.label(variable)]] if variable and [results.label(variable)] not in rows else []
        pairs = (results.count(each, row.rounded) for each in (row.two_boys, row.two_girls, row.opposite_sex))
        rates = (per_1000(row, f"{kind}_rate") for kind in ("dizygotic", "monozygotic"))
        rows.append([getattr(row, "level", "All deliveries"), *unless_hidden(row, *pairs), *rates])
    note = sentences(
        "Rates are per 1,000 deliveries. Fraternal twins are of unlike sex half the time, so their rate is twice that "
        "of unlike pairs, and the rest are identical (Weinberg). By chance, the rest can come out below zero.",
        hiding_note(results, name),
    )
    header = ["Deliveries", "Two boys", "Two girls", "Boy and girl", "Fraternal (95% CI)", "Identical (95% CI)"]
    return Table(caption, header, rows, note)


def zygosity_sentence(results: Results) -> str:
    for row in (row for row in results.rows("zygosity") if not math.isnan(row.dizygotic_rate)):
        return (
            f"By the twins' sexes, {per_1000(row, 'dizygotic_rate', CI)} in 1,000 deliveries were of fraternal "
            f"twins, and {per_1000(row, 'monozygotic_rate')} of identical ones."
        )
    return ""


def outcomes_section(results: Results) -> Section:
    babies = results.study.babies
    named = list(babies.outcomes) if babies else []
    lacking = [results.outcome_label(name) for name in named if not results.rows("baby_outcomes", outcome=name)]
    caption = "Risk ratios of babies of multiple births to singletons" + (
        ", adjusted" if _adjusted_for(results) else ""
    )
    shown: list[Table | Figure] = [
        _risks(results),
        _ratios(results),
        Figure("baby_outcomes", caption, "Forest plot of the risk ratios in the table above."),
    ]
    too_few = bool(lacking) and f"Too few records give {digits.listing(lacking)} to compare the babies."
    return Section(
        "How do the babies fare?", [Paragraph(sentences(*outcome_sentences(results), too_few), shown), *shown]
    )


def outcome_sentences(results: Results) -> Iterator[str]:
    compared = [row for row in results.rows("baby_outcomes", plurality="multiple") if not math.isnan(row.risk_ratio)]
    for row in compared[:MAX_FINDINGS]:
        singles = results.rows("baby_outcomes", outcome=row.outcome, plurality="singleton")[0]
        adjusted = not math.isnan(row.adjusted_risk_ratio)
        size = (
            f"adjusted risk ratio {ratio(row, 'adjusted_risk_ratio', CI)}"
            if adjusted
            else f"risk ratio {ratio(row, 'risk_ratio', CI)}"
        )
        yield (
            f"{digits.capital(results.outcome_label(row.outcome))}: {_percent(row, row.risk)} of the babies "
            f"of multiple births, against {_percent(row, singles.risk)} of singletons; {size}."
        )


def _percent(row: Any, share: float) -> str:
    return digits.percent(share, 0 if row.rounded and share >= 0.1 else 1)


def _adjusted_for(results: Results) -> list[str]:
    terms = results.study.babies.terms if results.study.babies else []
    return [" × ".join(map(results.label, term)) for term in terms]


def _risks(results: Results) -> Table:
    rows: list[list[str]] = []
    for row in results.rows("baby_risks"):
        rows += [[digits.capital(results.outcome_label(row.outcome))]] if row.plurality == "singleton" else []
        counts = (results.count(each, row.rounded) for each in (row.babies, row.events))
        risk = scaled(row, "risk", 100)
        rows.append([KIND_NAMES[row.plurality], *unless_hidden(row, *counts, risk)])
    note = sentences(
        "Babies whose outcome is unknown are left out.",
        results.design.is_survey and "Counts are unweighted, and risks are weighted.",
        hiding_note(results, "baby_risks"),
    )
    return Table(
        "The risk of each outcome, by the number born", ["Birth", "Babies", "Cases", "Risk, % (95% CI)"], rows, note
    )


def _ratios(results: Results) -> Table:
    adjusted = _adjusted_for(results)
    measures = {"risk_ratio": "Risk ratio", "odds_ratio": "Odds ratio"}
    rows: list[list[str]] = []
    for row in results.rows("baby_outcomes", plurality="multiple"):
        rows.append([digits.capital(results.outcome_label(row.outcome))])
        for name, measure in measures.items():
            rows.append([measure, *unless_hidden(row, ratio(row, name), ratio(row, f"adjusted_{name}"))])
        if not math.isnan(row.share_of_cases):
            share = scaled(row, "share_of_cases", 100)
            rows.append(
                [f"Share of all cases, % (they are {_percent(row, row.share_of_babies)} of the babies)", share, ""]
            )
    is_bounded = results.study.records.weights_babies and not results.design.unit
    note = sentences(
        bool(adjusted)
        and f"Adjusted for {digits.listing(adjusted)}. Incomplete records count only in the crude ratios.",
        "Twins cannot be paired here, so the intervals are as wide as if the babies of a delivery always fared alike."
        if is_bounded
        else "Intervals allow for the babies of one delivery faring alike.",
        "A ratio is blank where one kind of birth has no cases.",
        hiding_note(results, "baby_outcomes"),
    )
    columns = 3 if adjusted else 2
    header = ["Measure", "Crude (95% CI)", "Adjusted (95% CI)"][:columns]
    return Table("Babies of multiple births against singletons", header, [row[:columns] for row in rows], note)
