"""The estimates of a model, and the effects that are read off them."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, as_count, by_link
from multibirth.models import predictions
from multibirth.models.calculator import calculator_tables
from multibirth.models.contrasts import at_the_ends, crude_odds_ratios, effects, ratios
from multibirth.models.exact import exact_coefficients
from multibirth.models.fit import Fit
from multibirth.models.inference import chi_square_test, exponentiated
from multibirth.models.information import clustering_of, minus_twice_log_likelihood, parameter_count
from multibirth.models.links import LOGIT
from multibirth.models.maxima import likelihood, supremum
from multibirth.models.modification import effect_modification
from multibirth.models.nested import term_tests
from multibirth.models.optimism import area_in_new_records
from multibirth.models.profile import contrast_columns, profile_intervals
from multibirth.models.roc import Roc
from multibirth.models.sample import Sample
from multibirth.models.shapes import curve_shapes
from multibirth.models.thin_cells import ThinCells
from multibirth.parallel import summed
from multibirth.results.terms import Formula


def model_tables(sample: Sample, fits: list[Fit], profile: bool = True) -> Tables:
    """The coefficients and the measures of fit."""
    if sample.analysis.method == "exact":
        table, top = exact_coefficients(sample), supremum(sample, LOGIT)
        overview = _overview(Fit(sample, LOGIT, "exact", top.drifting, top, np.empty((0, 0)))) | {
            "separated": top.drifting
        }
        coefficients = table.assign(**exponentiated({name: table[name].to_numpy() for name in table}))
        return by_link([(LOGIT.name, {"models": pd.DataFrame([overview]), "coefficients": coefficients})])
    return by_link(
        (fit.link.name, {"models": _measures_of_fit(fit), "coefficients": _coefficients(fit, profile)}) for fit in fits
    )


def marked_thin(tables: Tables, thin: ThinCells) -> Tables:
    """A model's tables, with what their sharing rules need to know."""
    basis, coefficients = thin.sample.basis, tables["coefficients"]
    is_thin = dict(zip(basis.names, thin.settle(np.eye(len(basis.kept))), strict=True))
    return {
        "models": tables["models"].assign(formula=Formula.of(basis.terms), thin_terms=Formula.of(thin.terms)),
        "coefficients": coefficients.assign(thin=[bool(is_thin.get(term)) for term in coefficients["term"]]),
    }


def estimate_tables(sample: Sample, fits: list[Fit]) -> Tables:
    thin = ThinCells.of(sample)
    tables = marked_thin(model_tables(sample, fits), thin)
    tables |= by_link((fit.link.name, _effects(fit, thin)) for fit in fits)
    if logit := next((fit for fit in fits if fit.link is LOGIT), None):
        adjusted = tables["effects"][tables["effects"]["link"] == LOGIT.name].drop(columns="link")
        adjusted = adjusted.drop(columns=adjusted.filter(like="risk_ratio").columns)
        tables["odds_ratios"] = adjusted.merge(crude_odds_ratios(sample), "left", ["term", "level"])
        tables["effect_modification"] = effect_modification(logit, thin)
    return tables


def _effects(fit: Fit, thin: ThinCells) -> Tables:
    analysis, found = fit.sample.analysis, effects(fit, thin)
    is_slope = [not row.level and bool(row.within) for row in found.itertuples()]
    tables = {"effects": found, "slopes": found[is_slope].drop(columns=["term", "level", "versus", "thin"])}
    tables["term_tests"] = term_tests(fit)
    if fit.link.name == analysis.lead_link:
        tables["effects_at_ends"], tables["curve_shapes"] = effects(fit, thin, at_the_ends), curve_shapes(fit, thin)
    if analysis.predicts:
        tables["marginal_effects"] = predictions.marginal_effects(fit)
        tables["predictions"] = predictions.prediction_grid(fit, thin)
        if fit.link.name == analysis.lead_link:
            tables |= calculator_tables(fit, thin)
    return tables


def _measures_of_fit(fit: Fit) -> pd.DataFrame:
    sample, link = fit.sample, fit.link
    row = _overview(fit)
    row |= {"separated": fit.separated, "df_test": fit.df, "collapsed_errors": fit.has_collapsed_errors()}
    if sample.analysis.predicts:
        roc = Roc.of(sample, fit.ranks)
        row |= roc.area() | area_in_new_records(fit, roc.auc, roc.error())
    if sample.analysis.predicts and link.is_binomial and not sample.design.is_mixed and row["df_residual"] > 0:
        row["dispersion"] = row["deviance"] / row["df_residual"]
        row["pearson_dispersion"] = summed(partial(_pearson, fit), len(sample.scaled)) / row["df_residual"]
        if not sample.design.has_robust_errors:
            row["deviance_p"] = chi_square_test(row["deviance"], row["df_residual"])["p_value"]
    return pd.DataFrame([row])


def _pearson(fit: Fit, block: slice) -> float:
    tails = fit.link.tails(fit.sample.scaled[block] @ fit.maximum.coefficients)
    odds = np.exp((tails.log_p - tails.log_q).clip(-600, 600))
    return (fit.sample.events[block] / odds + fit.sample.others[block] * odds).sum()


def _overview(fit: Fit) -> dict[str, Any]:
    sample, link, maximum, highest = fit.sample, fit.link, fit.maximum, fit.unpenalised
    design, columns = sample.design, sample.columns(sample.basis.terms)
    deviance = -2 * (maximum if maximum is highest else likelihood(sample, link)(maximum.coefficients)).value
    # AIC is that of the ranking, and so of the highest likelihood, whatever method gave the estimates.
    unpenalised = minus_twice_log_likelihood(sample, link, -2 * highest.value)
    k = parameter_count(sample, link, columns, highest, clustering_of(fit))
    # As in survival::clogit, a conditional fit's BIC counts its events.
    size = sample.events.sum() if design.is_conditional else sample.n
    return {
        "method": fit.method,
        "by_statsmodels": fit.by_statsmodels,
        "n": sample.n,
        "events": as_count(float(sample.deliveries @ sample.is_event)),
        "df_residual": sample.n - len(columns) - design.is_mixed,
        "deviance": deviance,
        "null_deviance": -2 * fit.null.value,
        "aic": unpenalised + 2 * k,
        "bic": np.nan if design.has_robust_errors else unpenalised + np.log(size) * k,
        **dict.fromkeys(("auc", "auc_low", "auc_high"), np.nan),
        "parameters": len(columns),
        "patterns": len(sample.scaled),
        "design_df": sample.units.df if design.has_robust_errors else np.nan,
        "smallest_cell": float(sample.unweighted.min()),
    }


def _coefficients(fit: Fit, profile: bool) -> pd.DataFrame:
    basis = fit.sample.basis
    each = np.eye(len(basis.kept))
    columns = contrast_columns(fit, each)
    columns |= {name: np.where(basis.is_curved, np.nan, each) for name, each in ratios(columns, fit.link).items()}
    if fit.method == "firth":
        columns |= {"profile_low": columns["conf_low"], "profile_high": columns["conf_high"]}
    elif profile and fit.has_profile:
        if fit.sample.design.prevalence:
            each[0] = np.nan  # the profile is that of the sample's intercept, and not of the corrected one
        columns["profile_low"], columns["profile_high"] = profile_intervals(fit, each)
    # A column that the records cannot estimate keeps its row, blank.
    table = pd.DataFrame(columns, index=basis.kept).reindex(range(len(basis.all_columns)))
    table.insert(0, "term", [column.name for column in basis.all_columns])
    return table
