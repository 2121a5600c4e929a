"""The paper's Tables 1 to 3 and Figures 1 to 5, under its numbers."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from multibirth.report.blocks import Block, Figure, Heading, Paragraph, Section, Table
from multibirth.report.sections import wording
from multibirth.report.sections.wording import GRADES, METHODS, hiding_note, is_clear, sentences, unless_hidden
from multibirth.sharing import digits
from multibirth.sharing.results import Results, link_name

MAX_MODELS_SHOWN = 32
DIAGNOSTIC_FIGURES = {"logit": "Figure 3", "probit": "Figure 4"}


def paper_section(results: Results) -> Section:
    parts = (_distributions, _regression, _diagnostics, _selection, _discrimination)
    return Section("Main analysis", [block for part in parts for block in part(results)])


def _distributions(results: Results) -> Iterator[Block]:
    below = results.study.hide_below
    yield Heading("The records")
    if boxes := results.rows("private/boxes"):
        label = results.label(boxes[0].variable)
        medians = digits.listing(
            [f"{digits.plain(box.median)} ({results.outcomes[box.event].lower()})" for box in boxes]
        )
        privacy = below > 1 and f"Whiskers and outliers are drawn only where at least {below} records reach"
        caption = sentences(f"{digits.capital(label)} by outcome.", f"Median: {medians}.", privacy)
        yield Figure("boxplots", caption, f"Boxplots of {label}. Median: {medians}.", "Figure 1")
    else:
        yield Paragraph("Figure 1, the boxplots, is not drawn: it needs a numeric predictor.")
    caption = sentences(
        "Scatterplot matrix, in bins. A larger circle holds more records.",
        below > 1 and f"Bins of fewer than {below} are left empty",
    )
    yield Figure("scatter_matrix", caption, "Binned scatterplots of each pair of variables.", "Figure 2")


def _regression(results: Results) -> Iterator[Block]:
    study, rows = results.study, []
    has_ratios = "logit" in study.links
    for model in results.rows("models"):
        rows.append([f"{digits.capital(link_name(model.link))}, by {METHODS[model.method]}"])
        for row in results.rows("coefficients", link=model.link):
            decimals = digits.decimals_for(row.std_error, 3, 3)
            value, error, low, high = (
                digits.fixed(x, decimals) for x in (row.estimate, row.std_error, row.conf_low, row.conf_high)
            )
            limits = digits.BLANK if math.isnan(row.estimate) else f"{low} to {high}"
            cells = [value, error, digits.fixed(row.statistic, 2), digits.p_value(row.p_value), limits]
            if has_ratios:
                cells.append(wording.odds_ratio(row) if model.link == "logit" and row.term != "intercept" else "")
            rows.append([results.term(row.term), *unless_hidden(row, *cells)])
    method, is_t = results.model.method, study.is_survey
    header = [
        "Term",
        "Estimate",
        "Standard error",
        "t" if is_t else "z",
        "p",
        "95% CI",
        *["Odds ratio (95% CI)"] * has_ratios,
    ]
    references = [
        f"{results.label(name)} {level}" for name, level in results.references.items() if (name,) in results.terms
    ]
    note = sentences(
        {
            "firth": "Intervals and tests come from the profile of the penalised likelihood; z is its signed root.",
            "exact": "Intervals and p-values are exact. An estimate with an infinite limit is median unbiased.",
        }.get(
            method, "Wald tests and intervals" + (", from design-based errors." if study.has_sampling_design else ".")
        ),
        "identity" in study.links and "The linear probability model has robust errors.",
        bool(references) and f"Reference: {digits.listing(references)}.",
        any(len(term) > 1 for term in results.terms)
        and "A variable that is in an interaction has its own row at the other's reference level, or at zero.",
        bool(study.splines) and "Primed terms are the curved parts of a spline, and mean nothing alone.",
        bool(study.case_control) and "The intercept is corrected to the known prevalence.",
        hiding_note(results, results.rows("coefficients")),
    )
    yield Heading("Regression")
    yield Paragraph(_agreement(results))
    yield Table(f"Regression of {results.event}", header, rows, note, "Table 2")
    yield _slopes(results)
    yield _fit_statistics(results)
    tests = [
        [
            link_name(row.link),
            results.term(row.term),
            row.test,
            digits.fixed(row.statistic, 2),
            wording.degrees(row),
            digits.p_value(row.p_value),
        ]
        for row in results.rows("term_tests")
    ]
    note = "Each term is tested given all the others, except those that contain it."
    yield Table("Tests of whole terms", ["Link", "Term", "Test", "Statistic", "df", "p"], tests, note, text_columns=3)


def _agreement(results: Results) -> str:
    lead, found = results.rows("coefficients", link=results.lead), []
    for link in (link for link in results.study.links if link != results.lead):
        pairs = [
            (a, b)
            for a, b in zip(lead, results.rows("coefficients", link=link), strict=True)
            if a.term != "intercept" and a.p_value >= 0
        ]
        differ = [results.term(a.term) for a, b in pairs if is_clear(a) != is_clear(b) or a.estimate * b.estimate < 0]
        both = f"The {link_name(results.lead)} and {link_name(link)} models"
        if differ:
            found.append(f"{both} differ in sign, or in significance at the 5% level, for {digits.listing(differ)}.")
        elif pairs:
            found.append(f"{both} agree on every predictor's sign, and on which are significant at the 5% level.")
    return sentences(*found)


def _slopes(results: Results) -> Table:
    shown = [row for row in results.rows("effects") if row.within and not row.level]
    rows = [
        [
            link_name(row.link),
            results.effect(row),
            *unless_hidden(row, wording.estimate(row), digits.p_value(row.p_value)),
        ]
        for row in shown
    ]
    note = "A slope within a level is the variable's own coefficient plus that of its interaction with the level."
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
        "aic": "Design-based AIC" if results.study.is_survey else "AIC",
        "bic": "BIC",
    }
    special = {"df_residual": digits.count, "deviance_p": digits.p_value}
    rows = [
        [
            name,
            *map(
                special.get(column, lambda x, d=3 if "dispersion" in column else 2: digits.fixed(x, d)), models[column]
            ),
        ]
        for column, name in measures.items()
        if column in models and models[column].notna().any()
    ]
    note = sentences(
        "dispersion" in models
        and (
            "On records of single outcomes, neither the deviance nor its ratio to df tests the fit: see the model "
            "checks."
        ),
        "identity" in results.study.links
        and "The linear probability model's figures are those of least squares, and do not compare with the others.",
    )
    return Table(
        "Fit statistics", ["Measure", *(digits.capital(link_name(link)) for link in models["link"])], rows, note
    )


def _diagnostics(results: Results) -> Iterator[Block]:
    yield Heading("Residuals and influence")
    for link in results.study.links:
        yield Figure(
            f"diagnostics_{link}",
            f"Diagnostic plots for the {link_name(link)} model. h is a record's leverage. Records that would "
            "overprint are drawn once",
            f"Four diagnostic plots of the {link_name(link)} model: residuals, their normal quantiles, and Cook's "
            "distance by leverage and by case.",
            DIAGNOSTIC_FIGURES.get(link, ""),
        )
    found = results.rows("influence")
    rows = [
        [
            link_name(row.link),
            row.measure,
            digits.plain(row.threshold),
            digits.number(row.largest),
            *unless_hidden(row, digits.count(row.records_beyond)),
        ]
        for row in found
    ]
    note = sentences(
        "The leverage threshold, 2p/J for p coefficients and J covariate patterns, is our choice.",
        "The others are the conventional ones. When an event is rare, most events have a residual beyond 2.",
        hiding_note(results, found),
    )
    header = ["Link", "Measure", "Threshold", "Largest", "Records beyond"]
    yield Table("Residuals and influence against their thresholds", header, rows, note, text_columns=2)


def _selection(results: Results) -> Iterator[Block]:
    main, full = results.table("selection_main"), results.table("selection")
    if not len(main):
        return
    yield Heading("Variable selection")
    has_interactions = any(len(term) > 1 for term in results.terms)
    yield Paragraph(_winners(results, main, "Among the main effects" if has_interactions else "Of all subsets"))
    yield _ranking(results, main, "AIC of each subset of the predictors", "Table 3")
    if has_interactions:
        yield Paragraph(_winners(results, full, "Once interactions may enter"))
        yield _ranking(results, full, "AIC of each subset, interactions included", "")


def _winners(results: Results, table: pd.DataFrame, among: str) -> str:
    links: dict[str, list[str]] = {}
    for row in table.groupby("link", sort=False).head(1).itertuples():
        links.setdefault(str(row.model), []).append(link_name(str(row.link)))
    best = "; and ".join(f"“{results.model_name(model)}” for {digits.listing(names)}" for model, names in links.items())
    close = int((table[table["link"] == results.lead]["delta"] < 2).sum()) - 1
    rivals = f"{close} other model{'s are' if close > 1 else ' is'}" if close else "no other model is"
    doubt = ", so the choice is not firm" if close else ""
    return f"{among}, the lowest AIC belongs to {best}. For {link_name(results.lead)}, {rivals} within 2 of it{doubt}."


def _ranking(results: Results, table: pd.DataFrame, caption: str, label: str) -> Table:
    links = results.study.links
    found: dict[tuple[Any, Any], Any] = {(row.model, row.link): row for row in table.itertuples()}
    models = list(dict.fromkeys([*table[table["link"] == results.lead]["model"], *table["model"]]))
    separated, rows = set(table[table["separated"]]["model"]), []
    for model in models[:MAX_MODELS_SHOWN]:
        rows.append([results.model_name(model) + " †" * (model in separated)])
        for row in (found.get((model, link)) for link in links):
            weight = digits.fixed(row.weight, 3) if row and row.weight >= 0.001 else "<0.001"
            rows[-1] += [digits.fixed(row.aic, 2), digits.fixed(row.delta, 2), weight] if row else [digits.BLANK] * 3
    header = ["Model", *(name for link in links for name in (f"{digits.capital(link_name(link))} AIC", "Δ", "Weight"))]
    note = sentences(
        "Every model is fitted to the same records. Δ is its AIC less the lowest.",
        results.study.is_survey and "The AIC is design-based.",
        not table["all_listed"].all()
        and "Only the best models are listed, found by an exact search. The weights are over those listed.",
        len(models) > MAX_MODELS_SHOWN and f"The best {MAX_MODELS_SHOWN} of {len(models):,} are shown.",
        bool(separated) and "† Separated: the AIC uses the likelihood's upper limit.",
    )
    return Table(caption, header, rows, note, label)


def _discrimination(results: Results) -> Iterator[Block]:
    models = [model for model in results.rows("models") if model.auc == model.auc]
    if not models:
        return
    areas = [f"{digits.interval(m.auc, m.auc_low, m.auc_high, 3, '95% CI ')} for {link_name(m.link)}" for m in models]
    tests = [
        f"DeLong's paired test finds {'a' if is_clear(row) else 'no clear'} difference between "
        f"{link_name(row.link)} and {link_name(row.other)} ({digits.p_phrase(row.p_value)})."
        for row in results.rows("auc_tests")
        if row.p_value >= 0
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
        "ROC curves. The diagonal is what chance would give",
        f"ROC curves. The AUC is {digits.listing(areas)}.",
        "Figure 5",
    )
