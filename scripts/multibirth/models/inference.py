"""Tests and 95% intervals. They use scipy.special, so that an audit need not wait for scipy.stats to load."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from multibirth.arrays import Floats

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))
RATIOS = {"logit": "odds_ratio", "log": "risk_ratio"}  # what each link's exponentiated coefficient is
ENOUGH_DF = 50  # with fewer, a robust error is corrected for the few units that carry it
# The paper's thresholds for a record.
RESIDUAL_LIMIT = 2
COOK_LIMITS = (0.33, 1)


def wald(estimate: ArrayLike, std_error: ArrayLike, df: ArrayLike = np.inf) -> dict[str, Floats]:
    """The usual columns of a coefficient table: normal theory, or Student's where df is finite."""
    estimate, std_error = np.asarray(estimate, dtype=float), np.asarray(std_error, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = estimate / std_error
    reach = np.where(np.isinf(df), Z, special.stdtrit(df, 1 - ALPHA / 2)) * std_error
    return {
        "estimate": estimate,
        "std_error": std_error,
        "statistic": statistic,
        "p_value": 2 * np.where(np.isinf(df), special.ndtr(-abs(statistic)), special.stdtr(df, -abs(statistic))),
        "conf_low": estimate - reach,
        "conf_high": estimate + reach,
    }


class Errors(NamedTuple):
    """Of some estimates. All three are NaN where no error can be measured."""

    usual: Floats  # as other programs give them
    corrected: Floats  # for tests and intervals
    df: Floats

    @classmethod
    def plain(cls, errors: Floats, df: float = np.inf) -> "Errors":
        return cls(errors, errors, np.full(len(errors), df))

    @property
    def as_normal(self) -> Floats:
        return as_normal(self.corrected, self.df)

    def wald(self, estimates: ArrayLike) -> dict[str, Floats]:
        own = {"std_error": self.usual, "std_error_corrected": self.corrected, "df": self.df}
        return wald(estimates, self.corrected, self.df) | own


def as_normal(std_error: ArrayLike, df: ArrayLike) -> Floats:
    """The error that gives Student's interval to a method that assumes normal theory."""
    return wald(0, std_error, df)["conf_high"] / Z


def wilson(share: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    share, pull = np.asarray(share, dtype=float), Z**2 / np.asarray(trials, dtype=float)
    centre, reach = (share + pull / 2) / (1 + pull), np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return np.where(share == 0, 0, centre - reach), np.where(share == 1, 1, centre + reach)


def chi_square_test(statistic: float, df: float) -> dict[str, float]:
    statistic = max(statistic, 0.0)
    return {"statistic": statistic, "df": df, "p_value": special.chdtrc(df, statistic) if df > 0 else np.nan}


def f_test(statistic: float, df: float, df_denominator: float) -> dict[str, float]:
    p_value = special.fdtrc(df, df_denominator, statistic)
    return {"statistic": statistic, "df": df, "df_denominator": df_denominator, "p_value": p_value}


def joint_wald_test(estimates: Floats, covariance: Floats, df_denominator: float) -> dict[str, float]:
    """That every estimate is zero."""
    statistic, df = float(estimates @ np.linalg.solve(covariance, estimates)), len(estimates)
    return chi_square_test(statistic, df) if np.isinf(df_denominator) else f_test(statistic / df, df, df_denominator)


def exponentiated(columns: dict[str, Floats], name: str = "odds_ratio") -> dict[str, Floats]:
    with np.errstate(over="ignore"):
        return {
            name: np.exp(columns["estimate"]),
            f"{name}_low": np.exp(columns["conf_low"]),
            f"{name}_high": np.exp(columns["conf_high"]),
        }
