"""One file's share of the counts, kept so that a new file among ten is the only one read."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from multibirth.records.problems import Problem


@dataclass
class TableRead:
    place: str  # the file and sheet, as messages name them
    headings: dict[str, str]  # by the study's name for each column
    records: int = 0
    content: int = 0  # a hash of the coded rows in any order, which adds up over tables
    sequence: int = 0  # a hash of the coded rows in their order


@dataclass
class Part:
    """Cells hold values as recorded, levels by number and identifiers as keyed hashes."""

    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    file: str = ""
    tables: list[TableRead] = field(default_factory=list)
    rows_read: int = 0
    non_records: dict[str, int] = field(default_factory=dict)  # rows, by the step that removed them
    filtered: list[int] = field(default_factory=list)  # records that no filter removed, then those that each did
    levels: dict[str, list[str]] = field(default_factory=dict)  # the open levels met, by variable
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def write(self, path: Path) -> None:
        """Of a file with problems nothing is kept, as they quote its cells."""
        kept = Part() if self.problems else self
        account = {
            item.name: getattr(kept, item.name) for item in fields(kept) if item.name not in ("cells", "problems")
        }
        table = pa.Table.from_pandas(kept.cells, preserve_index=False, nthreads=1)
        pq.write_table(table.replace_schema_metadata({"multibirth": json.dumps(account, default=asdict)}), path)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None for a file with problems."""
        table = pq.ParquetFile(path).read()
        account = json.loads(table.schema.metadata[b"multibirth"])
        account["tables"] = [TableRead(**read) for read in account["tables"]]
        return cls(table.to_pandas(), **account) if account["file"] else None
