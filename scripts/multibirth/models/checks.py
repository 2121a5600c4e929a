"""Checks of fit that are valid for binary records."""

from contextlib import suppress

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, Tables, by_link, sum_by
from multibirth.models.basis import Basis, spline_knots
from multibirth.models.contrasts import typical_values
from multibirth.models.diagnostics import has_influence, influence_tables
from multibirth.models.fit import Fit, fit_by_solver
from multibirth.models.inference import chi_square_test
from multibirth.models.links import Link
from multibirth.models.maxima import supremum
from multibirth.models.nested import column_test
from multibirth.models.predictions import GRID_POINTS, predict
from multibirth.models.rank import redundant_columns, standardise
from multibirth.models.risk_groups import RiskBands, shared_risk_groups
from multibirth.models.sample import SPARE_COLUMNS, Sample
from multibirth.models.solver import Maximum, Start
from multibirth.parallel import side_by_side
from multibirth.refusal import Refusal
from multibirth.results.terms import Product

SPLINE_DF = 1 + SPARE_COLUMNS
MIN_SPLINE_VALUES = 10


def check_tables(fits: list[Fit]) -> Tables:
    sample = fits[0].sample
    bands = {each.fit.link.name: each for each in side_by_side(RiskBands.of, fits if sample.analysis.predicts else [])}
    tables = by_link((fit.link.name, _checks(fit, bands.get(fit.link.name))) for fit in fits)
    if bands and sample.hide_below > 1:
        tables["private/risk_groups"] = shared_risk_groups(bands[sample.analysis.lead_link], fits)
    return tables


def _checks(fit: Fit, bands: RiskBands | None) -> Tables:
    analysis, is_mixed, tables = fit.sample.analysis, fit.sample.design.is_mixed, {}
    if bands:
        tables["fit_checks"] = pd.DataFrame() if is_mixed else fit_checks(fit, sum_by(bands.deciles, bands.sums))
        tables["calibration"], tables["binned_residuals"] = bands.table(bands.deciles), bands.table(bands.bins)
    if has_influence(fit):
        tables |= influence_tables(fit)
    if fit.link.name == analysis.lead_link:
        tables["collinearity"] = collinearity(fit)
        tables["spline_checks"], tables["spline_curves"] = spline_checks(fit)
    return tables


def fit_checks(fit: Fit, deciles: Floats) -> pd.DataFrame:
    """`deciles` has their sums, as `RiskBands` has them."""
    rows: list[dict[str, object]] = []
    if not fit.sample.design.has_robust_errors and fit.link.is_binomial:
        total, events, expected = deciles.T[:3]
        if len(total) > 2:
            variance = (expected * (1 - expected / total)).clip(min=1e-300)
            test = chi_square_test(float(((events - expected) ** 2 / variance).sum()), len(total) - 2)
            rows.append({"check": "Hosmer-Lemeshow", "test": "chi-square", **test})
    eta = fit.eta - fit.eta.mean()
    powers, to_original = standardise(np.array([np.ones_like(eta), eta, eta**2]).T, intercept=True)
    if np.ptp(eta) > 1e-9 and not redundant_columns(powers):
        wider = fit.sample.with_columns(powers)
        top = _maximum(wider, fit, np.linalg.solve(to_original, [fit.eta.mean(), 1, 0]))
        # Only at the highest likelihood is the linear predictor's own slope 1.
        reduced = fit.maximum if fit.method == "ml" else None
        rows.append({"check": "link test"} | _added_columns_test(wider, fit.link, top, 1, reduced=reduced))
    return pd.DataFrame(rows)


