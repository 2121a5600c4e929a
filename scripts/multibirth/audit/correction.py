"""The likeliest correction of a row whose figures disagree."""

import math
from collections.abc import Iterator
from difflib import SequenceMatcher

from scipy.special import ndtr, ndtri

from multibirth.audit.finding import Weight
from multibirth.audit.printed import Printed
from multibirth.audit.schema import PrintedTerm

NAMES = {
    "estimate": "the coefficient",
    "odds_ratio": "the ratio",
    "std_error": "the standard error",
    "conf_low": "the lower limit",
    "conf_high": "the upper limit",
    "odds_ratio_low": "the lower limit",
    "odds_ratio_high": "the upper limit",
    "p_value": "the p-value",
}
PLAY = 0.04  # in standard errors, for figures that were worked out from rounded ones
ALIKE = 0.6  # a figure this like the printed one is a slip of a digit or two away

Fit = tuple[float, float]  # a coefficient and its standard error


def likeliest_correction(term: PrintedTerm, confidence: float) -> tuple[str, Weight]:
    """Find the coefficient and error that explain most of the row, and say what they give for the rest."""
    figures = {key: each for key in NAMES if (each := getattr(term, key))}
    reach = float(ndtri(0.5 + confidence / 200))
    options = [_misfits(figures, fit, reach) for fit in _fits(figures, reach)]
    fewest = min(map(len, options), default=0)
    if not 0 < fewest <= max(len(figures) - 3, 1):
        return "", Weight.NUMBER
    options = list({tuple(each): each for each in options if len(each) == fewest}.values())

    def likeness(option: dict[str, float]) -> float:
        return sum(_likeness(figures[key], value) for key, value in option.items()) / fewest

    options.sort(key=likeness, reverse=True)
    is_clear = len(options) == 1 or likeness(options[0]) >= max(ALIKE, likeness(options[1]) + 0.05)
    options = options[: 1 if is_clear else 3]
    said = [
        " and ".join(
            f"{NAMES[key]} is about {_like(figures[key], value)}, not {figures[key]}" for key, value in each.items()
        )
        for each in options
    ]
    changes = all(
        any(_crosses(key, figures[key].value, value, confidence) for key, value in each.items()) for each in options
    )
    return f"If the rest of the row is right, {'; or '.join(said)}.", Weight.CONCLUSION if changes else Weight.NUMBER


def _fits(figures: dict[str, Printed], reach: float) -> Iterator[Fit]:
    def on_link_scale(direct: str, ratio: str) -> list[float]:
        found = [figures[direct].value] if direct in figures else []
        return found + (
            [math.log(figures[ratio].value)] if ratio in figures and 0 < figures[ratio].value < 1e100 else []
        )

    lows, highs = on_link_scale("conf_low", "odds_ratio_low"), on_link_scale("conf_high", "odds_ratio_high")
    found = [((low + high) / 2, (high - low) / (2 * reach)) for low in lows for high in highs]
    for centre in on_link_scale("estimate", "odds_ratio"):
        errors = [(centre - low) / reach for low in lows] + [(high - centre) / reach for high in highs]
        errors += [figures["std_error"].value] if "std_error" in figures else []
        found += [(centre, error) for error in errors]
    return ((centre, error) for centre, error in found if 0 < error < 50 and abs(centre) < 50)


def _implied(fit: Fit, reach: float) -> dict[str, float]:
    centre, error = fit
    own = {"estimate": centre, "conf_low": centre - reach * error, "conf_high": centre + reach * error}
    ratios = dict(zip(("odds_ratio", "odds_ratio_low", "odds_ratio_high"), map(math.exp, own.values()), strict=True))
    return own | ratios | {"std_error": error, "p_value": 2 * float(ndtr(-abs(centre) / error))}


def _misfits(figures: dict[str, Printed], fit: Fit, reach: float) -> dict[str, float]:
    centre, error = fit
    ratios = [each.span.log().width for key, each in figures.items() if key.startswith("odds") and each.span.low > 0]
    play = PLAY * error + min(max(ratios, default=0), error / 2)
    around = [
        _implied((centre + side * play, error * scale), reach) for side in (-1, 0, 1) for scale in (1 - PLAY, 1 + PLAY)
    ]
    implied = _implied(fit, reach)
    return {
        key: implied[key]
        for key, printed in figures.items()
        if printed.span.high < min(each[key] for each in around) or printed.span.low > max(each[key] for each in around)
    }


def _like(printed: Printed, value: float) -> str:
    """To as many decimals as the printed figure has, and at least two digits."""
    if 0 <= value < 0.0005:
        return f"{value:.1g}"
    return f"{value:.{max(len(printed.text.partition('.')[2][:6]), 2 if abs(value) < 1 else 1)}f}"


def _likeness(printed: Printed, value: float) -> float:
    """Of their digits, so that a lost point or sign counts for little. Rounding leaves the last one open."""
    digits = "".join(filter(str.isdigit, printed.text))
    near = {f"{abs(value) * (1 + step / 200):.{places}f}" for step in range(-3, 4) for places in (1, 2, 3)}
    return max(SequenceMatcher(None, digits, each.replace(".", "")).ratio() for each in near)


def _crosses(key: str, printed: float, implied: float, confidence: float) -> bool:
    """Whether the correction changes the direction, or the significance."""
    if key == "std_error":
        return False
    limit = 1 - confidence / 100 if key == "p_value" else float(key.startswith("odds"))
    return (printed < limit) != (implied < limit)
