"""Table 2, with the slopes, fit statistics and tests that go with it."""

import math
from collections.abc import Iterator

from multibirth.report.blocks import Block, Heading, Paragraph, Table
from multibirth.report.sections import wording
from multibirth.report.sections.wording import hiding_note, is_clear, sentences, unless_hidden
from multibirth.results import digits
from multibirth.results.copy import Results, link_name
from multibirth.results.terms import INTERCEPT


def regression_blocks(results: Results) -> Iterator[Block]:
    study, rows = results.study, []
    has_ratios = "logit" in study.links
    for model in results.rows("models"):
        rows.append([f"{digits.capital(link_name(model.link))}, by {wording.method_name(model.method, model.link)}"])
        for row in results.rows("coefficients", link=model.link):
            decimals = digits.coefficient_decimals(row.std_error)
            used = row.std_error if math.isnan(row.std_error_corrected) else row.std_error_corrected
            value, error, low, high = (
                digits.fixed(x, decimals) for x in (row.estimate, used, row.conf_low, row.conf_high)
            )
            limits = digits.BLANK if math.isnan(row.estimate) else f"{low} to {high}"
            if math.isnan(row.conf_low) and math.isnan(row.conf_high) and not math.isnan(row.estimate):
                limits = digits.NO_INTERVAL
            cells = [value, error, digits.fixed(row.statistic, 2), digits.p_value(row.p_value), limits]
            if has_ratios:
                cells.append(
                    wording.ratio(row, "odds_ratio") if model.link == "logit" and row.term != INTERCEPT else ""
                )
            rows.append([results.term(row.term), *unless_hidden(row, *cells)])
    method, is_student = results.model.method, any(math.isfinite(row.df) for row in results.rows("coefficients"))
    header = ["Term", "Estimate", "Standard error", "t" if is_student else "z", "p", "95% CI"]
    if has_ratios:
        header.append("Odds ratio (95% CI)")
    references = [
        f"{results.label(name)} {level}" for name, level in results.references.items() if (name,) in results.terms
    ]
    note = sentences(
        {
            "firth": "Intervals and tests come from the profile of the penalised likelihood; z is its signed root.",
            "exact": "Intervals and p-values are exact. An estimate with an infinite limit is median unbiased.",
        }.get(
            method,
            "Wald tests and intervals" + (", from design-based errors." if results.design.has_robust_errors else "."),
        ),
        results.corrects_errors and "Errors that few clusters or events carry are corrected, as the methods say.",
        "identity" in study.links and "The linear probability model has robust errors.",
        "log" in study.links and "The log link has robust errors, and gives the table of risk ratios.",
        results.design.is_mixed and f"Each ratio compares deliveries within one {results.grouping}.",
        bool(references) and f"Reference: {digits.listing(references)}.",
        any(len(term) > 1 for term in results.terms) and wording.INTERACTION_NOTE,
        *(
            f"{digits.capital(results.label(name))} is centred at {results.value(name, centre)}."
            for name, centre in results.analysis.centres.items()
            if name in results.analysis.predictors and not study.variables[name].bands
        ),
        bool(study.splines) and wording.SPLINE_NOTE,
        bool(results.design.prevalence) and "The intercept is corrected to the known prevalence.",
        hiding_note(results, "coefficients"),
    )
    table = Table(f"Regression of {results.event}", header, rows, note, "Table 2")
    yield Heading("Regression")
    yield Paragraph(_agreement(results), [table])
    yield table
    yield _slopes(results)
    yield _fit_statistics(results)
    tests = [[link_name(r.link), results.term(r.term), *wording.test_cells(r)] for r in results.rows("term_tests")]
    note = sentences(
        "Each term is tested given all the others, except those that contain it.", hiding_note(results, "term_tests")
    )
    yield Table("Tests of whole terms", ["Link", "Term", "Test", "Statistic", "df", "p"], tests, note, text_columns=3)


def _agreement(results: Results) -> str:
    lead, found = results.rows("coefficients", link=results.lead), []
    for link in (link for link in results.study.links if link != results.lead):
        pairs = [
            (a, b)
            for a, b in zip(lead, results.rows("coefficients", link=link), strict=True)
            if a.term != INTERCEPT and wording.is_tested(a)
        ]
        differ = [results.term(a.term) for a, b in pairs if is_clear(a) != is_clear(b) or a.estimate * b.estimate < 0]
        both = f"The {link_name(results.lead)} and {link_name(link)} models"
        if differ:
            found.append(f"{both} differ in sign, or in significance at the 5% level, for {digits.listing(differ)}.")
        elif pairs:
            signs = "every sign shown" if "coefficients" in results.abridged else "every predictor's sign"
            found.append(f"{both} agree on {signs}, and on which are significant at the 5% level.")
    return sentences(*found)


def _slopes(results: Results) -> Table:
    shown = [row for row in results.effects("effects") if row.within and not row.level]
    rows = [
        [
            link_name(row.link),
            f"{results.label(row.variable)}, per {results.step(row.variable).words} ({results.within(row)})",
            *unless_hidden(row, wording.estimate(row), digits.p_value(row.p_value)),
        ]
        for row in shown
    ]
    note = sentences(
        "A slope within a level is the variable's own coefficient plus that of its interaction with the level.",
        hiding_note(results, "effects"),
    )
    return Table("Slopes within each level", ["Link", "Slope", "Estimate (95% CI)", "p"], rows, note, text_columns=2)


def _fit_statistics(results: Results) -> Table:
    models = results.table("models")
    measures = {
        "deviance": "Residual deviance",
        "df_residual": "Residual df",
        "deviance_p": "Deviance p",
        "null_deviance": "Null deviance",
        "dispersion": "Deviance / df",
        "pearson_dispersion": "Pearson chi-square / df",
        "aic": digits.capital(results.design.criterion),
        "bic": "BIC",
    }
    rows = [
        [name, *(_fit_statistic(column, value) for value in models[column])]
        for column, name in measures.items()
        if models[column].notna().any()
    ]
    note = sentences(
        bool(models["dispersion"].notna().any())
        and (
            "On records of single outcomes, neither the deviance nor its ratio to df tests the fit: see the model "
            "checks."
        ),
        bool(models["method"].isin(["firth", "minimum_chi_square"]).any())
        and "The deviance is that of the estimates shown. AIC and BIC use the highest likelihood, as in the ranking.",
        "log" in results.study.links
        and "The log link's figures are a Poisson model's, and do not compare with others.",
        "identity" in results.study.links
        and "The linear probability model's figures are those of least squares, and do not compare with the others.",
        hiding_note(results, "models"),
    )
    return Table(
        "Fit statistics", ["Measure", *(digits.capital(link_name(link)) for link in models["link"])], rows, note
    )


def _fit_statistic(column: str, value: float) -> str:
    if column == "deviance_p":
        return digits.p_value(value)
    return digits.count(value) if column == "df_residual" else digits.fixed(value, 3 if "dispersion" in column else 2)
