"""Find the row of headings, below any title."""

import re

from multibirth.records.problems import Unreadable
from multibirth.study.spelling import bare_heading, fold_heading

HEAD_ROWS = 200
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def find_header(head: list[list[str]], sought: set[str], header_row: int | None) -> int:
    """The index of the row that names most of the sought (folded) headings, or else of the first full row of words."""
    if header_row:
        if header_row > len(head):
            raise Unreadable(f"header_row is {header_row}, but there are only {len(head)} rows. Correct it.")
        return header_row - 1
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    named = [headings_named(row, sought) for row in filled]
    if max(named) >= 2:
        found = named.index(max(named))
        _refuse_records_above(filled, found)
        return found
    widest = max(map(len, filled))
    return next(index for index, row in enumerate(filled) if len(row) >= 0.7 * widest)


def trimmed(headings: list[str]) -> list[str]:
    """The headings up to the last that is not blank."""
    return headings[: max((at + 1 for at, heading in enumerate(headings) if heading.strip()), default=0)]


def headings_named(row: list[str], sought: set[str]) -> int:
    worded = [cell for cell in set(row) if len(cell) < 200]
    return len(sought & {fold(cell) for cell in worded for fold in (fold_heading, bare_heading)})


def _refuse_records_above(filled: list[list[str]], header: int) -> None:
    for index, row in enumerate(filled[:header]):
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in row)
        numbers_the_columns = row == [str(number) for number in range(1, len(row) + 1)]
        if numbers and len(row) >= max(len(filled[header]), 3) and not numbers_the_columns:
            raise Unreadable(
                f"row {index + 1} looks like a record, but the headings are below it, in row {header + 1}.\n"
                f"Move the headings up or, to skip what is above them, add:  records.header_row: {header + 1}"
            )
