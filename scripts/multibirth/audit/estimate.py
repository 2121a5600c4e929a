"""One effect as a paper printed it, with its place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from multibirth.audit.notation import COEFFICIENT
from multibirth.audit.printed import Printed
from multibirth.audit.schema import PrintedTerm
from multibirth.models.inference import Z

Place = tuple[int, int]  # a row and a column of a grid
RATIO, LOW, HIGH = "odds_ratio", "odds_ratio_low", "odds_ratio_high"  # a term's keys, for every kind of ratio


@dataclass(eq=False)
class Estimate:
    where: str
    subject: str
    measure: str
    figures: dict[str, Printed]  # by the keys of a term in a claims file
    places: dict[str, Place] = field(default_factory=dict)
    marks: tuple[str, ...] = ()
    is_sure: bool = True  # that these figures belong together, and are of this measure
    sentence: str = ""  # if it is in the text

    @property
    def is_ratio(self) -> bool:
        return self.measure != COEFFICIENT and RATIO in self.figures

    @property
    def term(self) -> PrintedTerm:
        return PrintedTerm.model_construct(where=self.where, **self.figures)  # type: ignore[arg-type]

    @property
    def whole(self) -> list[Printed]:
        """The ratio and both its limits, or nothing."""
        return [self.figures[key] for key in (RATIO, LOW, HIGH)] if self.figures.keys() >= {RATIO, LOW, HIGH} else []

    @property
    def error(self) -> float | None:
        """Of the ratio's logarithm, were the interval Wald's at 95%."""
        if not self.whole or not 0 < self.whole[1].value < self.whole[2].value < 1e100:
            return None
        return math.log(self.whole[2].value / self.whole[1].value) / (2 * Z)

    @property
    def excludes_one(self) -> bool | None:
        """None where rounding, or the lack of an interval, leaves it open."""
        if not self.whole or self.whole[1].value > self.whole[2].value:
            return None
        low, high = self.whole[1].span, self.whole[2].span
        if low.low > 1 or high.high < 1:
            return True
        return False if low.high < 1 < high.low else None

    def __str__(self) -> str:
        return "{} ({} to {})".format(*self.whole) if self.whole else str(self.figures.get(RATIO, ""))


def is_centred(whole: Sequence[Printed], is_ratio: bool, within: float = 0.0) -> bool:
    """On the scale of the logarithm for a ratio. `within` is a share of the interval's half width."""
    value, low, high = whole
    if is_ratio and (min(value.value, high.value) <= 0 or low.value < 0):
        return False
    middle, lower, upper = (each.span.log() if is_ratio else each.span for each in (value, low, high))
    return ((lower + upper) / 2).widened(within * abs((upper - lower).low) / 2).meets(middle)
