"""How common the outcome is, in all and by each variable."""

from multibirth.report.blocks import Block, Figure, Paragraph, Table
from multibirth.report.sections import twinning
from multibirth.report.sections.wording import CI, hiding_note, is_clear, per_1000, sentences, unless_hidden
from multibirth.results import digits
from multibirth.results.copy import Results
from multibirth.results.terms import UNKNOWN

RATE = "Rate per 1,000 (95% CI)"


def rate_blocks(results: Results) -> list[Block]:
    if not results.design.gives_rates:
        return []
    by_number_born, by_variable = twinning.by_number_born(results), twinning.by_variable(results)
    figure = Figure("rates", _caption(results), "Error-bar plot of the rates in the table of characteristics.")
    return [
        Paragraph(sentences(overall_sentence(results), twinning.hellin_sentence(results)), [by_number_born]),
        by_number_born,
        Paragraph(sentences(*difference_sentences(results)), [figure]),
        figure,
        by_variable,
    ]


def _caption(results: Results) -> str:
    return f"Rates of {results.event}, with 95% intervals. The dashed line is the overall rate"


def overall_sentence(results: Results) -> str:
    row = results.rows("rates")[0]
    if row.hidden:
        return "One outcome was too rare among them for its count to be shown."
    counted = (
        f"{digits.capital(results.event)} was recorded in {digits.count(row.events)} of {digits.count(row.total)} "
        f"{results.analysis.unit}"
    )
    if not results.design.gives_rates:
        return f"{counted}. They were chosen by their outcome, so this is not a rate."
    rate = per_1000(row, "rate", CI).replace(" (", " per 1,000 (")
    joint = ". Weighted by the survey design, the rate is" if results.design.is_survey else ":"
    return sentences(f"{counted}{joint} {rate}.", twinning.one_in(results))


def difference_sentences(results: Results, only: list[str] | None = None) -> list[str]:
    """Of each variable alone. Time and sites have parts of their own."""
    found, elsewhere = [], [row.variable for name in ("trend", "private/funnel") for row in results.rows(name)]
    for test in filter(is_clear, results.rows("association_tests")):
        rows = results.rows("rates", variable=test.variable)
        rows = [row for row in rows if row.conf_high > 0 and row.level != UNKNOWN]
        if test.variable in elsewhere or (only and test.variable not in only) or len(rows) < 2:
            continue
        # The two that differ most clearly, and not two small groups that lie furthest apart by chance.
        low = min(rows, key=lambda row: row.conf_high)
        high = max((row for row in rows if row is not low), key=lambda row: row.conf_low)
        found.append(
            f"The rate differed by {results.label(test.variable)} ({digits.p_phrase(test.p_value)}): it was "
            f"{digits.fixed(1000 * low.rate, 1)} per 1,000 for {results.label(test.variable)} {low.level}, and "
            f"{digits.fixed(1000 * high.rate, 1)} for {high.level}."
        )
    return found


def two_way_blocks(results: Results) -> list[Block]:
    rows = [
        [
            f"{results.label(row.variable)}: {row.level}",
            f"{results.label(row.by)}: {row.group}",
            *unless_hidden(row, per_1000(row, "rate")),
        ]
        for row in results.rows("two_way_rates")
    ]
    note = hiding_note(results, "two_way_rates")
    return [
        Table("Rates by pairs of variables", ["Domain", "And", RATE], rows, note, text_columns=2),
        Figure("two_way_rates", _caption(results), "Error-bar plot of the rates by pairs of variables, as tabled."),
    ]
