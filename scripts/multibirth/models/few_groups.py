"""Errors under a random intercept, for estimates that compare a few groups.

Maximum likelihood takes the groups' variance as known, and makes it too small. So the part of an error that comes
from that variance is scaled up as a residual variance would be, and has only the df that the groups leave.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from multibirth.arrays import Floats, gram, quadratic_forms
from multibirth.models.inference import ENOUGH_DF, Errors
from multibirth.models.links import Link
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum

MANY_GROUPS = 1000
ALLOWANCE = 4  # a variance that is estimated as 0 may well be some times that of a group's own mean


@dataclass(frozen=True)
class FewGroups:
    coefficient_covariance: Floats
    independent: Floats  # the covariance if the groups did not differ
    dependent: Floats  # and if they did, by somewhat more than they seem to
    groups: int
    spent: float  # how many of the groups' df the coefficients take

    @classmethod
    def of(cls, sample: Sample, link: Link, top: Maximum, covariance: Floats) -> Self | None:
        if (groups := sample.groups.shape[0]) > MANY_GROUPS:
            return None
        x, of_pattern = sample.scaled, link.tails(sample.scaled @ top.coefficients).information
        information = sample.weight * of_pattern[sample.pattern]
        sums = np.column_stack([sample.groups @ (information * column[sample.pattern]) for column in x.T])
        sizes, within = sample.groups @ information, gram(x, sample.total * of_pattern)
        variance = top.spread**2 + ALLOWANCE / sizes.mean()
        kept = 1 / (1 + variance * sizes)
        dependent = np.linalg.inv(within - (sums.T * variance * kept) @ sums)
        spent = float(quadratic_forms(sums, dependent) @ (kept / sizes))
        return cls(covariance, np.linalg.inv(within), dependent, groups, min(spent, groups - 1))

    def corrected(self, contrasts: Floats, usual: Errors) -> Errors:
        whole, left = quadratic_forms(contrasts, self.dependent).clip(min=1e-300), self.groups - self.spent
        between = (1 - quadratic_forms(contrasts, self.independent) / whole).clip(1e-6, 1)
        df = left / between**2
        is_few = df < ENOUGH_DF
        error = usual.corrected * np.sqrt(1 + is_few * between * self.spent / left)
        return Errors(usual.usual, error, np.where(is_few, df, usual.df))
