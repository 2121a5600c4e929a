"""The sections of a study's report, in a paper's order. A new part is a function and a line here."""

from dataclasses import replace
from typing import Any

from multibirth.report.blocks import Block, Document, Heading, Section, Table
from multibirth.report.sections import (
    audit,
    babies,
    checks,
    effects,
    findings,
    groups,
    methods,
    paper,
    provenance,
    rates,
    records,
    regression,
    selection,
    sharing,
    twinning,
)
from multibirth.report.sections.wording import sentences, why_no_interval
from multibirth.results.copy import SYNTHETIC, Results
from multibirth.results.digits import NO_INTERVAL

NOT_FOR_SHARING = "Not for sharing. This is the analyst's exact copy, with small counts and single records."


def exact_report(results: Results, figures: dict[str, str], description: dict[str, Any]) -> Document:
    document = study_report(results, figures, description)
    document.banner = sentences(NOT_FOR_SHARING, f"The copy to share is reports/{results.name}.html.", document.banner)
    return document


def study_report(results: Results, figures: dict[str, str], description: dict[str, Any]) -> Document:
    main, appendices = _main_sections(results), _appendices(results, description)
    appendices.insert(1, Section("Further rates", _take_folded_tables(main[:-1]) + rates.two_way_blocks(results)))
    sections = main + [replace(section, folded=True) for section in appendices]
    if results.study.numbering == "paper" and results.study.model:
        sections.insert(1, paper.gather(results, sections))
    else:
        paper.unpin(sections)
    title, banner = results.title, SYNTHETIC if results.study.synthetic else ""
    document = Document(title, sections, banner, figures)
    for table in document.blocks(Table):
        if any(NO_INTERVAL in cell for row in table.rows for cell in row):
            table.note = sentences(table.note, why_no_interval(results))
    if results.study.synthetic:
        # A table or figure may be pasted far from the banner.
        for block in document.numbered:
            if not block.caption.startswith((audit.PRINTED, paper.GRADING)):
                block.caption += " Synthetic records."
    return document


def _main_sections(results: Results) -> list[Section]:
    of_rates = [twinning.change_section(results), twinning.sites_section(results), groups.recurrence_section(results)]
    of_model: list[Block] = []
    if results.study.model:
        of_model = effects.effect_blocks(results)
        of_model += _headed(groups.random_intercept_section(results), effects.calculator_section(results))
    checked = audit.audit_section(results.table("audit"), results.study.synthetic, "audit" in results.abridged, True)
    return [
        findings.summary_section(results),
        records.counted_section(results),
        Section("How common it is", rates.rate_blocks(results) + _headed(*of_rates)),
        Section(f"What goes with {results.event}", of_model),
        Section("The babies", _headed(babies.zygosity_section(results), babies.outcomes_section(results))),
        checked,
    ]


def _appendices(results: Results, description: dict[str, Any]) -> list[Section]:
    in_detail, in_full, checked = records.detail_blocks(results), list[Block](), list[Block]()
    if results.study.model:
        in_detail += paper.distribution_blocks(results)
        in_full = [*regression.regression_blocks(results), *effects.further_blocks(results)]
        in_full += selection.selection_blocks(results)
        checked = [*paper.discrimination_blocks(results), *checks.check_blocks(results)]
        checked += paper.diagnostic_blocks(results)
    return [
        Section("The records in detail", in_detail),
        Section("The model in full", in_full),
        Section("Model checks", checked),
        methods.methods_section(results, description["versions"]),
        sharing.sharing_section(results),
        provenance.provenance_section(description, results.study.source, results.hides),
    ]


def _headed(*parts: Section) -> list[Block]:
    return [block for part in parts for block in (Heading(part.title), *part.blocks)]


def _take_folded_tables(sections: list[Section]) -> list[Block]:
    taken = [block for section in sections for block in section.blocks if isinstance(block, Table) and block.folded]
    for section in sections:
        section.blocks = [block for block in section.blocks if block not in taken]
    for table in taken:
        table.folded = False
    return list(taken)
