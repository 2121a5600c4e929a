"""Variances and resamples under a survey or cluster design."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csc_array, csr_array

from multibirth.arrays import Flags, Floats, Integers, by_blocks, compact, gram, sum_by
from multibirth.numbering import Numbering, first_of_each, renumbered
from multibirth.parallel import BLOCK, blocks, summed

Totals = Callable[[slice], Floats]  # a row for each of some units


@dataclass(frozen=True)
class SamplingUnits:
    """Units drawn independently within strata. A unit is a PSU, a cluster, a matched set or one delivery."""

    members: csr_array  # the records that each unit (a row) has in each analysed cell. A row may be empty
    draws: Floats  # the like units that each row stands for
    stratum: Integers  # of each row
    together: Floats | float = 1.0  # how many of a cell's records are one delivery's

    @classmethod
    def of_clusters(cls, members: csr_array, stratum: Integers, analysed: Flags, keep_empty: bool) -> Self:
        """`stratum` is that of each cell."""
        stratum = stratum[members.indices[members.indptr[:-1]]]
        if not analysed.all():
            members = members[:, analysed]
            if not keep_empty:
                is_kept = np.diff(members.indptr) > 0
                members, stratum = members[is_kept], stratum[is_kept]
        return cls(members, np.broadcast_to(1.0, len(stratum)), stratum)

    @classmethod
    def of_records(cls, together: Floats, stratum: Integers, records: Integers, analysed: Flags) -> Self:
        """Twins whose rows cannot be paired still come `together`, and are taken to be alike."""
        ends, own = np.append(0, np.cumsum(analysed)).astype(np.int32), together[analysed]
        members = csr_array((own, np.arange(len(own), dtype=np.int32), ends), (len(analysed), len(own)))
        return cls(members, records / together, stratum, own)

    def among(self, cells: Integers | slice) -> Self:
        """For a figure to which the other cells add nothing. Their units stay in the design. A slice is of them all."""
        if isinstance(cells, slice):
            return self
        if len(self.draws) <= BLOCK:
            return replace(self, members=self.members[:, cells], together=self._together_in(cells))
        # The units that have none of these cells are alike, so each stratum needs one row for them.
        held, strata = self.by_cell[:, cells], len(self.units_by_stratum)
        rows, place = renumbered(held.indices)
        members = csc_array((held.data, place, held.indptr), (len(rows) + strata, len(cells))).tocsr()
        draws, stratum = self.draws[rows], self.stratum[rows]
        rest = self.units_by_stratum - np.bincount(stratum, draws, strata)
        return type(self)(members, np.append(draws, rest), np.append(stratum, range(strata)), self._together_in(cells))

    @cached_property
    def by_cell(self) -> csc_array:
        return self.members.tocsc()

    def merged(self, cell: Integers, first: Integers) -> Self:
        """Once each cell has joined one of fewer, many units are alike, and one row stands for them all."""
        hashes = np.random.default_rng(0).integers(1 << 64, size=len(first) + len(self.units_by_stratum), dtype="u8")
        cell = compact(cell)

        def hash_of(units: slice) -> Integers:
            """Of what each unit holds, in any order."""
            held = self._rows(units, np.uint64)
            content = (
                csr_array((held.data, cell.take(held.indices), held.indptr), (held.shape[0], len(hashes))) @ hashes
            )
            return content + hashes[len(first) :][self.stratum[units]] if self.is_stratified else content

        numbering = Numbering()
        kind = np.concatenate([numbering(hash_of(units)) for units in blocks(len(self.draws), 2 * BLOCK)])
        examples = first_of_each(kind)
        members, is_whole = self.members[examples], self.members.dtype.kind == "i"
        # Wide enough for the sum of any unit's records.
        wide = compact(members.data.sum(keepdims=True, dtype=np.int64)).dtype if is_whole else float
        entries = (members.data.astype(wide), cell.astype(np.int32)[members.indices], members.indptr)
        members = csr_array(entries, (len(examples), len(first)))
        members.sum_duplicates()
        draws = np.zeros(len(examples))
        np.add.at(draws, kind, self.draws)
        if is_whole:
            members.data = compact(members.data)
        return type(self)(members, draws, self.stratum[examples], self._together_in(first))

    def sums(self, of_record: NDArray) -> NDArray:
        """Over each unit's records, given what one record of each cell has. In blocks, as SciPy widens the counts."""
        return by_blocks(lambda units: self._rows(units, of_record.dtype) @ of_record, len(self.draws))

    def _rows(self, units: slice, kind: DTypeLike = float) -> csr_array:
        members = self.members
        if len(self.draws) <= BLOCK and members.dtype == kind:
            return members
        ends = members.indptr[units.start : units.stop + 1]
        records, cell = (each[ends[0] : ends[-1]] for each in (members.data, members.indices))
        return csr_array((records.astype(kind), cell, ends - ends[0]), (len(ends) - 1, members.shape[1]))

    def _together_in(self, cells: Integers) -> Floats:
        return np.broadcast_to(self.together, self.members.shape[1])[cells]

    @cached_property
    def units_by_stratum(self) -> Floats:
        return np.bincount(self.stratum, self.draws).astype(float) if self.stratum.any() else self.draws.sum()[None]

    @cached_property
    def is_stratified(self) -> bool:
        return bool(np.count_nonzero(self.units_by_stratum) > 1)

    @cached_property
    def df(self) -> int:
        """Units less strata, among those with an analysed record."""
        present = np.diff(self.members.indptr) > 0
        return round(self.draws[present].sum() - np.count_nonzero(np.bincount(self.stratum[present])))

    def totals(self, of_record: Floats) -> Totals:
        """Given a row for one record of each cell."""
        return lambda units: self._rows(units) @ of_record

    def variance(self, influence: Floats) -> Floats:
        """The covariance of a total that is zero in this sample, given one record's contribution in each cell."""
        return self.variance_of(self.totals(influence))

    def variance_of(self, totals: Totals, inflated: bool = True) -> Floats:
        units, rows = self.units_by_stratum, len(self.draws)
        inflation = units.clip(min=1) / (units - 1).clip(min=1) if inflated else np.ones(len(units))

        def sums(block: slice) -> Floats:
            return sum_by(self.stratum[block], totals(block) * self.draws[block, None], len(units))

        # The grand mean is zero, and a lonely PSU is centred at it.
        means = summed(sums, rows) * ((units > 1) / units.clip(min=1))[:, None] if self.is_stratified else None

        def squares(block: slice) -> Floats:
            stratum = self.stratum[block]
            centred = totals(block) if means is None else totals(block) - means[stratum]
            weights = self.draws[block] * inflation.take(stratum)
            return weights[0] * np.dot(centred.T, centred) if weights.min() == weights.max() else gram(centred, weights)

        return summed(squares, rows)

    def strata_in_order(self, content: Integers) -> list[Integers]:
        """The units of each stratum, ordered by a hash of their cells. Those that tie are alike."""
        held = np.ceil(self.draws).astype(np.uint64) + self.sums(content)
        by_stratum = np.zeros(len(self.units_by_stratum), np.uint64)
        np.add.at(by_stratum, self.stratum, held)
        order = np.lexsort((held, self.stratum, by_stratum[self.stratum]))
        return np.split(order, np.flatnonzero(np.diff(self.stratum[order])) + 1)

    def resample(self, random: np.random.Generator, strata: list[Integers], rescaled: bool) -> Floats:
        """How many units of each row one bootstrap sample holds.

        `rescaled` is Rao and Wu's scheme for surveys, which draws one unit fewer in each stratum.
        """
        held = self.draws.copy()
        for rows in strata:
            draws = self.draws[rows]
            if (units := draws.sum()) > 1.5:
                drawn = round(units) - rescaled
                held[rows] = random.multinomial(drawn, draws / units) * units / drawn
        return held
