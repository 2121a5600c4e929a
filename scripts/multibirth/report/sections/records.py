"""Who was analysed, and how the rows read came down to them."""

import math
from collections.abc import Iterator
from typing import Any

from multibirth.report.blocks import Block, Figure, Paragraph, Points, Section, Table
from multibirth.report.sections.rates import RATE
from multibirth.report.sections.wording import hiding_note, is_tested, per_1000, sentences, unless_hidden
from multibirth.results import digits
from multibirth.results.copy import Results
from multibirth.results.flow import flow_steps
from multibirth.results.terms import EVERYONE


def counted_section(results: Results) -> Section:
    flow = Figure("flow", "From the rows read to those analysed", "Flow diagram of the records. A table repeats it.")
    characteristics = _characteristics(results)
    first, *between, _ = flow_steps(results)
    steps = [f"{step.name[:1].lower()}{step.name[1:]} ({step.change})".removeprefix("after ") for step in between]
    read = f"We read {first.left} rows."
    if steps:
        lead = "steps from these to the analysis were" if steps[1:] else "step from these to the analysis was"
        read += f" The {lead} {digits.listing(steps)}."
    blocks: list[Block] = [
        Paragraph(sentences(read, counted_sentence(results)), [flow]),
        flow,
        Paragraph(sentences(*_medians(results)) or "Their characteristics are tabled by outcome.", [characteristics]),
        characteristics,
    ]
    return Section("Who was counted", blocks)


def counted_sentence(results: Results) -> str:
    """The report's first sentence."""
    total = f"{digits.count(results.rows('rates')[0].total)} {results.analysis.unit}"
    for row in results.rows("private/babies"):
        babies = results.count(row.babies, row.rounded)
        total = f"{total}, with {'at least ' if row.is_least and not row.rounded else ''}{babies} babies"
    halves = results.study.records.weights_babies and "Each twin counts as half of a delivery."
    return sentences(f"This report counts {total}.", halves, _modelled(results))


def _modelled(results: Results) -> str:
    if not any(row.missing != 0 for row in results.rows("missing") if row.variable in results.analysis.predictors):
        return ""
    return f"The rates use them all. The model uses the {results.analysed} {results.analysis.unit} with complete data."


def _medians(results: Results) -> Iterator[str]:
    for name in results.analysis.predictors:
        found = {row.outcome: results.value(name, row.median) for row in results.rows("characteristics", variable=name)}
        if len(found) == 2:
            pair = f"{found['event']} with {results.event}, and {found['nonevent']} without"
            yield f"The median {results.label(name)} was {pair}."


def _characteristics(results: Results) -> Table:
    everyone, study = results.rows("rates")[0], results.study
    rows = []
    for variable in (EVERYONE, *study.variables):
        if variable != EVERYONE:
            tests = [row for row in results.rows("association_tests", variable=variable) if is_tested(row)]
            rows.append(
                [
                    digits.capital(results.label(variable))
                    + "".join(f" ({digits.p_phrase(row.p_value)})" for row in tests)
                ]
            )
        if groups := results.rows("characteristics", variable=variable):
            means = [
                f"{digits.number(row.mean)} ({digits.number(row.sd)})".replace(",", "") for row in groups
            ]  # as of a year
            medians = [
                f"{digits.plain(row.median)} ({digits.plain(row.q1)} to {digits.plain(row.q3)})" for row in groups
            ]
            rows += [["mean (SD)", "", *means, ""], ["median (quartiles)", "", *medians, ""]]
        for row in results.rows("rates", variable=variable):
            cells = [
                _count_and_share(getattr(row, column), getattr(everyone, column))
                for column in ("total", "nonevents", "events")
            ]
            rows.append(
                [
                    results.level(row) or f"All {results.analysis.unit}",
                    *unless_hidden(row, *cells, per_1000(row, "rate")),
                ]
            )
    tests = list(filter(is_tested, results.rows("association_tests")))
    note = sentences(
        "Percentages are of the column.",
        study.records.weights_babies and "Counts are rounded, as a twin is half of a delivery.",
        *(
            f"There are no rates by {results.label(row.variable)}, as the records do not say which twin came first."
            for row in results.rows("private/averaged")
        ),
        bool(tests) and f"Each p is from the {tests[0].test} test of the recorded values below it.",
        results.design.is_survey and "Counts are unweighted. Means, medians and rates are weighted.",
        hiding_note(results, "rates", "characteristics"),
    )
    caption = f"Characteristics of the {results.analysis.unit}, by outcome"
    header = ["Characteristic", "All", *results.outcomes, RATE]
    if not results.design.gives_rates:
        header, rows = header[:4], [row[:4] for row in rows]
    return Table(caption, header, rows, note)


def _share_missing(results: Results, row: Any) -> str:
    if not row.rounded or row.hidden:
        return digits.percent(row.share)
    return "" if row.missing == results.hide_below else f"about {digits.percent(row.share, 0)}"


def _count_and_share(part: float, whole: float) -> str:
    return digits.BLANK if math.isnan(part) else f"{digits.count(part)} ({digits.percent(part / whole)})"


def detail_blocks(results: Results) -> list[Block]:
    steps, missing = flow_steps(results), results.rows("missing")
    gaps = [
        [
            results.label(row.variable),
            *unless_hidden(row, results.count(row.missing, row.rounded), _share_missing(results, row)),
        ]
        for row in missing
    ]
    header = ["Step", "Change", "Remaining"]
    return [
        Table("Every row accounted for", header, [list(step) for step in steps], hiding_note(results, "flow")),
        Table("Missing values", ["Variable", "Unknown", "Share"], gaps, hiding_note(results, "missing")),
        Points([row.note for row in results.rows("private/notes")], "How the records were read"),
    ]
