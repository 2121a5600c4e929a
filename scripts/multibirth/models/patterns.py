"""A smaller model tells fewer patterns apart, and is fitted to those."""

import math
from dataclasses import dataclass, field

import numpy as np

from multibirth.arrays import Floats, Integers
from multibirth.numbering import group_rows

FEWEST_WORTH_MERGING = 2000
SPARSEST = 50  # possible patterns for each that occurs. With more, few would merge
MOST_LEFT = 0.8  # of the patterns, for a merger to be worth its memory


@dataclass(frozen=True)
class Patterns:
    codes: dict[str, Integers]  # of each variable's values, from 0
    first: Integers | None  # the first of the sample's own patterns in each of these. None if they are its own
    events: Floats
    others: Floats
    _but_one: dict[tuple[str, ...], "Patterns | None"] = field(default_factory=dict, repr=False)

    def of(self, variables: set[str]) -> "Patterns":
        """Merged where only other variables part them."""
        codes = {name: each for name, each in self.codes.items() if name in variables}
        if len(codes) == len(self.codes) or len(self.events) < FEWEST_WORTH_MERGING:
            return self
        if self.first is not None or len(codes) < len(self.codes) - 1:
            return self._merged(codes) or self
        # The tests of terms, the marginal effects and the ranking all ask for these, under each link.
        if (key := tuple(codes)) not in self._but_one:
            self._but_one[key] = self._merged(codes)
        return self._but_one[key] or self

    def _merged(self, codes: dict[str, Integers]) -> "Patterns | None":
        """None if few would merge. To keep `self` would make a cycle, which outlives its resample."""
        size = len(self.events)
        if math.prod(int(each.max()) + 1 for each in codes.values()) > SPARSEST * size:
            return None
        group, first = group_rows(codes.values() or [np.zeros(size, np.int8)])
        if len(first) > MOST_LEFT * size:
            return None
        return Patterns(
            {name: each.take(first) for name, each in codes.items()},
            first if self.first is None else self.first.take(first),
            np.bincount(group, self.events),
            np.bincount(group, self.others),
        )

    def rows_of(self, x: Floats, columns: list[int]) -> Floats:
        """These columns of the sample's matrix."""
        if self.first is None:
            return x if len(columns) == x.shape[1] else x[:, columns]
        rows = np.empty((len(self.first), len(columns)), order="F")
        for place, column in enumerate(columns):
            x[:, column].take(self.first, out=rows[:, place], mode="clip")  # any other mode writes through a buffer
        return rows
