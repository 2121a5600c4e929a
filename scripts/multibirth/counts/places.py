"""Point from a cell back to the file, sheet and row of its first record."""

from dataclasses import dataclass, field

import numpy as np

from multibirth.arrays import Integers
from multibirth.counts.part import TableRead
from multibirth.counts.table import TABLE_STEP
from multibirth.records.problems import ROWS_SHOWN, Fault, Problems


@dataclass
class Places:
    tables: list[TableRead]
    problems: Problems = field(default_factory=Problems)

    def name(self, place: int, beside: int) -> str:
        """The row, with its file and sheet unless they are those of the place `beside` it."""
        table, row = divmod(int(place), TABLE_STEP)
        return f"row {row}" if table == beside // TABLE_STEP else f"{self.tables[table].place}, row {row}"

    def refuse(self, places: Integers, column: str, fault: Fault) -> None:
        numbers, rows = np.divmod(places, TABLE_STEP)
        for number in np.unique(numbers):
            table, own = self.tables[number], rows[numbers == number]
            self.problems.add(table.place, table.headings.get(column, column), fault, own[:ROWS_SHOWN], len(own))
