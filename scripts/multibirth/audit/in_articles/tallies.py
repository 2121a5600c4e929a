"""The counts that a table prints, with their denominators."""

import re
from typing import NamedTuple

from multibirth.audit.notation import cleaned
from multibirth.audit.tables.cells import Content, Kind
from multibirth.audit.tables.panels import Panel


class Tally(NamedTuple):
    number: int
    total: int | None  # if the cell gives it
    percent: str


def tally_of(cell: Content) -> Tally | None:
    if cell.kind is Kind.FRACTION:
        return Tally(int(cell.value), int(cell.total), cell.second)
    if cell.kind is Kind.NUMBER and cell.value.isdecimal() and "%" not in cell.text:
        return Tally(int(cell.value), None, "")
    if cell.kind is Kind.PAIR and "±" not in cell.text:
        count, percent = (
            (cell.second, cell.value)
            if "." in cell.value or re.match(r"[\d.]+ ?%", cell.text)
            else (cell.value, cell.second)
        )
        return Tally(int(count), None, percent) if count.isdecimal() else None
    return None


def column_totals(panel: Panel, column: int) -> list[int | None]:
    """For each row, the last that was given above it, as in `Cases (n = 120)`."""
    total, totals = None, []
    texts = [cleaned(cell.text)[0] for cell in panel.headings[column]]
    for text in [*texts, *(row.cells[column].text for row in panel.rows)]:
        if found := re.search(r"\b[nN] ?= ?(\d{1,3}(?:[, ]\d{3})+|\d{1,12})(?![\d.])", text):
            total = int(re.sub(r"\D", "", found[1]))
        totals.append(total)
    return totals[len(texts) :]