def collinearity(fit: Fit) -> pd.DataFrame:
    """Fox and Monette's generalised variance inflation factors, as in car::vif."""
    if fit.has_collapsed_errors():
        return pd.DataFrame()
    basis, skip = fit.sample.basis, int(fit.sample.basis.intercept)
    covariance = fit.scaled_covariance[skip:, skip:]
    error = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(error, error)

    def log_determinant(chosen: np.ndarray) -> float:
        return np.linalg.slogdet(correlation[np.ix_(chosen, chosen)])[1]

    rows = []
    for term in basis.terms if len(basis.terms) > 1 else []:
        own = np.isin(np.arange(len(error)) + skip, basis.columns_of([term]))
        if own.any():
            gvif = np.exp(log_determinant(own) + log_determinant(~own) - log_determinant(own | ~own))
            rows.append((Product.of(term), gvif, own.sum(), gvif ** (0.5 / own.sum())))
    return pd.DataFrame(rows, columns=["term", "gvif", "df", "error_inflation"])


def spline_checks(fit: Fit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each number that enters as a line: a test of a natural spline in its place, and both curves."""
    sample, tests, curves = fit.sample, [], []
    for name in [] if sample.design.is_mixed else sample.quartiles:
        is_a_line = name not in sample.basis.knots and name not in sample.counts.averaged
        if is_a_line and len(sample.distinct(name).values) >= MIN_SPLINE_VALUES:
            margin = sample.margin(name)
            test, curve = _spline_check(fit, name, spline_knots(margin.values[name], margin.total, SPLINE_DF))
            tests += [test] if test else []
            curves += [] if curve is None else [curve]
    return pd.DataFrame(tests), pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def _spline_check(fit: Fit, name: str, knots: Floats) -> tuple[dict, pd.DataFrame | None]:
    if len(knots) < 3:
        return {}, None
    sample, spline = fit.sample, Basis([(name,)], {}, {name: knots}, intercept=False)
    margin, added = sample.margin(name), len(knots) - 2
    wider = _with_columns_added(sample, spline.matrix(margin.values)[:, 1:], margin.place)
    compared = sample.matched.with_matrix(wider.scaled).case_minus_control() if sample.matched else wider.scaled
    if redundant_columns(compared):
        return {}, None
    top, curved = _maximum(wider, fit, np.append(fit.maximum.coefficients, np.zeros(added))), None
    with suppress(Refusal):
        curved = fit_by_solver(wider, fit.link, top)
    test = {"variable": name} | _added_columns_test(wider, fit.link, top, added, curved, fit.unpenalised)
    if sample.matched or np.isnan(test["p_value"]) or not curved:
        return test, None
    grid = typical_values(sample) | {name: np.linspace(*sample.inner_range(name), GRID_POINTS)}
    rows = sample.basis.matrix(grid)
    line = {"variable": name, "value": grid[name], "straight": predict(fit, rows)["probability"]}
    return test, pd.DataFrame(line | predict(curved, np.column_stack([rows, spline.matrix(grid)[:, 1:]])))


def _with_columns_added(sample: Sample, columns: Floats, row: Integers) -> Sample:
    """Each pattern takes its `row` of them. They stand in the sample's spare columns, until the next are added."""
    width = sample.scaled.shape[1]
    added, own = standardise(np.vstack([np.ones(len(columns)), columns.T]).T, intercept=True)
    to_original = np.pad(sample.to_original, (0, columns.shape[1]))
    to_original[width:, width:] = own[1:, 1:]
    if sample.basis.intercept:
        to_original[0, width:] = own[0, 1:]
    for place, column in enumerate(added.T[1:], width):
        sample.roomy[:, place] = column.take(row)
    return sample.with_columns(sample.roomy[:, : len(to_original)], to_original)


def _maximum(wider: Sample, fit: Fit, as_fitted: Floats) -> Maximum:
    """`as_fitted` gives the wider model the fit's own predictions."""
    return supremum(wider, fit.link, start=Start(as_fitted) if fit.is_plain else None)


def _added_columns_test(
    wider: Sample, link: Link, top: Maximum, added: int, fit: Fit | None = None, reduced: Maximum | None = None
) -> dict:
    width = wider.scaled.shape[1]
    try:
        return column_test(wider, link, list(range(width - added, width)), top, fit, reduced)
    except Refusal:
        # The study's own model stands. Only this wider one is separated, so the check has no result.
        return {"test": "not estimable", "statistic": np.nan, "df": added, "p_value": np.nan}
