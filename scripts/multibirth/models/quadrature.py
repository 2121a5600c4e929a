"""A binomial likelihood with one normal random intercept, integrated out by adaptive Gauss-Hermite quadrature."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from multibirth.arrays import Floats, Integers, gram, sum_by
from multibirth.models.links import Link
from multibirth.models.solver import Point
from multibirth.numbering import combine, group_rows
from multibirth.parallel import total_of

# Nodes for a standard deviation up to each of these. More change no estimate by 1e-5 of itself.
NODES = {1.0: 11, 1.8: 21, np.inf: 41}
BLOCK = 4096  # cells at a time, so that their nodes stay in the cache


@dataclass(frozen=True)
class Integrated:
    """The last parameter is the intercept's standard deviation, by which a standard normal is multiplied.

    So the likelihood is smooth through 0, where the groups do not differ. Cells are in the order of their groups.
    """

    x: Floats
    events: Floats
    others: Floats
    group: Integers
    copies: Floats  # the alike groups that each stands for
    link: Link
    nodes: int
    _modes: Floats = field(repr=False)  # kept between calls, as the next are near
    tolerance: float = 1e-6  # the nodes move with the parameters, so the score is not exact

    @classmethod
    def of(
        cls, x: Floats, row: Integers, events: Floats, others: Floats, group: Integers, link: Link, merge: bool = True
    ) -> Self:
        """Each cell has a `row` of `x`. With `merge`, groups that are alike are taken once."""
        cell, first = group_rows([group, row])
        row, group, events, others = row[first], group[first], np.bincount(cell, events), np.bincount(cell, others)
        content = np.arange(group.max() + 1, dtype=np.uint64)
        if merge:
            content[:] = 0
            np.add.at(content, group, combine([row, events, others]).view(np.uint64))
        kind, example = group_rows([content])
        kept = np.flatnonzero(example[kind[group]] == group)
        kept = kept[np.argsort(kind[group[kept]], kind="stable")]
        copies = np.bincount(kind).astype(float)
        return cls(
            x[row[kept]], events[kept], others[kept], kind[group[kept]], copies, link, NODES[1.0], np.zeros(len(copies))
        )

    def __call__(self, parameters: Floats) -> Point:
        eta, spread = self.x @ parameters[:-1], parameters[-1]
        modes, curvature = self.modes(eta, spread)
        nodes, log_weights = adaptive_nodes(modes, curvature, self.nodes)
        starts = np.flatnonzero(np.diff(self.group, prepend=-1))
        cuts = np.unique(np.append(starts[np.searchsorted(starts, np.arange(0, starts[-1] + 1, BLOCK))], len(eta)))
        return Point(*total_of(lambda ends: self._block(slice(*ends), eta, spread, nodes, log_weights), pairwise(cuts)))

    def modes(self, eta: Floats, spread: float) -> tuple[Floats, Floats]:
        def terms(shifts: Floats) -> list[Floats]:
            _, slope, bend = self.terms(slice(None), (eta + shifts[self.group])[:, None])
            return [np.bincount(self.group, each[:, 0]) for each in (slope, bend)]

        self._modes[:], curvature = group_modes(terms, self._modes, spread)
        return self._modes, curvature

    def at_modes(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """Each group's mode, the curvature there, and the sum of its rows of `x` times their information."""
        eta, spread = self.x @ parameters[:-1], parameters[-1]
        modes, curvature = self.modes(eta, spread)
        bend = self.terms(slice(None), (eta + spread * modes[self.group])[:, None])[2]
        return modes, curvature, sum_by(self.group, self.x * bend)

    def terms(self, cells: slice, eta: Floats) -> list[Floats]:
        """The log-likelihood of each cell at each node, its slope, and minus its second derivative."""
        return self.link.tails(eta).of_counts(self.events[cells, None], self.others[cells, None])

    def _block(self, cells: slice, eta: Floats, spread: float, nodes: Floats, log_weights: Floats) -> Point:
        x, groups = self.x[cells], slice(self.group[cells.start], self.group[cells.stop - 1] + 1)
        own, nodes, copies = self.group[cells] - groups.start, nodes[groups], self.copies[groups]
        at_cells = nodes[own]
        value, slope, bend = self.terms(cells, eta[cells, None] + spread * at_cells)

        places, ends = np.arange(len(own)), np.append(0, np.cumsum(np.bincount(own)))

        def by_group(weights: Floats, values: Floats) -> Floats:
            return csr_array((weights, places, ends), (len(nodes), len(own))) @ values

        ones = np.ones(len(own))
        values, posterior = posterior_of(by_group(ones, value) + log_weights[groups])
        weight, of_shift = posterior * copies[:, None], by_group(ones, slope)
        # Each parameter's score, by group and node, less its mean over the nodes.
        usual = np.einsum("ck,ck->c", slope, posterior[own])
        slope -= usual[:, None]
        deviations = np.empty((x.shape[1] + 1, *nodes.shape))
        for deviation, column in zip(deviations, x.T, strict=False):
            deviation[:] = by_group(column, slope)
        of_spread = np.einsum("gk,gk->g", of_shift * nodes, posterior)
        deviations[-1] = of_shift * nodes - of_spread[:, None]
        # Louis's identity: the expected curvature given the intercepts, less the variance of the score.
        bend *= weight[own]
        cross = np.dot(np.einsum("ck,ck->c", bend, at_cells), x)
        expected = np.block([[(x.T * bend.sum(axis=1)) @ x, cross[:, None]], [cross, (bend * at_cells**2).sum()]])
        variance = gram(deviations.reshape(len(expected), -1).T, weight.ravel())
        score = np.append(np.dot(usual * copies[own], x), copies @ of_spread)
        return Point(float(copies @ values), score, expected - variance)


def group_modes(terms: Callable[[Floats], list[Floats]], modes: Floats, spread: float) -> tuple[Floats, Floats]:
    """Each group's likeliest standard normal, and the curvature there. `terms` gives its slope and bend at a shift."""
    for _ in range(100):
        slope, bend = (each.ravel() for each in terms(spread * modes))
        curvature = 1 + spread**2 * bend
        step = (spread * slope - modes) / curvature
        modes = modes + step / np.maximum(1, np.abs(step * spread))  # no group moves by more than 1 on the link's scale
        if (np.abs(step) * curvature**0.5).max() < 1e-3:
            break
    return modes, curvature


def adaptive_nodes(modes: Floats, curvature: Floats, count: int) -> tuple[Floats, Floats]:
    """A row of nodes for each group, and the logs of their weights."""
    (points, weights), scale = np.polynomial.hermite_e.hermegauss(count), curvature**-0.5
    nodes = modes[:, None] + scale[:, None] * points
    return nodes, np.log(weights / weights.sum()) + (points**2 - nodes**2) / 2 + np.log(scale)[:, None]


def posterior_of(joint: Floats) -> tuple[Floats, Floats]:
    """Each group's log-likelihood, and the share of it at each node, from the logs of those parts."""
    highest = joint.max(axis=1)
    parts = np.exp(joint - highest[:, None])
    totals = parts.sum(axis=1)
    return highest + np.log(totals), parts / totals[:, None]
