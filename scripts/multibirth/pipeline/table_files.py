"""Write a step's tables, and read them back."""

from collections.abc import Mapping
from pathlib import Path

from multibirth.arrays import Tables
from multibirth.pipeline import receipts
from multibirth.results.registry import PER_RECORD, files_of
from multibirth.results.tables import as_csv, as_json, from_json, registered

Files = Mapping[str, str]  # a rule's outputs, by name


def write_tables(step: str, tables: Tables, synthetic: bool, files: Files) -> None:
    tables = registered(step, tables)
    for name in files_of(step):
        if name == PER_RECORD:
            content = tables.pop(name).to_parquet(index=False, use_dictionary=["link"])
        else:
            content = as_csv(name, tables[name], synthetic).encode()
        receipts.write(Path(files[name]), content)
    if typed := files.get("typed"):
        Path(typed).write_text(as_json(tables))


def read_tables(typed: list[str]) -> Tables:
    """The report never reads a CSV, which someone may have edited."""
    return {name: table for path in typed for name, table in from_json(Path(path).read_text()).items()}
