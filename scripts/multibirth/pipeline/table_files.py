"""Write a step's tables, and read them back."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from multibirth.arrays import Tables
from multibirth.pipeline import receipts
from multibirth.results.registry import PER_RECORD, REGISTRY, files_of
from multibirth.results.tables import as_csv, as_json, from_json, registered

Files = Mapping[str, str]  # a rule's outputs, by name


def write_tables(step: str, tables: Tables, synthetic: bool, files: Files) -> None:
    tables = registered(step, tables)
    for name in files_of(step):
        receipts.write(Path(files[name]), as_csv(name, tables[name], synthetic).encode())
    if typed := files.get("typed"):
        Path(typed).write_text(as_json(tables))


def write_blocks(blocks: Iterator[pa.Table], files: Files) -> None:
    """The per-record values, a block at a time, as together they may be larger than the records."""
    first = next(blocks, pa.table({name: pa.nulls(0) for name in REGISTRY[PER_RECORD].columns}))
    # Such numbers do not compress.
    options = {"compression": None, "use_dictionary": ["link"], "write_statistics": False, "store_schema": False}
    with receipts.drafting(Path(files[PER_RECORD])) as draft, pq.ParquetWriter(draft, first.schema, **options) as file:
        for block in chain([first], blocks):
            file.write_table(block)


def read_tables(typed: list[str]) -> Tables:
    """From the texts of the typed files. The report never reads a CSV, which someone may have edited."""
    return {name: table for text in typed for name, table in from_json(text).items()}
