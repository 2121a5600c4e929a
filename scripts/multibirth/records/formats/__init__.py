"""The file formats. A new one is a module with a `tables` function, and a line in FORMATS."""

from collections.abc import Iterator
from importlib import import_module

from multibirth.records.problems import Unreadable
from multibirth.records.sources import Source
from multibirth.records.table import MAX_COLUMNS, RecordTable

# A module is imported only when a file needs it. Any other ending is taken for delimited text.
FORMATS = {
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "statistical": (".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"),
}


def open_tables(source: Source, sought: set[str]) -> Iterator[RecordTable]:
    """The file's tables, each headed by the row that best matches the sought (folded) headings."""
    text = "fixed_width" if source.file.layout else "delimited"
    name = next((name for name, endings in FORMATS.items() if source.path.suffix.lower() in endings), text)
    for table in import_module(f"{__name__}.{name}").tables(source, sought):
        if len(table.headings) > MAX_COLUMNS:
            raise Unreadable(f"it has over the limit of {MAX_COLUMNS:,} columns. Export only those that you need.")
        yield table
