"""Methods that say what ran, and only that, with their sources."""

import math

from multibirth.models.inference import ENOUGH_DF
from multibirth.report.blocks import Block, Heading, Paragraph, Section
from multibirth.report.references import cited_in
from multibirth.report.sections.paper import SAME_AREA
from multibirth.report.sections.wording import method_name, sentences
from multibirth.results import digits
from multibirth.results.copy import Results, link_name
from multibirth.results.terms import Product

METHODS, REFERENCES = "Methods", "References"
CRITERIA = {
    "AIC": "AIC (Akaike 1974)",
    "design-based AIC": "design-based AIC (Lumley and Scott 2015)",
    "QIC": "QIC (Pan 2001), since AIC takes the records to be independent, with design effects from the whole model",
}
SOURCES = {
    "exact": " (Hirji, Mehta and Patel 1987)",
    "conditional": " (Breslow and Day 1980)",
    "quadrature": " (Pinheiro and Bates 1995)",
    "poisson": " (Zou 2004)",
    "minimum_chi_square": " (Berkson 1955)",
}


def methods_section(results: Results, versions: dict[str, str]) -> Section:
    parts = {"Records and variables": sentences(_records(results), _variables(results)), "Rates": _rates(results)}
    if results.study.model:
        parts["Regression"] = sentences(model_sentences(results), _errors(results))
        parts["Choice and checks of the model"] = _further(results)
    parts["The babies"] = _babies(results)
    library = ""
    if results.study.model and any(model.by_statsmodels for model in results.rows("models")):
        library = f" with statsmodels {versions['statsmodels']} (Seabold and Perktold 2010)"
    parts["Software"] = (
        f"Tests were two-sided, and intervals are 95%. We used multibirth {versions['multibirth']}, in Python "
        f"{versions['python']}{library}."
    )
    blocks: list[Block] = [block for title, text in parts.items() for block in (Heading(title), Paragraph(text))]
    return Section(METHODS, [*blocks, Heading(REFERENCES), *map(Paragraph, cited_in(" ".join(parts.values())))])


def _records(results: Results) -> str:
    records = results.study.records
    kind = f"synthetic {results.analysis.unit}" if results.study.synthetic else results.analysis.unit
    return sentences(
        f"We analysed {results.analysed} {kind}{' with complete data' if results.study.model else ''}.",
        bool(records.delivery) and "Babies of one delivery were counted once.",
        records.weights_babies and "Each baby counted as 1/plurality of a delivery.",
        *(row.note for row in results.rows("private/notes")),
    )


def _variables(results: Results) -> str:
    numbers, categories = [], []
    for name in (name for (name, *others) in results.terms if not others):
        declared, label = results.study.variables[name], results.label(name)
        if name in results.references:
            categories.append(f"{label} (against {results.references[name]})")
        else:
            numbers.append(label + (f" (unit: {declared.unit})" if declared.unit else ""))
    kinds = {"numbers": numbers, "categories": categories}
    entered = [
        f"{digits.listing(names)} as {kind if len(names) > 1 else 'a ' + kind.replace('ies', 'y').rstrip('s')}"
        for kind, names in kinds.items()
        if names
    ]
    return f"The model took {', and '.join(entered)}." if entered else ""


def _rates(results: Results) -> str:
    study, design, age = results.study, results.design, results.label(results.study.standardised_for or "")
    standard = study.variables.get(study.standardised_for or "")
    bands = "its own bands" if standard and standard.is_categorical else "bands that start at 20, 25, 30 and 35 years"
    intervals = "design-based logit intervals" if design.has_robust_errors else "score intervals (Wilson 1927)"
    test = "Pearson's chi-square" + (
        ", corrected for the design (Rao and Scott 1984)" if design.has_robust_errors else ""
    )
    return sentences(
        design.gives_rates and f"Rates count all whose outcome is known, with {intervals}.",
        bool(results.rows("association_tests")) and f"Groups were compared by {test}.",
        design.has_robust_errors and not study.model and _corrections(),
        bool(results.rows("hellin")) and "Triplets were set against Hellin's law (Fellman 2018).",
        bool(results.rows("standardised_rates"))
        and (
            f"Rates were directly standardised to all the records for {age}, in {bands}, with gamma intervals "
            "(Fay and Feuer 1997)."
        ),
        bool(results.rows("trend"))
        and "The mean change in the rate came from Poisson regression with robust errors"
        + ("." if design.has_robust_errors else ", and its test was Cochran and Armitage's (Armitage 1955)."),
        bool(results.rows("decomposition"))
        and f"The change was split into that from {age} and the rest (Kitagawa 1955).",
        bool(results.rows("private/funnel")) and "Sites were compared in a funnel plot (Spiegelhalter 2005).",
        bool(results.rows("recurrence"))
        and "The risk after an earlier multiple birth came from Poisson regression with robust errors (Zou 2004).",
    )


def _babies(results: Results) -> str:
    return sentences(
        bool(results.rows("zygosity")) and "Zygosity was estimated from the pairs of unlike sex (Weinberg 1901).",
        bool(results.rows("baby_outcomes"))
        and "The babies' risk ratios came from Poisson regression (Zou 2004) and their odds ratios from logistic "
        "regression, with errors that allow for the babies of one delivery being alike.",
    )


