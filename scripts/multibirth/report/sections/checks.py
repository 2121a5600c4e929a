"""Whether the model fits, and how it would do on new records."""

from collections.abc import Iterator

from multibirth.report.blocks import Block, Figure, Heading, Table
from multibirth.report.sections.wording import hiding_note, sentences, test_cells, unless_hidden
from multibirth.results import digits
from multibirth.results.copy import Results, link_name
from multibirth.results.registry import CONFUSION

MAX_WINNERS_SHOWN = 8


def check_blocks(results: Results) -> list[Block]:
    calibration = Figure(
        "calibration",
        sentences(
            f"Calibration (left) and binned residuals (right) of the {link_name(results.lead)} model, in groups "
            "of rising risk.",
            results.hides and "Their counts are rounded.",
            bool(results.design.prevalence) and "Both are on the population's scale.",
            "A good fit keeps to the dashed lines"
            + ("" if results.design.has_robust_errors else ", with about 19 in 20 residuals inside the band"),
        ),
        "Observed against predicted chances, and their differences, in groups of rising risk.",
    )
    splines = Figure(
        "splines",
        "The model's prediction beside that of a spline, with the spline's 95% band. Other variables are held typical",
        "Predicted chances from the fitted model and from a spline, for each numeric variable.",
    )
    blocks: list[Block] = [_tests(results), calibration, splines, _collinearity(results), _classification(results)]
    return [Heading("Fit"), *blocks, Heading("Bootstrap"), *_bootstrap(results)]


def _tests(results: Results) -> Table:
    named = [(row.check, row) for row in results.rows("fit_checks")]
    named += [(f"spline of {results.label(row.variable)}", row) for row in results.rows("spline_checks")]
    rows = [[link_name(row.link), name, *test_cells(row)] for name, row in named]
    note = "A small p is evidence of misfit. Among very many records, even a slight misfit gives one."
    return Table("Tests of fit", ["Link", "Check", "Test", "Statistic", "df", "p"], rows, note, text_columns=3)


def _collinearity(results: Results) -> Table:
    rows = [
        [
            results.term(row.term),
            *unless_hidden(row, digits.fixed(row.gvif, 2), digits.count(row.df), digits.fixed(row.error_inflation, 2)),
        ]
        for row in results.rows("collinearity")
    ]
    note = sentences(
        "GVIF is the generalised variance inflation factor. The last column is how many times wider an interval is",
        "for the term's overlap with the others. An interaction raises its own variables' values, which is no fault.",
        hiding_note(results, "collinearity"),
    )
    return Table("Collinearity", ["Term", "GVIF", "df", "Error inflation"], rows, note)


def _classification(results: Results) -> Table:
    found = results.rows("classification")
    rows = [
        [
            f"{link_name(row.link)}, {row.rule}",
            digits.plain(row.threshold) if row.rounded else digits.number(row.threshold),
            *(digits.count(getattr(row, cell)) for cell in CONFUSION),
            *(digits.percent(share, 0 if row.rounded else 1) for share in (row.sensitivity, row.specificity)),
        ]
        for row in found
    ]
    cells = [digits.capital(cell.replace("_", " ")) for cell in CONFUSION]
    note = sentences(
        "An event is predicted above the threshold. Youden's maximises sensitivity plus specificity in these "
        "same records, and so flatters the model.",
        results.design.is_survey and "Counts are weighted.",
        results.hides
        and f"Counts are rounded to multiples of {2 * results.hide_below}, and the shares come from those.",
    )
    return Table("Confusion matrix", ["Link and rule", "Threshold", *cells, "Sensitivity", "Specificity"], rows, note)


def _bootstrap(results: Results) -> Iterator[Block]:
    rows = [
        [
            link_name(row.link),
            digits.fixed(row.auc, 3),
            digits.fixed(row.optimism, 3),
            digits.interval(row.corrected_auc, row.conf_low, row.conf_high, 3),
            digits.count(row.replicates),
        ]
        for row in results.rows("bootstrap_auc")
    ]
    header = ["Link", "Apparent AUC", "Optimism", "Corrected AUC (95% CI)", "Resamples used"]
    yield Table(
        "AUC corrected for optimism",
        header,
        rows,
        "The interval is for the AUC in new records like these. With few events, the bootstrap takes off too little.",
    )
    rows = [
        [link_name(link), results.model_name(row.model), digits.percent(row.share)]
        for link in results.study.links
        for row in results.rows("bootstrap_selection", link=link)[:MAX_WINNERS_SHOWN]
    ]
    note = sentences(f"Up to {MAX_WINNERS_SHOWN} models a link are shown.", hiding_note(results, "bootstrap_selection"))
    yield Table(
        f"How often each model has the lowest {results.design.criterion}",
        ["Link", "Model", "Resamples won"],
        rows,
        note,
        text_columns=2,
    )
