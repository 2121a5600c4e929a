"""Robust errors for estimates that few clusters carry.

A fit is drawn towards a cluster that weighs much in it, so that cluster's residuals are too small. Each is scaled up
until their variance is unbiased (CR2), and the interval is Student's, on Satterthwaite's df (Bell and McCaffrey 2002).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from multibirth.arrays import Floats, Integers, quadratic_forms
from multibirth.models.inference import ENOUGH_DF, Errors
from multibirth.models.scores import Scores
from multibirth.models.units import SamplingUnits
from multibirth.numbering import renumbered

LIGHT = 1 / (8 * ENOUGH_DF)  # a unit of less leverage needs no correction
MAX_NUMBERS = 10_000_000  # in the heavy units' matrices, each of coefficients times coefficients
UNMEASURED = 0.05  # an estimate with more of its variance inside one unit has no error


@dataclass(frozen=True)
class FewUnits:
    """Its matrices are on the axes of `Scores.root`. Those in a stack are heavy units'."""

    root: Floats
    covariance: Floats
    leverage: Floats
    inflation: Floats
    unmeasured: Floats  # projects on what a unit settles by itself
    variance: Floats  # of a unit's score, were records independent
    whole_variance: Floats
    draws: Floats
    stratum: Integers
    units_by_stratum: Floats

    @classmethod
    def of(cls, units: SamplingUnits, scores: Scores) -> Self | None:
        """None where no unit is heavy."""
        of_record = scores.weight * scores.information
        weighs = units.sums(of_record * scores.squared_lengths.take(scores.row))
        heavy = np.flatnonzero(weighs > LIGHT)
        if not len(heavy):
            return None
        root = scores.root
        heavy = heavy[np.argsort(-weighs[heavy], kind="stable")[: MAX_NUMBERS // root.shape[1] ** 2]]
        held = units.members[heavy]
        rows, place = renumbered(scores.row[held.indices])
        x = scores.x[rows] @ root

        def by_unit(amount: Floats) -> Floats:
            sums = csr_array((held.data * amount[held.indices], place, held.indptr), (len(heavy), len(rows)))
            return np.stack([sums @ (x * column[:, None]) for column in x.T], axis=1)

        leverage = by_unit(of_record)
        shares, directions = np.linalg.eigh(leverage)
        is_whole = shares > 1 - 1e-7

        def with_eigenvalues(values: Floats) -> Floats:
            return (directions * values[:, None]) @ directions.transpose(0, 2, 1)

        inflation = with_eigenvalues(~is_whole / np.sqrt(np.where(is_whole, 1, 1 - shares)))
        usual = units.totals(scores.of_cells())

        def totals(block: slice) -> Floats:
            found, own = usual(block) @ root, (heavy >= block.start) & (heavy < block.stop)
            at = heavy[own] - block.start
            found[at] = np.einsum("gij,gj->gi", inflation[own], found[at])
            return found

        return cls(
            root,
            units.variance_of(totals, inflated=units.is_stratified),
            leverage,
            inflation,
            with_eigenvalues(is_whole * 1.0).sum(axis=0),
            by_unit(of_record * scores.weight),
            scores.gram(scores.by_row(scores.records * of_record * scores.weight)),
            units.draws[heavy],
            units.stratum[heavy],
            units.units_by_stratum if units.is_stratified else np.full(len(units.units_by_stratum), np.inf),
        )

    @property
    def coefficient_covariance(self) -> Floats:
        """What one unit settles has the variance of independent records, and not the zero that it seems to have."""
        return self.root @ (self.covariance + self.unmeasured) @ self.root.T

    def corrected(self, contrasts: Floats, usual: Errors) -> Errors:
        """The usual errors stand where many units carry the estimate."""
        rows = contrasts @ self.root
        df = np.array([self._df(row) if np.isfinite(row).all() and row.any() else np.inf for row in rows])
        is_few = df < ENOUGH_DF
        error = np.where(is_few, np.sqrt(quadratic_forms(rows, self.covariance).clip(min=0)), usual.corrected)
        is_withheld = quadratic_forms(rows, self.unmeasured) > UNMEASURED * (rows**2).sum(axis=1)
        is_withheld |= np.isnan(usual.corrected)
        found = (usual.usual, error, np.where(is_few, df, usual.df))
        return Errors(*(np.where(is_withheld, np.nan, each) for each in found))

    def _df(self, row: Floats) -> float:
        """The mean of the estimated variance, squared, over half its variance."""
        inflated = self.inflation @ row
        pull, spread = (np.einsum("gij,gj->gi", each, inflated) for each in (self.leverage, self.variance))
        own = (inflated * spread).sum(axis=1)
        # The units' residuals have the covariance diag(own) + both @ linking @ both.T, which is never formed.
        both, one = np.hstack([pull, spread]), np.eye(len(row))
        linking = np.block([[self.whole_variance, -one], [-one, 0 * one]])
        shared, overlap = quadratic_forms(both, linking), linking @ (both.T * self.draws) @ both
        light = row @ self.whole_variance @ row - self.draws @ (self.variance @ row @ row)
        mean = self.draws @ (own + shared) + light
        square = self.draws @ (own**2 + 2 * own * shared) + np.trace(overlap @ overlap)
        # Centring in a stratum ties its units together.
        strata, each = len(self.units_by_stratum), self.draws * (own + shared)
        pairs = np.bincount(self.stratum, each, strata) ** 2 - np.bincount(self.stratum, each * (own + shared), strata)
        square += pairs.clip(min=0) @ (self.units_by_stratum - 1).clip(min=1) ** -2.0
        return max(float(mean**2 / square), 1.0) if square > 1e-300 else np.inf
