"""Read the columns of a batch of rows, and note each cell that is at fault with the rows that hold it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from multibirth.arrays import Flags, Floats, Integers
from multibirth.records.identifiers import read_identifiers
from multibirth.records.personal_text import without_personal_text
from multibirth.records.problems import ROWS_SHOWN, Fault, Problems
from multibirth.records.reading import Reading, leniently
from multibirth.records.table import Batch, Column

Read = Callable[[Column], Reading]


@dataclass(frozen=True)
class BatchReader:
    batch: Batch
    repeats: Integers  # the like rows that each stands for
    rows_like: Callable[[Integers], Integers]  # their numbers
    place: str
    positions: dict[str, int]  # by the study's name for each column
    heading: Callable[[str], str]
    problems: Problems | None  # None for rows that are read, but never refused

    def column(self, name: str) -> Column:
        return self.batch.column(self.positions[name])

    def values(self, column: str, read: Read, among: Flags) -> Floats:
        """In the rows `among`, and NaN in the others."""
        position = self.positions[column]
        return self.spread(self._only(position, among).column(position), self.heading(column), read, among)

    def identifiers(self, column: str, key: str, role: str, among: Flags) -> Floats:
        position = self.positions[column]
        cells = self._only(position, among).identifiers(position)
        return self.spread(cells, self.heading(column), lambda each: read_identifiers(each, key, role), among)

    def spread(self, cells: Column, heading: str, read: Read, among: Flags) -> Floats:
        """As `values`, for the cells of the rows `among`."""
        reading = (leniently(read) if self.problems is None else read)(cells)
        codes_at_fault: dict[Fault, list[int]] = {}
        if reading.faults:
            rows, kinds = np.bincount(cells.codes, self.repeats[among], len(cells.words)), len(reading.faults)
            for code, fault in reading.faults.items():
                shown = without_personal_text(fault, cells.words[code].as_py(), rows[code], kinds)
                codes_at_fault.setdefault(shown, []).append(code)
        for fault, codes in codes_at_fault.items():
            self._report(heading, np.flatnonzero(among)[np.isin(cells.codes, codes)], fault)
        if among.all():
            return reading.values.take(cells.codes)
        values = np.full(len(among), np.nan)
        values[among] = reading.values.take(cells.codes)
        return values

    def refuse(self, column: str, at_fault: Flags, reason: str, remedy: str = "Correct the row.") -> None:
        if at_fault.any():
            self._report(self.heading(column), np.flatnonzero(at_fault), Fault(reason, remedy))

    def _only(self, position: int, among: Flags) -> Batch:
        return self.batch if among.all() else self.batch.take(np.flatnonzero(among), [position])

    def _report(self, heading: str, indices: Integers, fault: Fault) -> None:
        if self.problems is not None:
            rows = self.rows_like(indices[:ROWS_SHOWN])[:ROWS_SHOWN]
            self.problems.add(self.place, heading, fault, rows, int(self.repeats[indices].sum()))
