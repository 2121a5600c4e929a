"""Numbers as a journal prints them."""

import math

from multibirth.arrays import to_digits
from multibirth.models.inference import ALPHA

BLANK = "–"
HIDDEN = "hidden"
NO_INTERVAL = "(no interval)"


def fixed(value: float, decimals: int) -> str:
    if math.isnan(value):
        return BLANK
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if abs(value) >= 1e12 or decimals > 7:
        return f"{value:.2e}".replace("-", "−")
    return f"{value:z,.{decimals}f}".replace("-", "−")


def decimals_for(size: float, digits: int, least: int = 0) -> int:
    """How many decimals show so many significant digits of a size."""
    if not math.isfinite(size) or abs(size) < 1e-300:
        return least
    return max(least, digits - 1 - math.floor(math.log10(abs(size))))


def coefficient_decimals(std_error: float) -> int:
    return decimals_for(std_error, 3, 3)


def number(value: float, digits: int = 3) -> str:
    return fixed(value, decimals_for(value, digits))


def plain(value: float) -> str:
    """A value of a variable: no thousands mark, which a year must not have, and no trailing zeros."""
    return BLANK if math.isnan(value) else f"{round(value, decimals_for(value, 4)):.12g}".replace("-", "−")


def count(value: float) -> str:
    """Whole, though babies weighted by 1/plurality can add up to part of a delivery."""
    return fixed(value + 1e-6, 0)


def degrees(value: float) -> str:
    """Of freedom."""
    return fixed(value, 2).rstrip("0").rstrip(".")


def percent(share: float, decimals: int = 1) -> str:
    return BLANK if math.isnan(share) else f"{fixed(100 * share, decimals)}%"


def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    if p > 0.999:
        return ">0.999"
    # A further digit keeps 0.0496 from printing as the very limit that it is below.
    return fixed(p, 4 if round(p, 3) == ALPHA else 3)


def p_phrase(p: float) -> str:
    text = p_value(p)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def interval(value: float, low: float, high: float, least: int = 0, lead: str = "") -> str:
    """An estimate and its limits, to the decimals that show the interval's width."""
    if math.isnan(value):
        return BLANK
    if math.isnan(low) and math.isnan(high):
        return f"{fixed(value, decimals_for(value, 3, least) if value else least)} {NO_INTERVAL}"
    decimals = decimals_for(high - low, 2, least)
    return f"{fixed(value, decimals)} ({lead}{fixed(low, decimals)} to {fixed(high, decimals)})"


def ratio(value: float, low: float, high: float, lead: str = "") -> str:
    """Like `interval`, but a small limit never rounds to 0."""
    if math.isnan(value):
        return BLANK
    if math.isnan(low) and math.isnan(high):
        return interval(value, low, high, 2)
    decimals = decimals_for(high - low, 2, 2)

    def show(each: float) -> str:
        if each >= 1e6 and math.isfinite(each):
            return f"{each:.2e}"
        return fixed(each, 0 if each >= 100 else decimals_for(each, 2, decimals))

    return f"{show(value)} ({lead}{show(low)} to {show(high)})"


def coarse_interval(value: float, low: float, high: float, lead: str = "") -> str:
    """Figures that were rounded to two digits are printed with no more. Empty for any others."""
    if not all(math.isclose(each, float(to_digits(each, 2)), rel_tol=1e-9) for each in (value, low, high)):
        return ""
    return f"{number(value, 2)} ({lead}{number(low, 2)} to {number(high, 2)})"


def as_printed(value: float, low: float, high: float, least: int) -> tuple[float, ...]:
    """For a figure, whose coordinates must not be finer than its table."""
    decimals = decimals_for(high - low, 2, least)
    return tuple(round(each, decimals_for(each, 2, decimals)) for each in (value, low, high))


def listing(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
