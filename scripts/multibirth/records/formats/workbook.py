"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from multibirth.records.header import HEAD_ROWS, find_header, trimmed
from multibirth.records.problems import Unreadable, as_yaml_list, quoted
from multibirth.records.sources import Source
from multibirth.records.table import Batch, RecordTable, as_text
from multibirth.study.spelling import fold

MAX_UNPACKED_BYTES = 1_000_000_000
BATCH_CELLS = 500_000


def tables(source: Source, sought: set[str]) -> Iterator[RecordTable]:
    try:
        _refuse_oversized(source)
        # From a file object the format is told by content, so an xlsx named .xls is read too.
        with source.path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as workbook:
            for about in _chosen(workbook.sheets_metadata, source.file.sheets):
                sheet = _load(workbook, about.name)
                head = [_texts(row) for row in islice(_rows(sheet), HEAD_ROWS + (source.file.header_row or 0))]
                if any(cell.strip() for row in head for cell in row):
                    header = find_header(head, sought, source.file.header_row)
                    hidden = about.visible != calamine.SheetVisibleEnum.Visible
                    yield RecordTable(
                        trimmed(head[header]), partial(_batches, sheet, header + 1), about.name, sheet.height, hidden
                    )
                elif sheet.height:
                    raise Unreadable(f"sheet {about.name} starts with {len(head)} empty rows. Delete them.")
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise Unreadable(
            f"it cannot be read as a workbook ({error}). Open it, remove any password, and save it again as .xlsx."
        ) from None


def _refuse_oversized(source: Source) -> None:
    size = source.path.stat().st_size
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            size = max([size, *(member.file_size for member in archive.infolist())])
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(
            f"a sheet unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV, which has none."
        )


def _load(workbook: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    except calamine.CalamineError as error:
        raise Unreadable(
            f"sheet {name} cannot be read ({error}). Delete any stray cell far from the records, or save it as CSV."
        ) from None


def _chosen(sheets: list[calamine.SheetMetadata], names: list[str]) -> list[calamine.SheetMetadata]:
    sheets = [sheet for sheet in sheets if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    present = {fold(sheet.name) for sheet in sheets}
    if absent := [name for name in names if fold(name) not in present]:
        raise Unreadable(
            f"there is no sheet {', '.join(map(quoted, absent))}.\n"
            f"Choose among its sheets:  records.sheets: {as_yaml_list(sheet.name for sheet in sheets)}"
        )
    return [sheet for sheet in sheets if not names or fold(sheet.name) in map(fold, names)]


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
    """Rows from the sheet's first, with a cell that is merged downwards repeated in each row that it spans."""
    if sheet.start is None:
        return
    try:
        merged = sheet.merged_cell_ranges
    except (calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        merged = []
    # The iterator gives the empty rows above the first cell, but not the empty columns to its left.
    left = sheet.start[1]
    spans: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, right) in merged:
        if bottom > top and right == column and 0 <= column - left < sheet.width:
            spans.setdefault(top, []).append((column - left, bottom))
    running: list[tuple[int, int, Any]] = []
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(rows):
        if running or index in spans:
            running = [span for span in running if span[1] >= index]
            running += [(column, bottom, row[column]) for column, bottom in spans.get(index, [])]
            for column, _, value in running:
                row[column] = value
        yield row


def _batches(sheet: calamine.CalamineSheet, last: int, positions: list[int]) -> Iterator[Batch]:
    rows = islice(_rows(sheet), last, None)
    while block := list(islice(rows, BATCH_CELLS // sheet.width + 1)):
        cells = {at: _cells([row[at] for row in block]) for at in positions}
        yield Batch(np.arange(last + 1, last + len(block) + 1), cells)
        last += len(block)


def _cells(values: list[Any]) -> pa.Array:
    return pa.array(values if len(kinds := set(map(type, values))) == 1 and kinds <= {str, float} else _texts(values))


def _texts(values: list[Any]) -> list[str]:
    numbers = list({value for value in values if type(value) is float})
    spelled = dict(zip(numbers, as_text(pa.array(numbers, pa.float64())).to_pylist(), strict=True)) if numbers else {}
    return [spelled[value] if type(value) is float else _text(value) for value in values]


def _text(value: Any) -> str:
    return value.value if isinstance(value, calamine.CellError) else str(value)
