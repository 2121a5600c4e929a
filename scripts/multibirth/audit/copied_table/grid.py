"""The cells of a small table file, with nothing assumed about where its headings are."""

import csv
import io
from pathlib import Path

import python_calamine as calamine

from multibirth.audit.copied_table.headings import roles
from multibirth.records.formats import FORMATS
from multibirth.refusal import Refusal

Grid = list[list[str]]

MAX_BYTES = 1_000_000
MAX_CELLS = 50_000
_TOO_LARGE = "is too large for a table of coefficients. To analyse records, use: multibirth run"


def read_grids(path: Path) -> dict[str, Grid]:
    """Each sheet by name. A text file is one sheet with no name."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"{path.name}, at over {MAX_BYTES:,} bytes, {_TOO_LARGE}")
        if path.suffix.lower() in FORMATS["workbook"]:
            with calamine.CalamineWorkbook.from_path(path) as workbook:
                return {
                    name: _sheet(workbook.get_sheet_by_name(name, load_merged_cells=False), path)
                    for name in workbook.sheet_names
                }
        return {"": _delimited(path.read_text("utf-8-sig"), path)}
    except UnicodeError:
        raise Refusal(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from None
    except (OSError, csv.Error, calamine.CalamineError) as error:
        raise Refusal(f"{path.name} cannot be read ({error}). Check the path, or save it again.") from None


def _sheet(sheet: calamine.CalamineSheet, path: Path) -> Grid:
    _refuse_large(sheet.total_height * sheet.total_width, path)
    # A stored number has lost its trailing zeros, which only widens its rounding interval.
    rows = sheet.to_python(skip_empty_area=False)
    return [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]


def _delimited(text: str, path: Path) -> Grid:
    grids = [list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)) for mark in "\t;|,"]
    _refuse_large(max(len(grid) * max(map(len, grid), default=0) for grid in grids), path)
    return max(grids, key=lambda grid: max((sum(bool(roles(cell)) for cell in row[1:]) for row in grid), default=0))


def _refuse_large(cells: int, path: Path) -> None:
    if cells > MAX_CELLS:
        raise Refusal(f"{path.name}, with over {MAX_CELLS:,} cells, {_TOO_LARGE}")
