"""Exact logistic regression: each coefficient from the distribution of its statistic, given all the others."""

from math import lgamma

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Floats, Integers
from multibirth.loading import loaded
from multibirth.models.inference import ALPHA
from multibirth.models.sample import Sample
from multibirth.numbering import group_rows
from multibirth.refusal import Refusal
from multibirth.results.terms import Product

MAX_RECORDS = 500
MAX_STATES = 2_000_000
MAX_DECIMALS = 3
OTHERWISE = "Band the numeric variables, fit fewer predictors, or use `method: firth`."


def exact_coefficients(sample: Sample) -> pd.DataFrame:
    """The intercept is conditioned out, and has no row."""
    if sample.n > MAX_RECORDS:
        raise Refusal(f"method: exact takes at most {MAX_RECORDS} records, not {sample.n:,.0f}. Use `method: firth`.")
    x = sample.basis.matrix(sample.values)
    scales = np.array([_whole_number_scale(x[:, index], name) for index, name in enumerate(sample.basis.names)])
    whole = np.rint(x * scales).astype(np.int64)
    observed = np.rint(sample.events).astype(np.int64) @ whole
    rows = []
    for index, name in list(enumerate(sample.basis.names))[1:]:
        support, log_ways = _distribution(whole, np.rint(sample.total).astype(np.int64), observed, index)
        if len(support) == 1:
            raise Refusal(f"Given the other predictors, the exact distribution of {name} has one point. {OTHERWISE}")
        rows.append({"term": name} | _infer((support - observed[index]) / scales[index], log_ways))
    return pd.DataFrame(rows)


def _whole_number_scale(column: Floats, name: Product) -> float:
    for scale in 10.0 ** np.arange(MAX_DECIMALS + 1):
        if np.allclose(column * scale, np.rint(column * scale), rtol=0, atol=1e-7) and abs(column).max() < 1e9:
            return float(scale)
    raise Refusal(f"method: exact takes values with up to {MAX_DECIMALS} decimals, and {name} has more. {OTHERWISE}")


def _distribution(x: Integers, total: Integers, observed: Integers, free: int) -> tuple[Integers, Floats]:
    """The values of one statistic, and the log of how many outcome vectors give each with the others as observed."""
    held = np.arange(x.shape[1]) != free
    order = np.lexsort(x[:, held].T)
    x, total = x[order], total[order]
    sums, log_ways = np.zeros((1, x.shape[1]), dtype=np.int64), np.zeros(1)
    for index, (row, size) in enumerate(zip(x, total, strict=True)):
        if len(sums) * (size + 1) > MAX_STATES:
            raise Refusal(f"The exact distribution needs more than the limit of {MAX_STATES:,} states. {OTHERWISE}")
        events = np.arange(size + 1)
        log_choices = lgamma(size + 1) - special.gammaln(events + 1) - special.gammaln(size - events + 1)
        sums = (sums[:, None] + events[:, None] * row).reshape(-1, len(row))
        log_ways = (log_ways[:, None] + log_choices).ravel()
        # Drop sums that the events still to be placed can no longer bring to the observed totals.
        rest = np.sort(np.repeat(x[index + 1 :, held], total[index + 1 :], axis=0), axis=0)
        least, most = (np.vstack([0 * observed[held], np.cumsum(part, axis=0)]) for part in (rest, rest[::-1]))
        needed = observed[held] - sums[:, held]
        left = needed[:, 0].clip(0, len(rest))
        reachable = ((least[left] <= needed) & (needed <= most[left])).all(axis=1)
        sums, log_ways = sums[reachable], log_ways[reachable]
        state, first = group_rows(sums.T)
        sums, log_ways = sums[first], np.log(np.bincount(state, np.exp(log_ways - log_ways.max())))
    return sums[:, free], log_ways


def _infer(excess: Floats, log_ways: Floats) -> dict[str, float | str]:
    """`excess` is each possible value of the statistic, less the observed one."""

    def chances(beta: float) -> Floats:
        return special.softmax(log_ways + beta * excess)

    def solve(weights: Floats, target: float) -> float:
        bound = 800 / np.abs(excess[excess != 0]).min()
        return loaded("scipy.optimize").brentq(
            lambda beta: chances(beta) @ weights - target, -bound, bound, xtol=1e-13, maxiter=500
        )

    above, below = (excess >= 0).astype(float), (excess <= 0).astype(float)
    at_edge = above.all() or below.all()
    estimate = solve((excess == 0).astype(float), 0.5) if at_edge else solve(excess, 0)
    null = chances(0)
    return {
        "estimate": estimate,
        "std_error": np.nan if at_edge else float(chances(estimate) @ excess**2) ** -0.5,
        "statistic": np.nan,
        "p_value": min(1.0, null[null <= null[excess == 0] * (1 + 1e-7)].sum()),
        "conf_low": -np.inf if above.all() else solve(above, ALPHA / 2),
        "conf_high": np.inf if below.all() else solve(below, ALPHA / 2),
        "estimator": "median unbiased" if at_edge else "conditional maximum likelihood",
    }
