"""What each estimator maximises, given the events and non-events of each pattern."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from multibirth.arrays import Floats, gram
from multibirth.models.links import IDENTITY, LOG, Link
from multibirth.models.solver import Point
from multibirth.parallel import BLOCK, summed

EXACT_CURVATURE_UP_TO = 10_000_000  # patterns times the cube of the coefficients


@dataclass(frozen=True)
class Binomial:
    """The log-likelihood of the ungrouped records."""

    x: Floats
    events: Floats
    others: Floats
    link: Link
    tolerance: ClassVar[float] = 1e-11

    def __call__(self, coefficients: Floats) -> Point:
        def of_block(block: slice) -> Point:
            x = self.x[block]
            value, slope, bend = self.link.tails(x @ coefficients).of_counts(self.events[block], self.others[block])
            return Point(float(value.sum()), np.dot(slope, x), gram(x, bend))

        return Point(*summed(of_block, len(self.x)))

    def thinned(self, step: int) -> "Binomial":
        """Every pattern with an event, and one in `step` of the others, which stands for those left out."""
        weight = np.where(self.events > 0, 1, step * (np.arange(len(self.x)) % step == 0))
        kept = np.flatnonzero(weight)
        return Binomial(np.asfortranarray(self.x[kept]), self.events[kept], self.others[kept] * weight[kept], self.link)

    def information(self, coefficients: Floats) -> Floats:
        """The expected one, as in R: the observed one differs for every link but the logit."""

        def of_block(block: slice) -> Floats:
            x, total = self.x[block], self.events[block] + self.others[block]
            return gram(x, total * self.link.tails(x @ coefficients).information)

        return summed(of_block, len(self.x))


@dataclass(frozen=True)
class Poisson:
    """Minus half the Poisson deviance of the 0/1 records."""

    x: Floats
    events: Floats
    total: Floats
    tolerance: ClassVar[float] = 1e-11

    def __call__(self, coefficients: Floats) -> Point:
        eta = self.x @ coefficients
        expected = self.total * LOG.probability(eta)
        value = self.events @ (eta + 1) - expected.sum()
        return Point(float(value), (self.events - expected) @ self.x, gram(self.x, expected))

    def information(self, coefficients: Floats) -> Floats:
        return self(coefficients).curvature


@dataclass(frozen=True)
class Jeffreys:
    """Firth's penalised log-likelihood: half the log determinant of the expected information is added."""

    plain: Binomial
    # Under a rough curvature, steps shrink by a constant factor, so the last must itself be tiny.
    tolerance: ClassVar[float] = 1e-17

    def __call__(self, coefficients: Floats) -> Point:
        plain, point = self.plain, self.plain(coefficients)
        sizes, axes = np.linalg.eigh(plain.information(coefficients))
        if sizes[0] <= 1e-15 * sizes[-1] or sizes[0] < 1e-200:
            return point._replace(value=-np.inf)
        # Among many records the penalty hardly curves the likelihood, and a rough curvature serves.
        is_rough = plain.x.size * plain.x.shape[1] ** 2 > EXACT_CURVATURE_UP_TO or len(plain.x) > BLOCK

        def of_block(block: slice) -> tuple[Floats, Floats]:
            x = plain.x[block]
            tails, sphered = plain.link.tails(x @ coefficients), (axes / np.sqrt(sizes)).T @ x.T
            weight, slope = (plain.events[block] + plain.others[block]) * tails.information, tails.log_information_slope
            leverage = weight * np.einsum("ij,ij->j", sphered, sphered)
            score = np.dot(leverage * slope, x) / 2
            if is_rough:
                return score, gram(x, leverage * tails.information)
            above, below = (plain.link.tails(x @ coefficients + h).log_information_slope for h in (1e-4, -1e-4))
            changes = np.array([((sphered * (weight * slope * column)) @ sphered.T).ravel() for column in x.T])
            return score, (changes @ changes.T - (x.T * (leverage * (slope**2 + (above - below) / 2e-4))) @ x) / 2

        score, curvature = summed(of_block, len(plain.x))
        return Point(point.value + np.log(sizes).sum() / 2, point.score + score, point.curvature + curvature)

    def information(self, coefficients: Floats) -> Floats:
        return self.plain.information(coefficients)


@dataclass(frozen=True)
class Squares:
    """Minus half a weighted sum of squares."""

    x: Floats
    response: Floats
    weight: Floats
    within: float = 0.0
    tolerance: ClassVar[float] = 1e-11

    @classmethod
    def of_records(cls, x: Floats, events: Floats, others: Floats) -> Self:
        """The linear probability model: least squares on the 0/1 records."""
        total = events + others
        share = np.divide(events, total, out=np.zeros_like(total), where=total > 0)
        return cls(x, share, total, within=float(others @ share))

    @classmethod
    def of_groups(cls, groups: Binomial) -> Self:
        """Berkson's minimum chi-square. A group of n with no events, or only events, is moved in by 1/(2n)."""
        total = groups.events + groups.others
        share = np.select(
            [groups.events == 0, groups.others == 0], [0.5 / total, 1 - 0.5 / total], groups.events / total
        )
        eta = groups.link.predictor(share)
        return cls(groups.x, eta, total * groups.link.tails(eta).information)

    def __call__(self, coefficients: Floats) -> Point:
        residual = self.response - self.x @ coefficients
        value = -0.5 * (self.weight @ residual**2 + self.within)
        return Point(float(value), (self.weight * residual) @ self.x, self.information(coefficients))

    def information(self, coefficients: Floats) -> Floats:
        return gram(self.x, self.weight)


def likelihood_of(x: Floats, events: Floats, others: Floats, link: Link) -> Binomial | Poisson | Squares:
    if link is IDENTITY:
        return Squares.of_records(x, events, others)
    return Poisson(x, events, events + others) if link is LOG else Binomial(x, events, others, link)
