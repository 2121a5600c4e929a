"""One file's share of the counts, kept so that a new file among ten is the only one read."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Self

import pyarrow as pa

from multibirth.counts.cells import Cells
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

    cells: Callable[[], Cells] = Cells  # read when asked for, so that many files' parts are not all held at once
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
        cells = kept.cells()
        tables = [pa.table({"account": [json.dumps(account, default=asdict)]})]
        tables += [
            pa.Table.from_pandas(each, preserve_index=False).replace_schema_metadata()
            for each in (cells.values, cells.members)
        ]
        with path.open("wb") as file:
            for table in tables:
                with pa.ipc.new_stream(file, table.schema) as stream:
                    stream.write_table(table)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None for a file with problems."""
        with path.open("rb") as file:
            account = json.loads(pa.ipc.open_stream(file).read_all()["account"][0].as_py())
            cells = partial(_read_cells, path, file.tell())
        account["tables"] = [TableRead(**read) for read in account["tables"]]
        return cls(cells, **account) if account["file"] else None


def _read_cells(path: Path, start: int) -> Cells:
    file = pa.memory_map(str(path))
    file.seek(start)
    return Cells(*(pa.ipc.open_stream(file).read_all().to_pandas(split_blocks=True) for _ in range(2)))