def fitted_by(results: Results, cite: bool) -> str:
    by_method: dict[str, list[str]] = {}
    for model in results.rows("models"):
        source = SOURCES.get(model.method, "")
        if model.method == "firth":
            source = " (Firth 1993)" if model.link == "logit" else " (Kosmidis and Firth 2021)"
        by_method.setdefault(method_name(model.method, model.link) + source * cite, []).append(link_name(model.link))
    fitted = [f"{digits.listing(links)} regression by {method}" for method, links in by_method.items()]
    terms = [results.term(Product.of(term)) for term in results.terms]
    return f"We related {results.event} to {digits.listing(terms)}, using {', and '.join(fitted)}."


def model_sentences(results: Results) -> str:
    study, design = results.study, results.design
    return sentences(
        fitted_by(results, cite=True),
        *(
            f"{digits.capital(results.label(name))} entered as a restricted cubic spline with {df + 1} knots "
            "(Harrell 2015)."
            for name, df in study.splines.items()
            if (name,) in results.terms
        ),
        design.is_mixed and f"Each {results.grouping} had a normal random intercept.",
        design.is_mixed and "logit" in study.links and "Its size is a median odds ratio (Larsen and Merlo 2005).",
        results.model.separated and "The data were separated, so maximum-likelihood estimates did not exist.",
        design.is_conditional and "The likelihood was conditioned on the number of events in each matched set.",
        design.prevalence
        and (
            "The intercept, its error and the predictions were corrected to a prevalence of "
            f"{digits.plain(100 * design.prevalence)}% (Prentice and Pyke 1979)."
        ),
        bool(results.rows("effect_modification"))
        and "Effect modification is given on the multiplicative and the additive scale (Knol and VanderWeele 2012).",
    )


def _corrections() -> str:
    return (
        f"Where the units that carry an estimate gave it fewer than {ENOUGH_DF} degrees of freedom, we used the "
        "bias-reduced (CR2) error and Satterthwaite's degrees of freedom (Bell and McCaffrey 2002). Where few events "
        "carried it, its error was not let fall below that of independent records (Korn and Graubard 1998)."
    )


def _errors(results: Results) -> str:
    study, design, model = results.study, results.design, results.model
    if design.has_robust_errors:
        return sentences(
            design.errors_in_words(digits.count(model.df_test), digits.count(model.design_df + 1)), _corrections()
        )
    return sentences(
        {
            "firth": "The intervals and tests of coefficients and their contrasts came from the profile penalised "
            "likelihood (Heinze and Schemper 2002). Predictions and marginal effects have Wald intervals, and an "
            "intercept that was refitted without the penalty (Puhr and others 2017).",
            "exact": "Intervals and tests were exact.",
        }.get(model.method, "Coefficients have Wald tests and intervals."),
        "identity" in study.links
        and "The linear probability model had robust (HC1) errors (MacKinnon and White 1985).",
        "log" in study.links and "The log link had robust errors.",
        results.corrects_errors and not design.is_mixed and _corrections(),
        results.corrects_errors
        and design.is_mixed
        and "Comparisons between groups have t intervals on the degrees of freedom that the groups leave, with errors "
        "and the variance's upper limit raised for the bias of maximum likelihood among few groups.",
    )


def _further(results: Results) -> str:
    study, ranking, model = results.study, results.table("selection"), results.model
    kinds, tested = (
        sorted({row.test for row in results.rows("term_tests")}),
        {row.check for row in results.rows("fit_checks")},
    )
    unpenalised = any(row.method == "firth" for row in results.rows("models"))
    checks = {
        "the Hosmer-Lemeshow test (Hosmer and Lemeshow 1980)": "Hosmer-Lemeshow" in tested,
        "the link test (Pregibon 1980)": "link test" in tested,
        "splines of the numeric variables": results.rows("spline_checks"),
        "residuals and influence measures": results.rows("influence"),
    }
    return sentences(
        bool(kinds) and f"Whole terms were assessed by {digits.listing(kinds)} tests.",
        bool(len(ranking))
        and (
            f"On the same records, we ranked {'all' if ranking['all_listed'].all() else 'by branch and bound the'} "
            f"subsets of the terms that respect marginality by {CRITERIA[results.design.criterion]}."
        ),
        unpenalised and "These, and every AIC, use the highest likelihood without the penalty.",
        bool(results.rows("marginal_effects")) and "Average marginal effects have delta-method errors.",
        not math.isnan(model.auc)
        and "Discrimination is the area under the ROC curve (AUC). For new records, the separation that it implies was "
        "shrunk by the share of the model's chi-square that chance would give (van Houwelingen and le Cessie 1990).",
        any(abs(row.estimate) >= SAME_AREA and row.p_value >= 0 for row in results.rows("auc_tests"))
        and "The links' AUCs were compared by a paired test (DeLong and others 1988).",
        any(checks.values()) and f"Fit was checked by {digits.listing([name for name in checks if checks[name]])}.",
        study.bootstrap
        and (
            f"We drew {study.bootstrap.replicates:,} bootstrap samples of {results.design.resampled} "
            f"(seed {study.seed}; {'Rao and Wu 1988' if results.design.is_survey else 'Harrell 2015'})."
        ),
        study.imputation
        and bool(results.rows("imputed_coefficients"))
        and (
            f"Missing predictors were also imputed {study.imputation.imputations} times by chained equations that "
            f"held the outcome, the interactions and any curves (seed {study.seed}), and pooled by Rubin's rules "
            "(Rubin 1987)."
        ),
    )
