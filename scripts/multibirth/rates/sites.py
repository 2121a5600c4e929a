"""Whether sites' rates differ, and the limits of a funnel plot."""

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.loading import loaded
from multibirth.models.inference import chi_square_test

FUNNEL_POINTS = 40
LIMITS = {"inner": 0.025, "outer": 0.001}  # in each tail, as Spiegelhalter (2005) has them


def effective_sizes(rate: Floats, error: Floats, records: Floats) -> Floats:
    """The independent records that would give each rate its error: without a design, their own number."""
    is_known = (rate > 0) & (rate < 1) & (error > 0)
    return np.where(is_known, rate * (1 - rate) / np.where(is_known, error, 1) ** 2, records)


def test_of_rates(rate: Floats, size: Floats) -> dict[str, float]:
    """Pearson's chi-square."""
    pooled = np.average(rate, weights=size)
    return chi_square_test(float(size @ (rate - pooled) ** 2 / max(pooled * (1 - pooled), 1e-300)), len(rate) - 1)


def funnel_limits(centre: float, size: Floats) -> pd.DataFrame:
    """Binomial quantiles, interpolated between whole counts so that the lines are smooth."""
    binom = loaded("scipy.stats").binom
    trials = np.unique(np.geomspace(max(size.min() / 2, 5), size.max() * 1.5 + 10, FUNNEL_POINTS).round())

    def quantile(chance: float) -> Floats:
        count = binom.ppf(chance, trials, centre)
        overshoot = (binom.cdf(count, trials, centre) - chance) / binom.pmf(count, trials, centre)
        return ((count - overshoot + 0.5) / trials).clip(0, 1)

    ends = {
        f"{name}_{end}": quantile(abs(side - tail))
        for name, tail in LIMITS.items()
        for side, end in enumerate(("low", "high"))
    }
    return pd.DataFrame({"size": trials, "centre": centre} | ends)


def is_outlying(rate: Floats, size: Floats, centre: float) -> Floats:
    """1 above the outer limit, -1 below it, and 0 within."""
    binom = loaded("scipy.stats").binom
    events, trials = (rate * size.round()).round(), size.round()
    middle = binom.cdf(events, trials, centre) - binom.pmf(events, trials, centre) / 2
    return (middle > 1 - LIMITS["outer"]).astype(int) - (middle < LIMITS["outer"])
