"""The likelihood under a random intercept, where the groups are as large as hospitals.

A record's likelihood is a smooth function of its linear predictor, and so a polynomial in it. A group's records then
count only through a few sums, which stand as made-up cells at Chebyshev's points. The quadrature needs only those.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.sparse import csr_array

from multibirth.arrays import Floats, Integers, gram
from multibirth.models.links import Link
from multibirth.models.quadrature import NODES, adaptive_nodes, group_modes, posterior_of
from multibirth.models.solver import Point
from multibirth.parallel import BLOCK, blocks, side_by_side, total_of

FEWEST_CELLS = 20_000  # in all, for this to be the quicker way
FEWEST_A_GROUP = 20
BLOCK_ENTRIES = 250_000  # so that a few patterns in many groups are still shared among the cores
MOST_POINTS = 60
SPREADS_TRIED = np.geomspace(0.002, 1, 100)
NEGLIGIBLE = 1e-9  # of one record's log-likelihood


class Tallies(NamedTuple):
    """For a block of patterns: those that have the outcome, and their records (a row each) in each group."""

    patterns: Integers
    counts: csr_array

    @classmethod
    def in_blocks(cls, counts: csr_array) -> list[Self]:
        held = np.flatnonzero(np.diff(counts.indptr))
        size = min(BLOCK, 1 + len(held) * BLOCK_ENTRIES // max(counts.nnz, 1))
        return [cls(held[block], counts[held[block]]) for block in blocks(len(held), size)]


ByOutcome = tuple[list[Tallies], list[Tallies]]  # of the events, and of the others


class Shape(NamedTuple):
    """The information, parted into that within the groups and that between them."""

    means: Floats  # of each group's rows of the model matrix
    within: Floats

    def of(self, columns: list[int]) -> "Shape":
        return Shape(self.means[:, columns], self.within[np.ix_(columns, columns)])


@dataclass(frozen=True)
class LargeGroups:
    """As for `Integrated`, the last parameter is the intercept's standard deviation.

    The value and score are exact. The curvature is exact only where `shape` was found, and near enough around there.
    """

    x: Floats  # all the sample's columns
    columns: list[int]
    tallies: ByOutcome
    link: Link
    shape: Shape | None = None
    nodes: int = NODES[1.0]
    tolerance: float = 1e-6
    _modes: list[Floats] = field(default_factory=list, repr=False)  # kept between calls, as the next are near
    _cells: list["_MadeUpCells"] = field(default_factory=list, repr=False)  # and so are the last of these

    def __call__(self, parameters: Floats) -> Point:
        assert self.shape
        groups = _Groups(self, parameters)
        slope, bend, nodes, mean = groups.slope, groups.bend, groups.nodes, groups.mean
        # Louis's identity, for a shift of a whole group and for the standard deviation.
        of_shift, (rise, curve) = slope - mean(slope)[:, None], groups.in_spread()
        shift, cross = mean(bend - of_shift**2), mean((bend - of_shift * slope) * nodes) @ self.shape.means
        within_and_between = self.shape.within + (self.shape.means.T * shift) @ self.shape.means
        curvature = np.block([[within_and_between, cross[:, None]], [cross, curve]])
        return Point(groups.value, np.append(groups.score()[self.columns], rise), curvature)

    def with_nearer_spread(self, parameters: Floats) -> Floats:
        """After a few short steps in the spread alone, which need no further pass over the records."""
        for _ in range(3):
            rise, curve = _Groups(self, parameters).in_spread()
            if curve <= 0 or rise**2 / curve < self.tolerance / 4 or abs(rise / curve) > abs(parameters[-1]):
                break
            parameters = np.append(parameters[:-1], parameters[-1] + rise / curve)
        return parameters

    def shape_at(self, parameters: Floats) -> Shape:
        """Of all the columns of `x`."""
        return _Groups(self, parameters).shape()

    def rough_spread(self, plain: Floats) -> float:
        """The likeliest, were each group's log-likelihood a parabola about the fit without the intercept."""
        groups = _Groups(replace(self, nodes=1, _modes=[]), np.append(plain, 0))
        gains = [
            (variance * groups.slope**2 / (1 + variance * groups.bend) - np.log1p(variance * groups.bend)).sum()
            for variance in SPREADS_TRIED**2
        ]
        return float(SPREADS_TRIED[np.argmax(gains)])

    def at_modes(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """As `Integrated.at_modes`."""
        groups = _Groups(self, parameters)
        information = groups.terms(groups.spread * groups.modes[:, None])[2]
        return groups.modes, groups.curvature, information * groups.shape().means


class _MadeUpCells:
    """Each group's events and others at Chebyshev's points. They follow the coefficients, and serve any near spread."""

    def __init__(self, of: LargeGroups, parameters: Floats) -> None:
        self.coefficients, whole = parameters[:-1], np.zeros(of.x.shape[1])
        whole[of.columns] = self.coefficients
        eta = of.x @ whole
        # Round ends, so that a small step leaves the points where they were.
        self.ends = low, high = np.floor(eta.min() * 8) / 8, np.floor(eta.max() * 8 + 1) / 8
        self.scaled = (eta - (low + high) / 2) * (2 / (high - low))
        points = chebpts1(_points_needed(of.link, low, high, parameters[-1]))
        self.eta = (low + high + points * (high - low)) / 2
        self.to_series = np.linalg.inv(chebvander(points, len(points) - 1))
        self._kept: dict[int, Floats] = {}
        self.counts = [
            total_of(lambda part: part.counts.T @ self.powers(part), each) @ self.to_series for each in of.tallies
        ]

    def serve(self, link: Link, parameters: Floats) -> bool:
        is_fine_enough = _points_needed(link, *self.ends, parameters[-1]) <= len(self.eta)
        return is_fine_enough and np.array_equal(parameters[:-1], self.coefficients)

    def powers(self, part: Tallies) -> Floats:
        if id(part) not in self._kept:
            self._kept[id(part)] = np.ascontiguousarray(chebvander(self.scaled[part.patterns], len(self.eta) - 1))
        return self._kept[id(part)]


class _Groups:
    """Each group's posterior at some parameters."""

    def __init__(self, of: LargeGroups, parameters: Floats) -> None:
        if not (of._cells and of._cells[0].serve(of.link, parameters)):
            of._cells.clear()  # first, as they are large
            of._cells.append(_MadeUpCells(of, parameters))
        self.of, self.spread, self.cells = of, parameters[-1], of._cells[0]
        start = of._modes[0] if of._modes else np.zeros(len(self.cells.counts[0]))
        self.modes, self.curvature = group_modes(lambda shift: self.terms(shift[:, None])[1:], start, self.spread)
        of._modes[:] = [self.modes]
        self.nodes, log_weights = adaptive_nodes(self.modes, self.curvature, of.nodes)
        self.records = self._of_one_record(self.spread * self.nodes)
        value, self.slope, self.bend = self._summed(self.records)
        values, self.posterior = posterior_of(value + log_weights)
        self.value = float(values.sum())

    def terms(self, shifts: Floats) -> list[Floats]:
        """Each group's log-likelihood at its shifts, its slope, and minus its second derivative."""
        return self._summed(self._of_one_record(shifts))

    def mean(self, values: Floats) -> Floats:
        return (self.posterior * values).sum(axis=1)

    def in_spread(self) -> tuple[float, float]:
        """The slope of the log-likelihood, and minus its second derivative."""
        each = self.slope * self.nodes
        usual = self.mean(each)
        return usual.sum(), self.mean(self.bend * self.nodes**2 - (each - usual[:, None]) ** 2).sum()

    def score(self) -> Floats:
        residuals = np.zeros(len(self.cells.scaled))
        for tallies, (_, slope, _) in zip(self.of.tallies, self.records, strict=True):
            # The groups' series differ in little but a shift, so a few mixed in each group's own amounts give them all.
            amounts, sizes, series = np.linalg.svd(np.nan_to_num(self._as_series(slope)), full_matrices=False)
            kept = sizes > NEGLIGIBLE * sizes[0]
            amounts, series = np.ascontiguousarray(amounts[:, kept] * sizes[kept]), series[kept]

            def add(part: Tallies, amounts: Floats = amounts, series: Floats = series) -> None:
                values = np.dot(self.cells.powers(part), series.T)
                residuals[part.patterns] += np.einsum("jm,jm->j", part.counts @ amounts, values)

            side_by_side(add, tallies)
        return np.dot(residuals, self.of.x)

    def shape(self) -> Shape:
        def sums(part: Tallies, series: Floats) -> tuple[Floats, Floats]:
            counts, x = part.counts, self.of.x.T.take(part.patterns, axis=1).T
            powers = np.repeat(self.cells.powers(part), np.diff(counts.indptr), axis=0)
            bend = counts.data * np.einsum("em,em->e", series[counts.indices], powers)
            information = csr_array((bend, counts.indices, counts.indptr), counts.shape)
            return information.T @ x, gram(x, information.sum(axis=1))

        found = [
            total_of(partial(sums, series=self._as_series(bend)), tallies)
            for tallies, (_, _, bend) in zip(self.of.tallies, self.records, strict=True)
        ]
        totals, whole = found[0][0] + found[1][0], found[0][1] + found[1][1]
        means = totals / totals[:, :1].clip(min=1e-300)  # the first column is the intercept's
        return Shape(means, whole - totals.T @ means)

    def _of_one_record(self, shifts: Floats) -> list[tuple[Floats, Floats, Floats]]:
        """An event's terms and a non-event's, by group, shift and point."""
        return self.of.link.tails(shifts[:, :, None] + self.cells.eta).of_each_outcome()

    def _summed(self, records: list[tuple[Floats, Floats, Floats]]) -> list[Floats]:
        return [
            np.einsum("gkm,gm->gk", of_event, self.cells.counts[0])
            + np.einsum("gkm,gm->gk", of_other, self.cells.counts[1])
            for of_event, of_other in zip(*records, strict=True)
        ]

    def _as_series(self, values: Floats) -> Floats:
        """For each group, the Chebyshev series in the linear predictor of their posterior mean."""
        return np.einsum("gk,gkm->gm", self.posterior, values) @ self.cells.to_series.T


def _points_needed(link: Link, low: float, high: float, spread: float) -> int:
    """Where the series of both outcomes' log-likelihoods have died away, for groups that are high and low."""
    points = chebpts1(MOST_POINTS)
    tails = link.tails((low + high + points * (high - low))[:, None] / 2 + spread * np.array([-2, 0, 2]))
    series = np.abs(chebvander(points, MOST_POINTS - 1).T @ np.hstack([tails.log_p, tails.log_q])) * 2 / MOST_POINTS
    return int(np.flatnonzero(series.max(axis=1) > NEGLIGIBLE).max(initial=2)) + 1
