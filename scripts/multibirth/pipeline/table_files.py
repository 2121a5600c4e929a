"""Write a step's tables, and read them back."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from multibirth.arrays import Tables
from multibirth.pipeline import receipts
from multibirth.results.registry import PER_RECORD, REGISTRY, files_of
from multibirth.results.tables import as_csv, as_json, from_json, registered

Files = Mapping[str, str]  # a rule's outputs, by name


def write_tables(step: str, tables: Tables, synthetic: bool, files: Files) -> None:
    tables = registered(step, tables)
    tables.pop(PER_RECORD, None)
    for name in (name for name in files_of(step) if name != PER_RECORD):
        receipts.write(Path(files[name]), as_csv(name, tables[name], synthetic).encode())
    if typed := files.get("typed"):
        Path(typed).write_text(as_json(tables))


@contextmanager
def record_file(files: Files) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Gives a function that adds a block of per-record values to their file."""
    with receipts.drafting(Path(files[PER_RECORD])) as draft, ExitStack() as closing:
        writers: list[pq.ParquetWriter] = []

        def add(columns: dict[str, Any]) -> None:
            block = record_block(columns)
            if not writers:
                # Such numbers do not compress.
                options = {"compression": None, "use_dictionary": ["link"], "write_statistics": False}
                writers.append(
                    closing.enter_context(pq.ParquetWriter(draft, block.schema, store_schema=False, **options))
                )
            writers[0].write_table(block)

        yield add
        if not writers:
            add({name: [] for name in REGISTRY[PER_RECORD].columns})


def record_block(columns: dict[str, Any]) -> pa.Table:
    """Its one link is repeated for each row."""
    link = pa.DictionaryArray.from_arrays(np.zeros(len(columns["row"]), np.int8), [columns["link"] or ""])
    arrays = {
        name: link if name == "link" else pa.array(values, None if len(values) else pa.float64())
        for name, values in columns.items()
    }
    return pa.table(arrays, pa.schema(pa.field(name, each.type, nullable=False) for name, each in arrays.items()))


def read_tables(typed: list[str]) -> Tables:
    """From the texts of the typed files. The report never reads a CSV, which someone may have edited."""
    return {name: table for text in typed for name, table in from_json(text).items()}
