"""The patterns in order of a score."""

from typing import NamedTuple

import numpy as np

from multibirth.arrays import Floats, Integers


class Ranks(NamedTuple):
    scores: Floats  # distinct, rising
    place: Integers  # of each pattern among them

    @classmethod
    def of(cls, scores: Floats) -> "Ranks":
        # Rounded, so that patterns that tie in theory are not ranked by floating-point noise.
        distinct, place = np.unique(scores.round(12), return_inverse=True)
        return cls(distinct, place.astype(np.int32))
