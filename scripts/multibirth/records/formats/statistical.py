"""Stata, SPSS and SAS. Their user-missing codes arrive as blanks, and their value labels beside the codes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from multibirth.records.problems import Unreadable
from multibirth.records.sources import Source
from multibirth.records.table import Batch, RecordTable, as_text

# Each chunk of a compressed file is found by reading up to it, so chunks are large.
CHUNK_CELLS = 4_000_000
READERS: dict[str, Any] = {
    ".dta": pyreadstat.read_dta,
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}


def tables(source: Source, sought: set[str]) -> Iterator[RecordTable]:
    read = partial(_read, source)
    _, about = read(metadataonly=True)
    headings = list(about.column_names)
    labels = {headings.index(name): _labels(named) for name, named in about.variable_value_labels.items()}

    def batches(positions: list[int]) -> Iterator[Batch]:
        names = [headings[at] for at in positions]
        size, last = CHUNK_CELLS // len(names), 0
        while about.number_rows is None or last < about.number_rows:
            chunk, _ = read(usecols=names, row_offset=last, row_limit=size)
            height = len(chunk[names[0]])
            if not height:
                return
            cells = {
                at: _cells(chunk.pop(headings[at]), about.readstat_variable_types[headings[at]]) for at in positions
            }
            yield Batch(np.arange(last + 1, last + height + 1), cells, labels)
            last += height

    yield RecordTable(headings, batches)


def _read(source: Source, **options: Any) -> Any:
    try:
        reader = READERS[source.path.suffix.lower()]
        return reader(str(source.path), encoding=source.file.encoding, output_format="dict", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        raise Unreadable(
            f"it cannot be read as a {source.path.suffix} file ({error}).\n"
            "Export it again or, if its text is at fault, name the encoding:  records.encoding: cp1252"
        ) from None


def _cells(values: Any, stored_as: str) -> pa.Array:
    cells = pa.array(values, from_pandas=True)
    if pa.types.is_null(cells.type):
        return cells.cast(pa.string())
    # Stata's usual `float` holds 2.62 as 2.6199999. Printed at its own precision, it is 2.62 again.
    return cells.cast(pa.float32()) if stored_as == "float" and pa.types.is_floating(cells.type) else cells


def _labels(named: dict[Any, str]) -> dict[str, str]:
    return {as_text(pa.array([code]))[0].as_py(): label for code, label in named.items()}
