"""What joins the babies of one delivery: a hash of the mother, and a day that no longer tells the date."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from multibirth.arrays import Flags, Floats
from multibirth.counts.table import DAY, MOTHER
from multibirth.numbering import combine
from multibirth.records.batch_reader import BatchReader
from multibirth.records.dates import DateReader, holds_dates
from multibirth.records.identifiers import read_identifiers
from multibirth.records.table import Column


@dataclass
class DeliveryKey:
    columns: list[str]
    key: str
    dates: DateReader
    dated: list[str] | None = None  # the columns that hold dates, as the first rows show

    def of(self, rows: BatchReader, needed: Flags) -> dict[str, Floats]:
        if self.dated is None:
            self.dated = [column for column in self.columns if holds_dates(rows.column(column), rows.heading(column))]
        parts = {column: self._part(rows, column, needed) for column in self.columns}
        if not needed.all():
            # A filtered-out baby still shows its delivery's size, so its key is read too, though never refused.
            for column, part in parts.items():
                part[~needed] = self._part(replace(rows, problems=None), column, ~needed)[~needed]
        incomplete = np.any([np.isnan(part) for part in parts.values()], axis=0)
        # Of a mother's date of birth and a date of delivery, the later is the one that midnight can split.
        latest = max(self.dated, key=lambda column: np.nan_to_num(parts[column]).mean(), default=None)
        day = parts.pop(latest) if latest and len(parts) > 1 else np.zeros(len(needed))
        secret = np.repeat(read_identifiers(Column.of(pa.array(["day"])), self.key, "").values, len(needed))
        mother = combine([secret, *parts.values()])
        shift = combine([mother, secret]).view(np.uint64) % 1_000_000
        # Single precision is exact up to 16 million.
        return {MOTHER: np.where(incomplete, np.nan, mother), DAY: (day + shift).astype(np.float32)}

    def _part(self, rows: BatchReader, column: str, among: Flags) -> Floats:
        if column not in (self.dated or []):
            return rows.identifiers(column, self.key, "delivery", among)
        reason = "the cell is blank, so the row's delivery is unknown."
        rows.refuse(column, rows.column(column).is_blank & among, reason, "Fill it in.")
        return rows.values(column, lambda cells: self.dates.read(cells, []), among)
