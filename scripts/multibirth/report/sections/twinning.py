"""How common multiple births are, whether that is changing, and whether it differs between sites."""

import math
from collections.abc import Iterator
from typing import Any

from multibirth.arrays import to_digits
from multibirth.report.blocks import Block, Figure, Paragraph, Section, Table
from multibirth.report.sections.wording import CI, hiding_note, is_clear, per_1000, ratio, sentences
from multibirth.results import digits
from multibirth.results.copy import Results
from multibirth.results.terms import EVERYONE, UNKNOWN

KIND_NAMES = {"singleton": "Singleton", "multiple": "All multiple", "twin": "Twin", "higher": "Triplet or higher"}
FUNNEL_CAPTION = (
    "Each site's rate against its size. By chance alone, 19 sites in 20 lie within the inner lines, and 499 in 500 "
    "within the outer"
)


def by_number_born(results: Results) -> Table:
    overall = results.rows("plurality_rates", variable=EVERYONE)
    rows = [
        [
            KIND_NAMES[row.plurality],
            digits.count(row.deliveries),
            per_1000(row, "rate"),
            _one_in(row) if row.plurality != "singleton" else "",
            *([digits.HIDDEN] * 2 if row.hidden else [digits.count(row.babies), per_1000(row, "baby_rate")]),
        ]
        for row in overall
    ]
    is_least = any(row.is_least for row in results.rows("private/babies"))
    note = sentences(
        is_least and "The records do not part twins from triplets, so each multiple birth counts as two babies.",
        results.design.is_survey and "Counts are unweighted, and rates are weighted.",
        any(row.hidden for row in overall) and hiding_note(results, "plurality_rates"),
    )
    header = ["Birth", "Deliveries", "Per 1,000 deliveries (95% CI)", "1 in", "Babies", "Per 1,000 babies (95% CI)"]
    return Table("Deliveries and babies by the number born", header, rows, note)


def one_in(results: Results) -> str:
    for row in results.rows("plurality_rates", variable=EVERYONE, plurality="multiple"):
        if row.rate > 0:
            babies = not row.hidden and f"Multiple births account for {digits.percent(row.baby_rate)} of the babies."
            return sentences(f"That is 1 delivery in {_round(row.one_in)}.", babies)
    return ""


def _round(number: float) -> str:
    return digits.BLANK if not math.isfinite(number) else digits.fixed(float(to_digits(number, 3)), int(number < 10))


def _one_in(row: Any) -> str:
    if not row.rate_low > 0:
        return _round(row.one_in)
    return f"{_round(row.one_in)} ({_round(1 / row.rate_high)} to {_round(1 / row.rate_low)})"


def hellin_sentence(results: Results) -> str:
    for row in results.rows("hellin"):
        verdict = "That is within chance."
        if row.ratio_low > 1 or row.ratio_high < 1:
            verdict = "That is more than chance allows." if row.ratio_low > 1 else "That is fewer than chance allows."
        measure = "weighted ratio" if results.design.is_survey else "ratio"
        return sentences(
            "By Hellin's law, the rate of triplets is the square of the rate of twins, which would give "
            f"{digits.fixed(row.expected, int(row.expected < 100))} sets here. There were {digits.count(row.observed)} "
            "of triplets or more" + (f": a {measure} of {ratio(row, 'ratio', CI)}." if row.ratio_high > 0 else "."),
            row.ratio_high > 0 and verdict,
        )
    return ""


def by_variable(results: Results) -> Table:
    levels: dict[tuple[str, str], dict[str, Any]] = {}
    for row in results.rows("plurality_rates"):
        if row.variable != EVERYONE:
            levels.setdefault((row.variable, row.level), {})[row.plurality] = row
    kinds = [kind for kind in ("twin", "higher") if any(kind in found for found in levels.values())]
    rows: list[list[str]] = []
    for (variable, level), found in levels.items():
        rows += [[results.label(variable)]] if [results.label(variable)] not in rows else []
        multiple = found["multiple"]
        babies = digits.HIDDEN if multiple.hidden else per_1000(multiple, "baby_rate")
        rows.append([level, *(per_1000(found[kind], "rate") for kind in kinds), _one_in(multiple), babies])
    header = ["Level", *(f"{KIND_NAMES[kind]}, per 1,000 deliveries" for kind in kinds), "Multiple: 1 in"]
    header.append("Multiple, per 1,000 babies")
    caption = "Multiple births by each variable, with 95% intervals"
    return Table(caption, header, rows, hiding_note(results, "plurality_rates"), folded=True)


def change_section(results: Results) -> Section:
    variable = results.study.time_variable
    if not variable or not (results.rows("trend") or results.rows("standardised_rates", variable=variable)[1:]):
        return Section("Is it changing?", [Paragraph(_season(results))] if _season(results) else [])
    caption = f"The rate by {results.label(variable)}, with 95% intervals"
    figure = Figure(
        "trend", caption, "Line chart of the rate over time. A table of standardised rates has its numbers."
    )
    blocks: list[Block] = [
        Paragraph(sentences(trend_sentence(results), decomposition_sentence(results), _season(results)), [figure]),
        figure,
        _standardised(results, [variable], f"Rates by {results.label(variable)}", folded=True),
    ]
    return Section("Is it changing?", blocks)


