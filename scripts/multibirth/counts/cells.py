"""Cells while the records are read and merged.

An identifier would give every record a cell of its own. So identifiers stand apart, in a narrow table of members.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, Integers, compact
from multibirth.counts.table import DAY, MOTHER, PLACE, RECORDS, ROW, UNIT, WHEN, WOMAN
from multibirth.numbering import Numbering, combine, first_of_each, group_rows
from multibirth.parallel import side_by_side

CELL = ".cell"  # int: a member's place among the cells
IDENTIFIERS = (UNIT, MOTHER, DAY, WOMAN, WHEN)
POSITIONS = (ROW, PLACE)


@dataclass(frozen=True)
class Cells:
    values: pd.DataFrame = field(default_factory=pd.DataFrame)  # with all of a cell's records, and its first's position
    members: pd.DataFrame = field(default_factory=pd.DataFrame)  # no columns where there is no identifier

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """A cell for each row."""
        identifiers = [name for name in IDENTIFIERS if name in rows]
        if not identifiers:
            return cls(rows)
        members = {name: rows[name].to_numpy(copy=True) for name in identifiers}
        # Only the members of a delivery or a history are ever made rows again, and so need their own positions.
        for name in (RECORDS, *POSITIONS) if MOTHER in rows or WOMAN in rows else (RECORDS,):
            if name in rows:
                members[name] = compact(rows[name].to_numpy())
        members[CELL] = np.arange(len(rows), dtype=np.int32)
        return cls(rows.drop(columns=identifiers), pd.DataFrame(members, copy=False))

    def __len__(self) -> int:
        return len(self.values)

    def of_members(self, column: Floats | pd.Series) -> Floats:
        """A value of each cell, for each member."""
        return np.asarray(column).take(self.members[CELL].to_numpy())

    def members_in(self, place: Integers) -> pd.DataFrame:
        """The members, once each cell has moved to its `place`."""
        if CELL not in self.members:
            return self.members
        return self.members.assign(**{CELL: self.of_members(place.astype(np.int32, copy=False))})

    def as_rows(self, chosen: Flags | slice = slice(None)) -> pd.DataFrame:
        """These members, each with its cell's values."""
        members = self.members[chosen].reset_index(drop=True)
        rows = self.values.take(members.pop(CELL).to_numpy()).reset_index(drop=True)
        return rows.assign(**members.astype(dict.fromkeys((RECORDS, *POSITIONS), np.int64)))

    def where(self, chosen: Flags) -> "Cells":
        """These cells and their members."""
        if chosen.all():
            return self
        members = self.members_in(np.cumsum(chosen) - 1)
        if CELL in members:
            members = members[self.of_members(chosen)]
        return Cells(self.values[chosen].reset_index(drop=True), members)

    def with_members(self, chosen: Flags, forgotten: list[str]) -> "Cells":
        """The cells as these members alone would make them, less the identifiers that have served their purpose."""
        cell, size = self.members[CELL].to_numpy(), len(self)
        own = {RECORDS: np.bincount(cell, self.members[RECORDS].to_numpy() * chosen, size).astype(np.int64)}
        first = np.full(size, len(cell) - 1)
        np.minimum.at(first, cell[chosen], np.flatnonzero(chosen))
        own |= {name: self.members[name].to_numpy()[first].astype(np.int64) for name in POSITIONS}
        left = self.members.drop(columns=forgotten)
        members = left[chosen] if set(IDENTIFIERS) & set(left) else pd.DataFrame()
        if WOMAN not in members:
            members = members.drop(columns=list(POSITIONS), errors="ignore")
        return Cells(self.values.assign(**own), members).where(own[RECORDS] > 0)

    def followed_by(self, other: "Cells") -> "Cells":
        if not len(self):
            return other
        members = [self.members, other.members_in(len(self) + np.arange(len(other)))] if CELL in other.members else []
        return Cells(_stacked([self.values, other.values]), _stacked(members))

    def compared(self, but: Collection[str] = ()) -> list[Floats]:
        """The columns in which like cells agree."""
        columns = (column for name, column in self.values.items() if name not in (RECORDS, *POSITIONS, *but))
        return [(column.cat.codes if column.dtype == "category" else column).to_numpy() for column in columns]

    def merged(self) -> "Cells":
        """One cell for all that hold the same values."""
        cell, first = group_rows(self.compared())
        if len(first) == len(self):
            return self
        records = np.zeros(len(first), np.int64)
        np.add.at(records, cell, self.values[RECORDS].to_numpy())
        return Cells(self.values.take(first).reset_index(drop=True).assign(**{RECORDS: records}), self.members_in(cell))

    def in_order(self) -> "Cells":
        """By their first records."""
        order = np.argsort(self.values[ROW].to_numpy(), kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return Cells(self.values.take(order).reset_index(drop=True), self.members_in(place))

    def moved(self, rows: int, places: int) -> "Cells":
        """As they stand after the files before theirs."""

        def move(table: pd.DataFrame) -> pd.DataFrame:
            steps = {name: step for name, step in zip(POSITIONS, (rows, places), strict=True) if step and name in table}
            return table.assign(**{name: table[name].astype(np.int64) + step for name, step in steps.items()})

        return Cells(move(self.values), move(self.members))


class Gatherer:
    """As `Cells.merged`, for cells that arrive in pieces."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._records: Integers = np.empty(0, np.int64)
        self._values: list[pd.DataFrame] = []
        self._members: list[pd.DataFrame] = []

    def __len__(self) -> int:
        return len(self._numbering)

    def add(self, cells: Cells, hashed: Collection[str] = (), hashes: Floats | None = None) -> None:
        """A caller that has `hashes` of some columns passes them, and the names of those."""
        if not len(cells):
            return
        known, held = len(self), cells.compared(but=hashed)
        cell = self._numbering(combine(held if hashes is None else [hashes, *held]))
        if len(self) > len(self._records):
            self._records = np.pad(self._records, (0, len(self)))
        np.add.at(self._records, cell, cells.values[RECORDS].to_numpy())
        new = np.flatnonzero(cell >= known)
        self._values.append(
            cells.values if len(self) - known == len(cells) else cells.values.take(new[first_of_each(cell[new])])
        )
        if CELL in cells.members:
            self._members.append(cells.members_in(cell))

    def cells(self) -> Cells:
        if not self._values:
            return Cells()
        self._values, self._members = [_stacked(self._values)], [_stacked(self._members)]
        return Cells(self._values[0].assign(**{RECORDS: self._records[: len(self)].copy()}), self._members[0])


def gathered(pieces: Iterator[Cells]) -> Cells:
    """A lone piece is left as it is."""
    waiting = list(islice(pieces, 2))
    if len(waiting) == 1:
        return waiting[0]
    gatherer = Gatherer()
    while waiting:
        gatherer.add(waiting.pop(0))
    for cells in pieces:
        gatherer.add(cells)
    return gatherer.cells()


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A column at a time, so that the tables are never held twice."""
    if len(tables) < 2:
        return tables[0].reset_index(drop=True) if tables else pd.DataFrame()
    pieces = {name: [table[name].to_numpy() for table in tables] for name in tables[0]}
    tables.clear()
    names = list(pieces)
    columns = side_by_side(lambda name: np.concatenate(pieces.pop(name)), names)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)
