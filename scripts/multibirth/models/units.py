"""Variances and resamples under a survey or cluster design."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from multibirth.arrays import Flags, Floats, Integers, group_rows, sum_by


@dataclass(frozen=True)
class SamplingUnits:
    """Units drawn independently within strata. A unit is a PSU, a cluster, a matched set or one delivery."""

    unit: Integers  # of each analysed cell
    draws: Floats  # the like units that each entry of `stratum` stands for: 1, or a cell's deliveries
    stratum: Integers  # of each unit, those with no analysed record included
    repeats: Floats  # how often each analysed cell's record occurs in its unit
    together: Floats | float = 1.0  # how many of its records are one delivery's

    @classmethod
    def of_clusters(cls, unit: Integers, stratum: Integers, records: Integers, analysed: Flags) -> Self:
        unit, first = group_rows([stratum, unit])
        return cls(unit[analysed], np.ones(len(first)), stratum[first], records[analysed])

    @classmethod
    def of_records(cls, together: Floats, stratum: Integers, records: Integers, analysed: Flags) -> Self:
        """Twins whose rows cannot be paired still come `together`, and are taken to be alike."""
        return cls(np.flatnonzero(analysed), records / together, stratum, together[analysed], together[analysed])

    def among(self, cells: Integers) -> Self:
        """For a figure to which the other cells add nothing. Their units stay in the design."""
        together = np.broadcast_to(self.together, len(self.unit))[cells]
        return replace(self, unit=self.unit[cells], repeats=self.repeats[cells], together=together)

    @property
    def units_by_stratum(self) -> Floats:
        return np.bincount(self.stratum, self.draws).astype(float)

    @property
    def df(self) -> int:
        """Units less strata, among those with an analysed record."""
        present = np.flatnonzero(np.bincount(self.unit))
        return round(self.draws[present].sum() - np.count_nonzero(np.bincount(self.stratum[present])))

    def totals(self, influence: Floats) -> Floats:
        """Of each unit, given one record's contribution in each cell."""
        return sum_by(self.unit, influence * self.repeats[:, None], len(self.draws))

    def variance(self, influence: Floats) -> Floats:
        """The covariance of a total that is zero in this sample."""
        return self.variance_of(self.totals(influence))

    def variance_of(self, totals: Floats) -> Floats:
        units = self.units_by_stratum
        # A lonely PSU is centred at the grand mean, which is zero.
        means = sum_by(self.stratum, totals * self.draws[:, None]) * ((units > 1) / units.clip(min=1))[:, None]
        centred = totals - means[self.stratum]
        inflation = units.clip(min=1) / (units - 1).clip(min=1)
        return (centred.T * (self.draws * inflation[self.stratum])) @ centred

    def strata_in_order(self, content: Integers) -> list[Integers]:
        """The units of each stratum, ordered by a hash of their cells. Those that tie are alike."""
        held, by_stratum = np.ceil(self.draws).astype(np.uint64), np.zeros(self.stratum.max() + 1, np.uint64)
        np.add.at(held, self.unit, content)
        np.add.at(by_stratum, self.stratum, held)
        order = np.lexsort((held, self.stratum, by_stratum[self.stratum]))
        return np.split(order, np.flatnonzero(np.diff(self.stratum[order])) + 1)

    def resample(self, random: np.random.Generator, strata: list[Integers], rescaled: bool) -> Floats:
        """How many times over each analysed cell counts in one bootstrap sample.

        `rescaled` is Rao and Wu's scheme for surveys, which draws one unit fewer in each stratum.
        """
        times = np.ones(len(self.draws))
        for members in strata:
            draws = self.draws[members]
            if (units := draws.sum()) > 1.5:
                drawn = round(units) - rescaled
                times[members] = random.multinomial(drawn, draws / units) / draws.clip(min=1e-300) * units / drawn
        return times[self.unit]
