"""The Nigerian paper's Tables 1 to 3 and Figures 1 to 5. They keep its numbers where a study asks for that."""

import math
from collections.abc import Iterator
from typing import Any

from multibirth.report.blocks import Block, Figure, Heading, Paragraph, Section, Table
from multibirth.report.sections import wording
from multibirth.report.sections.associations import area_in_new_records
from multibirth.report.sections.wording import GRADES, is_clear, sentences
from multibirth.results import digits
from multibirth.results.copy import Results, link_name

ORDER = ["Table 1", "Figure 1", "Figure 2", "Table 2", "Figure 3", "Figure 4", "Table 3", "Figure 5"]
DIAGNOSTIC_FIGURES = {"logit": "Figure 3", "probit": "Figure 4"}
GRADING = "The grading of an AUC"
SAME_AREA = 0.005  # AUCs closer than this round alike, or nearly, at two decimals


def gather(results: Results, sections: list[Section]) -> Section:
    """Take them out of these sections, each with the paragraph that is about it."""
    found: dict[str, list[Block]] = {"Table 1": [_grading(results)]}
    for section in sections:
        kept = []
        for block in section.blocks:
            about = block.refers_to[0] if isinstance(block, Paragraph) and block.refers_to else block
            if label := getattr(about, "label", ""):
                found.setdefault(label, []).append(block)
            else:
                kept.append(block)
        section.blocks = kept
    return Section("The paper's tables and figures", [block for label in ORDER for block in found.get(label, [])])


def unpin(sections: list[Section]) -> None:
    for block in (block for section in sections for block in section.blocks if isinstance(block, Table | Figure)):
        block.label = ""


def distribution_blocks(results: Results) -> Iterator[Block]:
    below = results.hide_below
    if boxes := results.rows("private/boxes"):
        label = results.label(boxes[0].variable)
        medians = digits.listing(
            [f"{digits.plain(box.median)} ({results.outcomes[box.event].lower()})" for box in boxes]
        )
        privacy = results.hides and f"Whiskers stop where {below} records still reach, and outliers are left out"
        caption = sentences(f"{digits.capital(label)} by outcome.", f"Median: {medians}.", privacy)
        yield Figure("boxplots", caption, f"Boxplots of {label}. Median: {medians}.", "Figure 1")
    elif "private/boxes" in results.abridged:
        yield Paragraph("The boxplots are left out: they would tell of a few records.")
    caption = sentences(
        "Scatterplot matrix, in bins. A larger circle holds more records.",
        results.hides and f"Bins of fewer than {below} are left empty",
    )
    yield Figure("scatter_matrix", caption, "Binned scatterplots of each pair of variables.", "Figure 2")


def diagnostic_blocks(results: Results) -> Iterator[Block]:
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


def _grading(results: Results) -> Table:
    models = [model for model in results.rows("models") if not math.isnan(model.auc)]
    rows = [
        [span, name, ", ".join(link_name(m.link) for m in models if wording.grade(m.auc) == name)]
        for _, span, name in reversed(GRADES)
    ]
    header = ["AUC", "Discrimination", "Models, in these records"]
    return Table(GRADING, header, rows, "Hosmer and Lemeshow's rule.", "Table 1", 3)


def _links_compared(row: Any) -> str:
    both = f"{link_name(row.link)} and {link_name(row.other)}"
    if abs(row.estimate) < SAME_AREA:
        return f"The AUCs of {both} are within {SAME_AREA} of each other, which is of no practical weight."
    gap = f"The AUCs of {both} are {digits.fixed(abs(row.estimate), 3)} apart"
    if not wording.is_tested(row):
        return f"{gap}."
    verdict = "more than" if is_clear(row) else "within"
    return f"{gap}, which is {verdict} chance by DeLong's test ({digits.p_phrase(row.p_value)})."


def discrimination_blocks(results: Results) -> Iterator[Block]:
    models = [model for model in results.rows("models") if not math.isnan(model.auc)]
    if not models:
        return
    areas = digits.listing([f"{digits.fixed(model.auc, 3)} for {link_name(model.link)}" for model in models])
    expected = digits.listing([f"{area_in_new_records(model)} for {link_name(model.link)}" for model in models])
    text = sentences(
        f"The area under the ROC curve (AUC) in these records is {areas}.",
        *map(_links_compared, results.rows("auc_tests")),
        f"A model flatters the records that it was fitted to. In new ones, expect {expected}.",
        results.design.is_mixed and "Under a random intercept, there is no interval that we have found to be sound.",
    )
    figure = Figure(
        "roc",
        sentences(
            "ROC curve, drawn through groups of records. The AUC is that of the whole curve."
            if results.hides
            else "ROC curves.",
            "The diagonal is what chance would give",
        ),
        f"ROC curves. The AUC is {areas}.",
        "Figure 5",
    )
    yield from (Heading("Discrimination"), Paragraph(text, [figure]), figure)
