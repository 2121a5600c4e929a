"""Phrases that several sections share."""

import math
from typing import Any

from multibirth.models.inference import ALPHA
from multibirth.results import digits
from multibirth.results.copy import Results

INTERACTION_NOTE = "A variable that is in an interaction has its own row at the other's reference level, or at zero."
SPLINE_NOTE = "A spline's terms, primed or not, mean nothing alone, and so have no ratios."
CI = "95% CI "
METHODS = {
    "poisson": "Poisson quasi-likelihood",
    "quadrature": "maximum likelihood with adaptive quadrature",
    "ml": "maximum likelihood",
    "firth": "Firth's penalised likelihood",
    "exact": "exact conditional inference",
    "conditional": "conditional maximum likelihood",
    "least_squares": "least squares",
    "minimum_chi_square": "minimum chi-square",
}
# Hosmer and Lemeshow's rule, highest grade first.
GRADES = [
    (0.9, "0.9 or more", "outstanding"),
    (0.8, "0.8 to below 0.9", "excellent"),
    (0.7, "0.7 to below 0.8", "acceptable"),
    (0.5 + 1e-9, "above 0.5, below 0.7", "poor"),
    (0.0, "0.5 or less", "none"),
]


def grade(auc: float) -> str:
    return next((name for least, _, name in GRADES if auc >= least), digits.BLANK)


def is_tested(row: Any) -> bool:
    return not math.isnan(row.p_value)


def is_clear(row: Any) -> bool:
    return bool(row.p_value < ALPHA)


def unless_hidden(row: Any, *cells: str) -> list[str]:
    return [digits.HIDDEN if row.hidden and cell == digits.BLANK else cell for cell in cells]


def hiding_note(results: Results, *tables: str) -> str:
    if not results.abridged.intersection(tables):
        return ""
    return (
        f"What rests on fewer than {results.hide_below} records is hidden or left out, as is what would give it away."
    )


def sentences(*parts: object) -> str:
    """Those of the parts that apply."""
    return " ".join(part for part in parts if isinstance(part, str) and part)


def limits(row: Any, name: str) -> tuple[float, float, float]:
    """A figure and its limits, which are named after it, after part of its name, or else `conf`."""
    stems = (name, name.removesuffix("_rate").removesuffix("_risk_ratio"), "conf")
    stem = next(stem for stem in stems if hasattr(row, f"{stem}_low"))
    return getattr(row, name), getattr(row, f"{stem}_low"), getattr(row, f"{stem}_high")


def ratio(row: Any, name: str, lead: str = "") -> str:
    return _coarsely(row, limits(row, name), lead) or digits.ratio(*limits(row, name), lead)


def scaled(row: Any, name: str, scale: float, lead: str = "") -> str:
    value, low, high = (scale * each for each in limits(row, name))
    return _coarsely(row, (value, low, high), lead) or digits.interval(value, low, high, 1, lead)


def _coarsely(row: Any, figures: tuple[float, float, float], lead: str) -> str:
    return digits.coarse_interval(*figures, lead) if getattr(row, "rounded", False) else ""


def per_1000(row: Any, name: str, lead: str = "") -> str:
    return scaled(row, name, 1000, lead)


def chances(*values: float) -> list[str]:
    """Per 1,000 where the event is rare, and otherwise per cent. Empty unless all are chances."""
    if not values or not all(0 <= value <= 1 for value in values):
        return []
    if max(values) >= 0.1:
        return [f"{digits.number(100 * value, 2)}%" for value in values]
    first, *others = (digits.number(1000 * value, 2) for value in values)
    return [f"{first} per 1,000", *others]


def why_no_interval(results: Results) -> str:
    if results.study.method == "minimum_chi_square":
        return "Minimum chi-square is too biased for intervals in groups with so few events. Maximum likelihood is not."
    units = f"one {results.design.unit_name}" if results.design.unit else "one record"
    return f"There is no interval where an error cannot be measured: the figure rests on {units}, or on no events."


def method_name(method: str, link: str) -> str:
    """Firth's penalty is Jeffreys' for the logit alone."""
    return "likelihood with Jeffreys' penalty" if method == "firth" and link != "logit" else METHODS[method]


def estimate(row: Any, scale: float = 1, lead: str = "") -> str:
    return digits.interval(scale * row.estimate, scale * row.conf_low, scale * row.conf_high, 2, lead)


def test_cells(row: Any) -> list[str]:
    """The test, its statistic, df and p-value."""
    degrees = ", ".join(digits.degrees(df) for df in (row.df, row.df_denominator) if not math.isnan(df))
    return unless_hidden(row, row.test, digits.fixed(row.statistic, 2), degrees, digits.p_value(row.p_value))
