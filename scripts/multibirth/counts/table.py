"""The counts that every statistic works on."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import csc_array, csr_array

# A variable's name cannot start with a dot, so these never collide with one.
EVENT = ".event"  # float: 1, 0, or NaN where unknown
RECORDS = ".records"  # int: how many records the cell stands for
SHARE = ".share"  # float: the part of a delivery that one record is, 1/plurality or 1
WEIGHT = ".weight"  # float: one record's survey weight, or 1
BABIES = ".babies"  # int: the number born where the records show it, or 0
STRATUM = ".stratum"  # int: survey stratum, numbered from 0 in order of appearance; 0 without one
ELIGIBLE = ".eligible"  # bool: False for filtered-out records, which stay only to keep a survey's design whole
ROW = ".row"  # int: position, from 1, of the cell's first record among all rows read
AGE_BAND = ".age_band"  # int: the mother's, among the standard ones, or -1. Only where her age can be told in years
TIME = ".time"  # float: the variable of time as a number. Only where there is one
BOYS, GIRLS = ".boys", ".girls"  # int: of a pair of twins whose sexes are both known, and otherwise 0
AFTER_MULTIPLE = ".after_multiple"  # int, in the counts of mothers: 1 if she has had a multiple birth before
SET_SIZE = ".set_size"  # int, in the counts of babies that cannot be paired: how many may fare alike
UNIT = ".unit"  # only while reading: the hash of a cluster, matched set or PSU
MOTHER = ".mother"  # only while reading: the delivery key without its date
DAY = ".day"  # only while reading: that date, shifted by a secret number of days for each mother
WOMAN, WHEN = ".woman", ".when"  # only while reading: the mother's hash, and what orders her deliveries
ORDER = ".order"  # only while reading: a baby's place in its set, or NaN
# Only while reading: the number of the first record's table times TABLE_STEP, plus its row as shown.
PLACE = ".place"
TABLE_STEP = 1 << 40
MOST_EXPECTED = 0.05
_UNITS, _REPEATS = ".units", ".repeats"  # in a file: each cell's column of `members`, as two lists


def known_of(outcome: str) -> str:
    """In the counts of babies, the column of how many of a record's babies have this outcome recorded."""
    return f".known {outcome}"


def cases_of(outcome: str) -> str:
    return f".cases {outcome}"


@dataclass(frozen=True)
class Counts:
    """One cell for each distinct combination of variables, outcome and design, in order of first appearance.

    A numeric variable is a float column with NaN for unknown. A categorical one is a pandas Categorical that lists
    every level, with or without records, reference first.
    """

    cells: pd.DataFrame
    flow: list[tuple[str, int]]  # each step and the records left after it, from rows read to the eligible records
    notes: list[str]  # conventions applied in reading, as sentences fit to share
    synthetic: bool = False
    # For each count of earlier births, the share of multiples' babies for which it is an expected value.
    expected: dict[str, float] = field(default_factory=dict)
    mothers: int | None = None  # of the eligible records, where they are identified
    years_a_unit: float | None = None  # of the mother's age, as the model has it
    # The records of each cluster, matched set or PSU (a row) in each cell (a column). A unit lies in one stratum.
    members: csr_array | None = None

    @property
    def averaged(self) -> list[str]:
        """Those that are right only on average, so that neither a curve nor a rate by their values would be."""
        return [name for name, share in self.expected.items() if share > MOST_EXPECTED]

    @property
    def variables(self) -> list[str]:
        return [name for name in self.cells if not name.startswith(".")]

    def by_baby(self) -> Self:
        """Each baby as one record. Where no number born is known, an event is taken for twins."""
        cells = self.cells
        if (cells[SHARE] != 1).any():
            return replace(self, cells=cells.assign(**{SHARE: 1.0}))
        babies = np.maximum(cells[BABIES], 1) if (cells[BABIES] > 1).any() else np.where(cells[EVENT] == 1, 2, 1)
        members = None if self.members is None else csr_array(self.members * np.asarray(babies, float))
        return replace(self, cells=cells.assign(**{RECORDS: cells[RECORDS] * babies}), members=members)

    def write(self, path: Path) -> None:
        levels = {name: list(column.cat.categories) for name, column in self.cells.select_dtypes("category").items()}
        account = {name: value for name, value in vars(self).items() if name not in ("cells", "members")}
        table = pa.Table.from_pandas(self.cells, preserve_index=False)
        if self.members is not None:
            by_cell = self.members.tocsc()
            for name, entries in ((_UNITS, by_cell.indices), (_REPEATS, by_cell.data)):
                table = table.append_column(name, pa.ListArray.from_arrays(by_cell.indptr, entries))
        table = table.replace_schema_metadata({"multibirth": json.dumps(account | {"levels": levels})})
        pq.write_table(table, path, use_dictionary=list(levels), write_statistics=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        """A column at a time, so that the cells are never held twice."""
        file = pq.ParquetFile(path)
        account = json.loads(file.schema_arrow.metadata[b"multibirth"])
        columns, levels = {}, account.pop("levels")
        for name in file.schema_arrow.names:
            column = file.read([name])[0]
            columns[name] = column.combine_chunks() if name in (_UNITS, _REPEATS) else column.to_pandas()
            if name in levels:
                columns[name] = columns[name].astype("category").cat.set_categories(levels[name])
        if _UNITS in columns:
            units, repeats = columns.pop(_UNITS), columns.pop(_REPEATS)
            entries = (each.to_numpy() for each in (repeats.values, units.values, units.offsets))
            account["members"] = csc_array(tuple(entries)).tocsr()
        account["flow"] = [(step, records) for step, records in account["flow"]]
        return cls(pd.DataFrame(columns, copy=False), **account)


class StudyCounts(NamedTuple):
    """Each analysis has counts of its own, so that a baby's outcome or a mother's number splits no other's cells."""

    deliveries: Counts
    babies: Counts  # with each outcome, and only the variables to adjust for. Empty if the study has none
    mothers: Counts  # the deliveries that follow another of the same mother's. Likewise
