"""The paper's Tables 1 to 3 and Figures 1 to 5, under its numbers."""

import math
from collections.abc import Iterator

from multibirth.report.blocks import Block, Figure, Heading, Paragraph, Section, Table
from multibirth.report.sections import wording
from multibirth.report.sections.regression import regression_blocks
from multibirth.report.sections.selection import selection_blocks
from multibirth.report.sections.wording import GRADES, is_clear, sentences
from multibirth.results import digits
from multibirth.results.copy import Results, link_name

DIAGNOSTIC_FIGURES = {"logit": "Figure 3", "probit": "Figure 4"}


def paper_section(results: Results) -> Section:
    parts = (_distributions, regression_blocks, _diagnostics, selection_blocks, _discrimination)
    return Section("Main analysis", [block for part in parts for block in part(results)])


def _distributions(results: Results) -> Iterator[Block]:
    below = results.hide_below
    yield Heading("The records")
    if boxes := results.rows("private/boxes"):
        label = results.label(boxes[0].variable)
        medians = digits.listing(
            [f"{digits.plain(box.median)} ({results.outcomes[box.event].lower()})" for box in boxes]
        )
        privacy = results.hides and f"Whiskers stop where {below} records still reach, and outliers are left out"
        caption = sentences(f"{digits.capital(label)} by outcome.", f"Median: {medians}.", privacy)
        yield Figure("boxplots", caption, f"Boxplots of {label}. Median: {medians}.", "Figure 1")
    elif "private/boxes" in results.abridged:
        yield Paragraph("Figure 1, the boxplots, is left out: it would tell of a few records.")
    else:
        yield Paragraph("Figure 1, the boxplots, is not drawn: it needs a numeric predictor.")
    caption = sentences(
        "Scatterplot matrix, in bins. A larger circle holds more records.",
        results.hides and f"Bins of fewer than {below} are left empty",
    )
    yield Figure("scatter_matrix", caption, "Binned scatterplots of each pair of variables.", "Figure 2")


def _diagnostics(results: Results) -> Iterator[Block]:
    yield Heading("Residuals and influence")
    if "private/diagnostic_points" in results.abridged and not results.rows("private/risk_groups"):
        yield Paragraph("The diagnostic plots and the ROC curve are left out: they would tell of a few records.")
    for link in results.study.links:
        caption = (
            f"Diagnostic plots for the {link_name(link)} model. h is a record's leverage. Records that would "
            "overprint are drawn once"
        )
        shows = "residuals, their normal quantiles, and Cook's distance by leverage and by case"
        if results.hides:
            caption = (
                f"Diagnostic plots for the {link_name(link)} model. Each point is a group of records of like risk, "
                "with rounded counts. A good fit scatters within the band, and keeps near the line on the right"
            )
            shows = "the residuals of risk groups, and their normal quantiles"
        alt = f"Diagnostic plots of the {link_name(link)} model: {shows}."
        yield Figure(f"diagnostics_{link}", caption, alt, DIAGNOSTIC_FIGURES.get(link, ""))
    rows = [
        [
            link_name(row.link),
            row.measure,
            digits.plain(row.threshold),
            *([] if results.hides else [digits.number(row.largest)]),
            results.count(row.records_beyond, row.rounded),
        ]
        for row in results.rows("influence")
    ]
    note = sentences(
        "The leverage threshold, 2p/J for p coefficients and J covariate patterns, is our choice.",
        "The others are the conventional ones. When an event is rare, most events have a residual beyond 2.",
        results.hides and "The largest value is one record's, so it is left out.",
    )
    header = ["Link", "Measure", "Threshold", *([] if results.hides else ["Largest"]), "Records beyond"]
    yield Table("Residuals and influence against their thresholds", header, rows, note, text_columns=2)


def _discrimination(results: Results) -> Iterator[Block]:
    models = [model for model in results.rows("models") if not math.isnan(model.auc)]
    if not models:
        return
    areas = [f"{digits.interval(m.auc, m.auc_low, m.auc_high, 3, '95% CI ')} for {link_name(m.link)}" for m in models]
    tests = [
        f"DeLong's paired test finds {'a' if is_clear(row) else 'no clear'} difference between "
        f"{link_name(row.link)} and {link_name(row.other)} ({digits.p_phrase(row.p_value)})."
        for row in results.rows("auc_tests")
        if wording.is_tested(row)
    ]
    no_interval = (
        math.isnan(models[0].auc_low)
        and "DeLong's interval and test are not given, as they need whole, independent records."
    )
    yield Heading("Discrimination")
    yield Paragraph(sentences(f"The area under the ROC curve (AUC) is {digits.listing(areas)}.", *tests, no_interval))
    rows = [
        [span, name, ", ".join(link_name(m.link) for m in models if wording.grade(m.auc) == name)]
        for _, span, name in reversed(GRADES)
    ]
    note = "Hosmer and Lemeshow's rule."
    yield Table("The grading of an AUC", ["AUC", "Discrimination", "Models here"], rows, note, "Table 1", 3)
    yield Figure(
        "roc",
        sentences(
            "ROC curve, drawn through groups of records. The AUC is that of the whole curve."
            if results.hides
            else "ROC curves.",
            "The diagonal is what chance would give",
        ),
        f"ROC curves. The AUC is {digits.listing(areas)}.",
        "Figure 5",
    )
