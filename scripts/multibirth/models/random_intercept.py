"""How much the groups of a model with a random intercept differ, and where each stands."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Floats, Tables, by_link
from multibirth.models.few_groups import FewGroups
from multibirth.models.fit import Fit
from multibirth.models.inference import ENOUGH_DF, Z, chi_square_test, exponentiated, wald
from multibirth.models.large_groups import LargeGroups
from multibirth.models.links import LOGIT
from multibirth.models.maxima import plain_supremum
from multibirth.models.mixed import ROUGH_TOLERANCE, integrated, nodes_for
from multibirth.models.quadrature import Integrated
from multibirth.models.solver import Start, maximise

MAX_SPREAD = 10.0
MAX_STRIDES = 12


def group_tables(fits: list[Fit]) -> Tables:
    return by_link(
        (fit.link.name, {"random_intercept": _variance(fit), "group_estimates": _groups(fit)}) for fit in fits
    )


def _likelihood(fit: Fit, merge: bool = True) -> Integrated | LargeGroups:
    top = fit.maximum
    likelihood = integrated(fit.sample, fit.link, list(range(len(top.coefficients))), top.coefficients, merge)
    if isinstance(likelihood, LargeGroups):
        shape = likelihood.shape_at(np.append(top.coefficients, top.spread))
        return replace(likelihood, shape=shape, tolerance=ROUGH_TOLERANCE)
    return likelihood


def _variance(fit: Fit) -> pd.DataFrame:
    plain = plain_supremum(fit.sample, fit.link, start=Start(fit.maximum.coefficients))
    gain, likelihood = max(fit.maximum.value - plain.value, 0), _likelihood(fit)
    spreads = np.array(
        [fit.maximum.spread, _limit(fit, likelihood, -1) if 2 * gain > Z**2 else 0, _limit(fit, likelihood, 1)]
    )
    row = dict(zip(("variance", "variance_low", "variance_high"), spreads**2, strict=True))
    if fit.link is LOGIT:
        ratios = np.exp(np.sqrt(2) * special.ndtri(0.75) * spreads)
        row |= dict(zip(("median_odds_ratio", "median_odds_ratio_low", "median_odds_ratio_high"), ratios, strict=True))
    # A variance of zero is on the edge of what is possible, which halves the p-value.
    p_value = chi_square_test(2 * gain, 1)["p_value"] / 2 if gain > 1e-6 else 1.0
    return pd.DataFrame([row | {"groups": fit.sample.groups.shape[0], "p_value": p_value}])


def _limit(fit: Fit, likelihood: Integrated | LargeGroups, side: int) -> float:
    """Where the profile likelihood of the standard deviation has fallen by 1.92, by secants on its signed root."""
    top = fit.maximum
    covariance, free = np.linalg.pinv(top.joint_curvature), np.eye(len(top.joint_curvature))[:, :-1]
    near, near_root, target = top.spread, 0.0, Z
    if side > 0 and isinstance(few := fit.few, FewGroups) and few.groups - few.spent < ENOUGH_DF:
        # The estimate is too small by so many errors, as a variance is that divides by n and not by its df.
        target += (few.spent + 2 / 3) / np.sqrt(2 * (few.groups - few.spent))
    spread = min(max(top.spread + side * Z * np.sqrt(abs(covariance[-1, -1])), top.spread / 4), top.spread + 1)
    for _ in range(MAX_STRIDES):
        start = np.append(top.coefficients + covariance[:-1, -1] / covariance[-1, -1] * (spread - top.spread), spread)
        nodes = nodes_for(spread)
        root = np.sqrt(2 * max(top.value - maximise(replace(likelihood, nodes=nodes), start, free).value, 1e-12))
        further = spread + (target - root) * (spread - near) / (root - near_root or 1e-12)
        further = (
            min(max(further, spread / 4), 4 * spread)
            if side * (further - top.spread) > 0
            else (spread + top.spread) / 2
        )
        if abs(root - target) < 0.02:
            return float(further)
        if further > MAX_SPREAD:
            return np.inf
        near, near_root, spread = spread, root, further
    return np.nan


def _groups(fit: Fit) -> pd.DataFrame:
    """Each site's mode. Its error allows for that of the coefficients and the variance (Booth and Hobert 1998)."""
    sample, top, variable = fit.sample, fit.maximum, fit.sample.design.grouping
    if not variable:
        return pd.DataFrame()  # a mother's estimate is a patient's
    modes, curvature, sums = _likelihood(fit, merge=False).at_modes(np.append(top.coefficients, top.spread))
    slopes = np.column_stack([-(top.spread**2) * sums, 2 * modes]) / curvature[:, None]
    covariance = np.linalg.pinv(top.joint_curvature)
    # The mean square of a spread that is itself uncertain. Its estimate alone gives too narrow an interval.
    prior = top.spread**2 + abs(covariance[-1, -1])
    information = (curvature - 1) / max(top.spread**2, 1e-12)
    variance: Floats = prior / (1 + prior * information) + np.einsum("gi,ij,gj->g", slopes, covariance, slopes)
    # With no variance there is nothing to estimate, and an interval of no width would mislead.
    columns = wald(
        top.spread * modes, np.sqrt(variance) if top.spread > 1e-3 else np.nan * modes, max(len(modes) - 1, 1)
    )
    columns = {name: columns[name] for name in ("estimate", "std_error", "conf_low", "conf_high")}
    columns |= exponentiated(columns) if fit.link is LOGIT else {}
    return pd.DataFrame({"variable": variable, "level": sample.cells[variable].cat.categories} | columns)
