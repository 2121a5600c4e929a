"""Every table that is read off a study's fits."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, as_count
from multibirth.counts.table import Counts
from multibirth.models import checks, diagnostics, predictions
from multibirth.models.contrasts import crude_odds_ratios, effects
from multibirth.models.exact import exact_coefficients
from multibirth.models.fit import Fit, fit_model, likelihood, supremum
from multibirth.models.inference import chi_square_test, exponentiated
from multibirth.models.information import misfit, parameter_count
from multibirth.models.links import IDENTITY, LINKS, LOGIT, Link
from multibirth.models.modification import effect_modification
from multibirth.models.nested import term_tests
from multibirth.models.profile import contrast_columns, profile_intervals
from multibirth.models.roc import Roc, classification, paired_tests
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum
from multibirth.study.schema import Study

NO_AREA = dict.fromkeys(("auc", "auc_low", "auc_high"), np.nan)


def fit_links(sample: Sample, study: Study) -> list[Fit]:
    """Empty under the exact method, which has no fitted values."""
    return [] if study.method == "exact" else [fit_model(sample, study, LINKS[name]) for name in study.links]


def model_tables(sample: Sample, study: Study, fits: list[Fit], profile: bool = True) -> Tables:
    """What a paper prints of a fit."""
    if study.method == "exact":
        table, top = exact_coefficients(sample), supremum(sample, LOGIT)
        overview = _overview(sample, study, LOGIT, top) | {"method": "exact", "separated": top.drifting}
        coefficients = table.assign(**exponentiated({name: table[name].to_numpy() for name in table}))
        return by_link([(LOGIT, {"models": pd.DataFrame([overview]), "coefficients": coefficients})])
    curves = {} if sample.matched else {fit.link.name: Roc.of(sample, fit.fitted) for fit in fits}
    tables = by_link((fit.link, _estimates(fit, study, curves.get(fit.link.name), profile)) for fit in fits)
    found = tables["effects"]
    slopes = found[(found["level"] == "") & (found["within"] != "")].drop(columns=["term", "level", "versus"])
    return tables | {"slopes": slopes, "auc_tests": paired_tests(curves)}


def fit_tables(counts: Counts, study: Study) -> Tables:
    sample = Sample.of(counts, study)
    fits = fit_links(sample, study)
    tables = model_tables(sample, study, fits)
    return tables | (_further_tables(fits, study, tables["effects"]) if fits else {})


def _further_tables(fits: list[Fit], study: Study, effects_table: pd.DataFrame) -> Tables:
    """What a reviewer asks of a fit."""
    sample = fits[0].sample
    lead = fits[study.links.index(study.lead_link)]
    tables = by_link((fit.link, _risks_and_checks(fit, study)) for fit in fits if not sample.matched)
    spline_tests, spline_curves = checks.spline_checks(lead, study)
    once = {"collinearity": checks.collinearity(lead), "spline_checks": spline_tests, "spline_curves": spline_curves}
    tables |= by_link([(lead.link, once | ({} if sample.matched else predictions.prediction_recipe(lead)))])
    if lead.link is LOGIT:
        adjusted = effects_table[effects_table["link"] == LOGIT.name].drop(columns="link")
        tables["odds_ratios"] = adjusted.join(crude_odds_ratios(sample, study), on="term")
        tables["effect_modification"] = effect_modification(lead)
    return tables


def influence_tables(counts: Counts, study: Study) -> Tables:
    fits = fit_links(Sample.of(counts, study), study)

    def of(fit: Fit) -> Tables:
        records = diagnostics.record_diagnostics(fit)
        return {
            "influence": diagnostics.threshold_table(records),
            "private/diagnostic_points": diagnostics.plot_points(records),
            "private/diagnostics": records,
        }

    return by_link((fit.link, of(fit)) for fit in fits if fit.link is not IDENTITY and not fit.sample.matched)


def by_link(found: Iterable[tuple[Link, Tables]]) -> Tables:
    """Stack like-named tables, with the link as first column."""
    stacks = defaultdict(list)
    for link, tables in found:
        for name, table in tables.items():
            if len(table):
                table.insert(0, "link", link.name)
                stacks[name].append(table)
    return {name: pd.concat(stack, ignore_index=True) for name, stack in stacks.items()}


def _estimates(fit: Fit, study: Study, roc: Roc | None, profile: bool) -> Tables:
    sample, link = fit.sample, fit.link
    overview: dict[str, Any] = _overview(sample, study, link, fit.maximum) | {
        "method": fit.method,
        "separated": fit.separated,
    }
    overview |= {"df_test": fit.df, "collapsed_errors": fit.has_collapsed_errors()} | (roc.area() if roc else {})
    if link is not IDENTITY and not sample.matched and overview["df_residual"] > 0:
        tails = link.tails(sample.scaled @ fit.maximum.coefficients)
        odds = np.exp((tails.log_p - tails.log_q).clip(-600, 600))
        overview["dispersion"] = overview["deviance"] / overview["df_residual"]
        overview["pearson_dispersion"] = (sample.events / odds + sample.others * odds).sum() / overview["df_residual"]
        if sample.design is None:
            overview["deviance_p"] = chi_square_test(overview["deviance"], overview["df_residual"])["p_value"]
    unpenalised = fit.maximum if fit.method in ("ml", "conditional", "least_squares") else supremum(sample, link)
    tables = {
        "models": pd.DataFrame([overview]),
        "coefficients": _coefficients(fit, profile),
        "effects": effects(fit),
        "term_tests": term_tests(sample, study, link, unpenalised),
    }
    return tables | ({"roc": roc.curve(), "classification": classification(fit, roc, study.threshold)} if roc else {})


def _overview(sample: Sample, study: Study, link: Link, maximum: Maximum) -> dict:
    columns = sample.columns(sample.basis.terms)
    deviance = -2 * likelihood(sample, link)(maximum.coefficients).value
    effective_parameters, minus_twice_log_likelihood = (
        parameter_count(sample, study, link, columns, maximum),
        misfit(sample, link, deviance),
    )
    # As in survival::clogit, a conditional fit's BIC counts its events.
    size = sample.events.sum() if sample.matched else sample.n
    return {
        "method": "",
        "n": sample.n,
        "events": as_count(float(sample.deliveries @ sample.is_event)),
        "df_residual": sample.n - len(columns),
        "deviance": deviance,
        "null_deviance": -2 * supremum(sample, link, sample.columns([])).value,
        "aic": minus_twice_log_likelihood + 2 * effective_parameters,
        "bic": np.nan if study.is_survey else minus_twice_log_likelihood + np.log(size) * effective_parameters,
        **NO_AREA,
        "parameters": len(columns),
        "patterns": len(sample.scaled),
        "design_df": sample.design.df if sample.design else np.nan,
    }


def _coefficients(fit: Fit, profile: bool) -> pd.DataFrame:
    basis = fit.sample.basis
    each = np.eye(len(basis.kept))
    columns = contrast_columns(fit, each)
    if fit.link is LOGIT:
        columns |= exponentiated(columns)
    if fit.method == "firth":
        columns |= {"profile_low": columns["conf_low"], "profile_high": columns["conf_high"]}
    elif profile and fit.has_profile:
        columns["profile_low"], columns["profile_high"] = profile_intervals(fit, each)
    # A column that the records cannot estimate keeps its row, blank.
    table = pd.DataFrame(columns, index=basis.kept).reindex(range(len(basis.all_columns)))
    table.insert(0, "term", [column.name for column in basis.all_columns])
    return table


def _risks_and_checks(fit: Fit, study: Study) -> Tables:
    return {
        "marginal_effects": predictions.marginal_effects(fit),
        "predictions": predictions.prediction_grid(fit),
        "fit_checks": checks.fit_checks(fit, study),
        "calibration": checks.risk_groups(fit, study, checks.CALIBRATION_GROUPS),
        "binned_residuals": checks.residual_bins(fit, study),
    }
