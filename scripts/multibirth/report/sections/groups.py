"""Whether multiple births run in mothers, and how much the groups of a random intercept differ."""

import math

from multibirth.report.blocks import Figure, Paragraph, Section, Table
from multibirth.report.sections.wording import CI, estimate, hiding_note, is_clear, limits, per_1000, ratio, sentences
from multibirth.results import digits
from multibirth.results.copy import Results, link_name

FEW_GROUPS = 10


def recurrence_section(results: Results) -> Section:
    found = results.rows("recurrence")
    rows = [
        [
            digits.capital(row.earlier),
            digits.count(row.events + row.nonevents),
            digits.count(row.events),
            per_1000(row, "rate"),
        ]
        for row in found
    ]
    header = ["Her earlier deliveries", "Deliveries", "Multiple", "Per 1,000 (95% CI)"]
    note = (
        "First deliveries are left out. Intervals allow for a mother's deliveries being alike. Age is not allowed for."
    )
    table = Table("Multiple births after an earlier delivery", header, rows, note)
    withheld = "recurrence" in results.abridged and "Too few multiple births followed another for this copy to show."
    return Section(
        "Does it run in mothers?", [Paragraph(sentences(recurrence_sentence(results), withheld), [table]), table]
    )


def recurrence_sentence(results: Results) -> str:
    rows = results.rows("recurrence")
    if not rows or math.isnan(rows[1].risk_ratio):
        return ""
    without, after = (digits.fixed(1000 * row.rate, 1) for row in rows)
    return (
        f"After an earlier multiple birth the rate was {after} per 1,000, against {without} after single births only: "
        f"risk ratio {ratio(rows[1], 'risk_ratio', CI)}."
    )


def random_intercept_section(results: Results) -> Section:
    rows = [
        [
            link_name(row.link),
            digits.count(row.groups),
            digits.interval(*limits(row, "variance"), 3),
            ratio(row, "median_odds_ratio"),
            digits.p_value(row.p_value),
        ]
        for row in results.rows("random_intercept")
    ]
    note = (
        "Take two groups at random, and two like deliveries in them: half the time, the higher odds exceed the lower "
        "by more than the median odds ratio. Intervals are from the profile likelihood, and p tests that the variance "
        "is 0."
    )
    header = ["Link", "Groups", "Variance (95% CI)", "Median odds ratio (95% CI)", "p"]
    is_logit = results.lead == "logit"
    own = [
        [row.level, ratio(row, "odds_ratio") if is_logit else estimate(row)]
        for row in results.rows("group_estimates", link=results.lead)
        if not math.isnan(row.std_error)
    ]
    measure = "Odds ratio" if is_logit else f"{digits.capital(link_name(results.lead))} intercept"
    shrunk = sentences(
        "Each is adjusted for the model's terms, and drawn towards the typical group as far as its own "
        "records are few.",
        hiding_note(results, "group_estimates"),
    )
    tables: list[Table | Figure] = [
        Table("The random intercept", header, rows, note),
        Table("Each group against a typical one", ["Group", f"{measure} (95% CI)"], own, shrunk),
    ]
    return Section("How much do the groups differ?", [Paragraph(variance_sentence(results), tables), *tables])


def variance_sentence(results: Results) -> str:
    for row in results.rows("random_intercept", link=results.lead):
        size = f"variance {digits.interval(*limits(row, 'variance'), 3, CI)}"
        if not math.isnan(row.median_odds_ratio):
            size += f"; median odds ratio {ratio(row, 'median_odds_ratio')}"
        return sentences(
            f"Beyond the model's terms, the chance {'differed' if is_clear(row) else 'did not clearly differ'} by "
            f"{results.grouping}, among {digits.count(row.groups)} groups: {size}.",
            row.groups < FEW_GROUPS and "So few groups measure this poorly.",
        )
    return ""
