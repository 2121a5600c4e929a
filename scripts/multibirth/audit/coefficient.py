"""What one printed row says about its coefficient, on the scale of the link."""

import math
from dataclasses import dataclass, replace
from typing import Self

from scipy.special import ndtr, ndtri, stdtr

from multibirth.audit.printed import Printed
from multibirth.audit.schema import Model, PrintedTerm
from multibirth.audit.span import ANYTHING, Span


@dataclass(frozen=True)
class Coefficient:
    name: str
    printed: PrintedTerm
    estimate: Span | None
    error: Span | None
    low: Span | None
    high: Span | None
    error_text: str

    @classmethod
    def of(cls, name: str, term: PrintedTerm) -> Self:
        return cls(
            name,
            term,
            estimate=_on_link_scale(term.estimate, term.odds_ratio),
            error=abs(term.std_error.span) if term.std_error else None,
            low=_on_link_scale(term.conf_low, term.odds_ratio_low),
            high=_on_link_scale(term.conf_high, term.odds_ratio_high),
            error_text=str(term.std_error),
        )

    @property
    def sign(self) -> int:
        """From the number if there is one, or else from the words; 0 if unknown."""
        return self.estimate.sign if self.estimate else {"positive": 1, "negative": -1, None: 0}[self.printed.sign]

    @property
    def is_significant(self) -> bool:
        if self.printed.p_value:
            return self.printed.p_value.span.middle < 0.05
        if self.printed.significant is not None:
            return self.printed.significant
        if self.low and self.high:
            return self.low.sign == self.high.sign != 0
        return bool(self.estimate and self.error and abs(self.estimate).low > 1.96 * self.error.high)

    @property
    def rough_error(self) -> float | None:
        """The largest standard error that the row suggests, by the most direct route."""
        if self.error:
            return self.error.high
        if self.low and self.high:
            return abs(self.high - self.low).high / (2 * 1.96)
        p = self.printed.p_value
        if self.estimate and p and 0 < p.span.high < 1:
            return abs(self.estimate).high / -float(ndtri(p.span.high / 2))
        return None

    @property
    def lean(self) -> Span:
        """How far off centre the interval is: its upper arm less its lower, over their sum."""
        if not (self.estimate and self.low and self.high):
            return Span(-1, 1)
        return _contrast(self.high - self.estimate, self.estimate - self.low)

    @property
    def estimate_in_arms(self) -> Span | None:
        """The estimate over half the interval's width, or None if the interval cannot be symmetric."""
        estimate, low, high = (span or ANYTHING for span in (self.estimate, self.low, self.high))
        ratio: Span | None = (high + low) / (high - low).at_least(0)
        for arm in (estimate - low, high - estimate):
            ratio = ratio and ratio.overlap(estimate / arm.at_least(0))
        return ratio

    @property
    def estimate_text(self) -> str:
        return _link_scale_text(self.printed.estimate, self.printed.odds_ratio)

    @property
    def limit_texts(self) -> tuple[str, str]:
        term = self.printed
        return _link_scale_text(term.conf_low, term.odds_ratio_low), _link_scale_text(
            term.conf_high, term.odds_ratio_high
        )


def coefficients(model: Model) -> list[Coefficient]:
    rows = [Coefficient.of(name, term) for name, term in model.rows.items()]
    # Beside an odds ratio with no coefficient, Stata prints the error of the odds ratio, and others that of its log.
    return min(rows, [_with_error_of_ratio(row) for row in rows], key=lambda reading: sum(map(_error_misfit, reading)))


def _with_error_of_ratio(row: Coefficient) -> Coefficient:
    ratio = row.printed.odds_ratio
    if row.printed.estimate or not ratio or not row.error:
        return row
    return replace(row, error=row.error / ratio.span.at_least(0), error_text=f"({row.error_text} / {ratio})")


def _error_misfit(row: Coefficient) -> float:
    """How far the printed error is from the one that the rest of the row implies, with a cap for misprints."""
    statistic = row.printed.statistic
    implied = replace(row, error=None).rough_error
    if statistic and statistic.value and row.estimate and not (row.low and row.high):
        implied = abs(row.estimate.middle / statistic.value)
    if row.printed.estimate or not row.error or not row.error.middle or not implied:
        return 0
    return min(1, abs(math.log(row.error.middle) - math.log(implied)))


def normal_multiplier(confidence: float) -> Span:
    """The exact quantile and its usual roundings, such as 1.96, or 2.576 and 2.58."""
    exact = float(ndtri(0.5 + confidence / 200))
    return Span.of(exact, round(exact, 2), round(exact, 3))


def two_sided_p(root: Span, df: float | None = None) -> Span:
    return root.through(lambda z: 2 * float(stdtr(df, -z) if df else ndtr(-z)))


def _on_link_scale(direct: Printed | None, ratio: Printed | None) -> Span | None:
    from_ratio = ratio.span.log() if ratio and ratio.span.high > 0 else None
    if not direct:
        return from_ratio
    # An odds ratio worked out from the rounded figure says nothing more about the unrounded one.
    if not from_ratio or direct.is_bound or from_ratio.meets(Span.of(direct.value)):
        return direct.span
    shared = direct.span.overlap(from_ratio)
    # The rounded figure stays in, as the authors may have worked other columns out from it.
    return shared.hull(Span.of(direct.value)) if shared else direct.span


def _contrast(upper: Span, lower: Span) -> Span:
    return (upper.at_least(0) / lower.at_least(0)).through(lambda ratio: (ratio - 1) / (ratio + 1))


def _link_scale_text(direct: Printed | None, ratio: Printed | None) -> str:
    return str(direct) if direct else f"ln({ratio})" if ratio else "not given"