def trend_sentence(results: Results) -> str:
    for row in (row for row in results.rows("trend") if not math.isnan(row.ratio)):
        size, test = _change_a_step(results, row, "ratio"), f"test of trend, {digits.p_phrase(row.p_value)}"
        verdict = "showed no clear trend"
        if is_clear(row) and not row.ratio_low <= 1 <= row.ratio_high:
            verdict = "rose over time" if row.ratio > 1 else "fell over time"
        return sentences(f"The rate {verdict}: on average {size}; {test}.", _adjusted_trend(results))
    return ""


def _change_a_step(results: Results, row: Any, name: str) -> str:
    value, low, high = (100 * (getattr(row, name + end) - 1) for end in ("", "_low", "_high"))
    step = "a year" if row.per == "year" else f"for each step of {results.label(row.variable)}"
    return digits.interval(value, low, high, 1, CI).replace(" (", f"% {step} (", 1)


def _adjusted_trend(results: Results) -> str:
    for row in (row for row in results.rows("trend") if not math.isnan(row.adjusted_ratio)):
        change = _change_a_step(results, row, "adjusted_ratio")
        return f"With {_age(results)} held constant, the change{_where_recorded(results)} is {change}."
    return ""


def _age(results: Results) -> str:
    return results.label(results.study.standardised_for or "")


def _where_recorded(results: Results) -> str:
    """What allows for age leaves out those who lack one, and so can differ from the crude rates beside it."""
    rates = results.rows("rates", variable=results.study.standardised_for)
    is_lacking = any(row.level == UNKNOWN or row.with_unknown is True for row in rates)
    return f" among those whose {_age(results)} is recorded" if is_lacking else ""


def decomposition_sentence(results: Results) -> str:
    for row in results.rows("decomposition"):
        return (
            f"From {row.first} to {row.last}, the rate per 1,000{_where_recorded(results)} changed by "
            f"{per_1000(row, 'change', CI)}. Of that, "
            f"{per_1000(row, 'from_composition')} came from a change in {_age(results)}, and "
            f"{per_1000(row, 'from_rates')} from the rates within its bands (Kitagawa's decomposition)."
        )
    return ""


def _season(results: Results) -> str:
    months = [name for name, each in results.study.variables.items() if each.month_of or name == "month"]
    for row in (row for row in results.rows("association_tests") if row.variable in months and row.p_value >= 0):
        verdict = "differed" if is_clear(row) else "did not clearly differ"
        return f"The rate {verdict} by month ({digits.p_phrase(row.p_value)})."
    return ""


def sites_section(results: Results) -> Section:
    study = results.study
    compared = [name for name in study.variables if name not in (study.time_variable, study.site_variable)]
    sites = [study.site_variable or ""]
    funnel = Figure("funnel", FUNNEL_CAPTION, "Funnel plot of each site's rate against its number of deliveries.")
    table = _standardised(results, sites, "Rates at each site")
    blocks: list[Block] = [
        Paragraph(sites_sentence(results), [funnel, table]),
        funnel,
        table,
        _standardised(results, compared, "Rates by the other variables", folded=True),
    ]
    return Section("Do the sites differ?", blocks)


def sites_sentence(results: Results) -> str:
    points = results.rows("private/funnel")
    tests = [row for row in results.rows("association_tests") if points and row.variable == points[0].variable]
    for test in (test for test in tests if test.p_value >= 0):
        lowest, highest = (pick(points, key=lambda row: row.rate) for pick in (min, max))
        return (
            f"The rate {'differed' if is_clear(test) else 'did not clearly differ'} by {results.label(test.variable)} "
            f"({digits.p_phrase(test.p_value)}). It ran from {digits.fixed(1000 * lowest.rate, 1)} per 1,000 in "
            f"{lowest.level} to {digits.fixed(1000 * highest.rate, 1)} in {highest.level}."
        )
    return ""


def _standardised(results: Results, variables: list[str], caption: str, folded: bool = False) -> Table:
    rows = [row for variable in variables for row in _standardised_rows(results, variable, len(variables) > 1)]
    note = sentences(
        bool(rows)
        and f"A standardised rate is the one that a group would have if {_age(results)} were as in all the records.",
        bool(rows and _where_recorded(results)) and f"It is the rate{_where_recorded(results)}.",
        any(row[-1] == digits.BLANK for row in rows) and "It is blank for a group that lacks one of the bands.",
        hiding_note(results, "standardised_rates"),
    )
    header = ["Level", "Crude, per 1,000 (95% CI)", "Standardised, per 1,000 (95% CI)"]
    return Table(f"{caption}, crude and standardised", header, rows, note, folded=folded)


def _standardised_rows(results: Results, variable: str, is_headed: bool) -> Iterator[list[str]]:
    found = results.rows("standardised_rates", variable=variable)
    if found and is_headed:
        yield [results.label(variable)]
    for row in found:
        crude = results.rows("rates", variable=variable, level=row.level)[0]
        yield [row.level, per_1000(crude, "rate"), per_1000(row, "standardised")]
