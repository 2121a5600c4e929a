"""Arithmetic on ranges of values, which is all that a rounded number gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

# Stands for infinity, so that no sum or product of ends is NaN.
VAST = 1e300
# Absorbs floating-point error when two ends touch exactly.
TOUCH = 1e-11


@dataclass(frozen=True)
class Span:
    low: float
    high: float

    @staticmethod
    def of(*values: float) -> "Span":
        """The smallest span that holds the values."""
        return Span(max(-VAST, min(*values, VAST)), min(VAST, max(*values, -VAST)))

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def sign(self) -> int:
        """1 or -1, or 0 where the span reaches zero."""
        return (self.low > 0) - (self.high < 0)

    def below(self, other: "Span") -> bool:
        """Whether every value here is less than every value there."""
        return self.high + TOUCH * abs(self.high) < other.low

    def meets(self, other: "Span") -> bool:
        return not self.below(other) and not other.below(self)

    def overlap(self, other: "Span") -> "Span | None":
        return Span.of(max(self.low, other.low), min(self.high, other.high)) if self.meets(other) else None

    def hull(self, other: "Span") -> "Span":
        return Span.of(self.low, self.high, other.low, other.high)

    def widened(self, margin: float) -> "Span":
        return Span.of(self.low - margin, self.high + margin)

    def at_least(self, floor: float) -> "Span":
        return Span(max(self.low, floor), max(self.high, floor))

    def through(self, monotone: Callable[[float], float]) -> "Span":
        return Span.of(monotone(self.low), monotone(self.high))

    def exp(self) -> "Span":
        return self.through(lambda value: math.exp(min(value, 700)))

    def log(self) -> "Span":
        return self.through(lambda value: -VAST if value <= 0 else VAST if value >= VAST else math.log(value))

    def __neg__(self) -> "Span":
        return Span(-self.high, -self.low)

    def __abs__(self) -> "Span":
        return Span.of(abs(self.low), abs(self.high)) if self.sign else Span(0, max(-self.low, self.high))

    def __add__(self, other: "Span | float") -> "Span":
        other = _as_span(other)
        return Span.of(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Span | float") -> "Span":
        return self + -_as_span(other)

    def __mul__(self, other: "Span | float") -> "Span":
        other = _as_span(other)
        return Span.of(*(a * b for a, b in product((self.low, self.high), (other.low, other.high))))

    def __truediv__(self, other: "Span | float") -> "Span":
        other = _as_span(other)
        if other.low < 0 <= other.high:
            return ANYTHING
        return self * other.through(lambda value: 1 / value if value else VAST)

    def __str__(self) -> str:
        if self.high >= VAST / 1e100:
            return "any value" if self.low <= -VAST / 1e100 else f"{figure(self.low)} or more"
        if self.low <= -VAST / 1e100:
            return f"{figure(self.high)} or less"
        # Enough digits to show where the ends part, unless they are the same number.
        shown = [(figure(self.low, digits), figure(self.high, digits)) for digits in (4, 5, 6, 7)]
        return next((f"{low} to {high}" for low, high in shown if low != high), figure(self.middle, 6))


ANYTHING = Span(-VAST, VAST)
PROBABILITY = Span(0, 1)


def figure(value: float, digits: int = 4) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"


def _as_span(value: Span | float) -> Span:
    return value if isinstance(value, Span) else Span(value, value)
