"""A table that was copied into a text file or a workbook, with nothing assumed about where its headings are."""

import csv
import io
import re
from pathlib import Path

import python_calamine as calamine

from multibirth.audit.article import MAX_CELLS, Article, Cell, Grid
from multibirth.audit.tables.headings import roles
from multibirth.refusal import Refusal

MAX_BYTES = 5_000_000
HEADING_ROWS = 30  # the headings are looked for in so many
_TOO_LARGE = "is too large for a table of coefficients. To analyse records, use: multibirth run"


def read_delimited(path: Path) -> Article:
    return Article(grids=[delimited(text_of(path), path)], is_a_table=True)


def read_workbook(path: Path) -> Article:
    _refuse_large(path, 0)
    grids = []
    try:
        with calamine.CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                _refuse_large(path, sheet.total_height * sheet.total_width)
                # A stored number has lost its trailing zeros, which only widens its rounding interval.
                cells = sheet.to_python(skip_empty_area=False)
                rows = [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in cells]
                grids.append(_grid(f"Sheet {name}" if len(workbook.sheet_names) > 1 else "", rows))
    except calamine.CalamineError as error:
        raise Refusal(f"{path.name} cannot be read ({error}). Check the path, or save it again.") from None
    return Article(grids=grids, is_a_table=True)


def text_of(path: Path) -> str:
    _refuse_large(path, 0)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError:
        raise Refusal(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8", as UTF-8 text or as .xlsx.') from None


def delimited(text: str, path: Path, marks: str = "\t;|,") -> Grid:
    """By the mark that gives most headings."""
    try:
        tables = [list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)) for mark in marks]
    except csv.Error as error:
        raise Refusal(f"{path.name} cannot be read ({error}). Save it again.") from None
    rows = max(tables, key=lambda rows: max((headings_in(row) for row in rows[:HEADING_ROWS]), default=0))
    _refuse_large(path, len(rows) * max(map(len, rows), default=0))
    return _grid("", rows)


def headings_in(row: list[str]) -> int:
    return sum(len(cell) < 80 and bool(set(roles(cell)) - {"count"}) for cell in row[1:100])


def _grid(label: str, rows: list[list[str]]) -> Grid:
    """A copy has lost its spans. So a heading above other headings is taken to run on over the blanks after it."""
    filled = [at for at, row in enumerate(rows) if any(cell.strip() for cell in row[1:])] or [len(rows)]
    width, lines = max(map(len, rows), default=0), []
    last = next(
        (
            at
            for at, row in enumerate(rows[:HEADING_ROWS])
            if any(re.search(r"\d[.,·]\d+(?! ?%)\b", cell) and not roles(cell) for cell in row[1:])
        ),
        0,
    )
    lowest = max((at for at in range(last) if headings_in(rows[at])), default=0)
    for at, row in enumerate(rows):
        line: list[Cell] = []
        for column, text in enumerate(row + [""] * (width - len(row))):
            is_spanned = (
                filled[0] <= at < lowest and column > 1 and not text.strip() and line[-1].text and len(line) > 1
            )
            if is_spanned and any(below[column : column + 1] not in ([], [""]) for below in rows[at + 1 : lowest + 1]):
                line[-1].columns += 1
            else:
                line.append(Cell(text.strip()))
        lines.append(line)
    caption, notes = (" ".join(row[0] for row in part if row) for part in (rows[: filled[0]], rows[filled[-1] + 1 :]))
    return Grid.of(label, lines, caption, notes)


def _refuse_large(path: Path, cells: int) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name}, at over {MAX_BYTES:,} bytes, {_TOO_LARGE}")
    if cells > MAX_CELLS:
        raise Refusal(f"{path.name}, with over {MAX_CELLS:,} cells, {_TOO_LARGE}")
