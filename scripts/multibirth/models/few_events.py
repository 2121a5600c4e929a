"""Robust errors for estimates that few events carry.

Such an error is a sum of a few squares, and is often far too small by chance. So it is raised to the one that
independent records would have, as Korn and Graubard (1998) cap a survey's effective size at its real one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multibirth.arrays import Floats, quadratic_forms
from multibirth.models.inference import ENOUGH_DF, Errors
from multibirth.models.scores import Scores
from multibirth.models.units import SamplingUnits


@dataclass(frozen=True)
class FewEvents:
    """But for `x`, on the axes of `Scores.root`."""

    root: Floats
    x: Floats
    covariance: Floats  # were the units independent, and the model right
    fourth: Floats  # for each row, the fourth moment of its records' weighted residuals
    fourth_bound: Floats

    @classmethod
    def of(cls, units: SamplingUnits, scores: Scores) -> Self:
        weight = scores.weight * units.together
        second = scores.records / units.together * weight**2 * scores.variance
        # A rare event is a jump, whose square is the residual's variance over the event's chance.
        fourth = scores.by_row(second * weight**2 * scores.jump**2)
        bound = scores.gram(fourth * scores.squared_lengths)
        return cls(scores.root, scores.x, scores.gram(scores.by_row(second)), fourth, bound)

    def corrected(self, contrasts: Floats, usual: Errors) -> Errors:
        rows = contrasts @ self.root
        variance = quadratic_forms(rows, self.covariance).clip(min=0)
        limit = 2 * variance**2 / ENOUGH_DF
        # The bound spares a pass over the patterns for nearly every estimate of a large register.
        may_be_few = quadratic_forms(rows, self.fourth_bound) * (rows**2).sum(axis=1) > limit
        errors = usual.corrected.copy()
        for at in np.flatnonzero(may_be_few & (variance > errors**2)):
            if self.fourth @ np.square(np.square(self.x @ (self.root @ rows[at]))) > limit[at]:
                errors[at] = np.sqrt(variance[at])
        return usual._replace(corrected=errors)
