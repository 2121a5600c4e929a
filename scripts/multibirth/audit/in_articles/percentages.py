"""Each n (%) against its denominator."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from multibirth.audit.checks.proportions import proportion
from multibirth.audit.finding import Finding, Verdict
from multibirth.audit.in_articles.tallies import Tally, column_totals, tally_of
from multibirth.audit.printed import read_number
from multibirth.audit.tables.panels import Panel, Row
from multibirth.audit.tables.reading import ReadTable

LEAST_ROWS = 4
USUAL_SHARE = 0.75  # of a column's cells must fit its total, for that to be taken as their denominator
_NO_COUNT = re.compile(r"(?i)\bmeans?\b|median|\bs\.?d\b|\biqr\b|\bse\b|range|\bscore$|\((?:years|days)\)$|\b[nN] ?=")


def percentage_findings(table: ReadTable) -> Iterator[Finding]:
    for panel in table.panels:
        tallies = [[tally_of(cell) for cell in row.cells] for row in panel.rows]
        for column in range(len(panel.headings)):
            yield from _of_column(table, panel, tallies, column)


def _of_column(table: ReadTable, panel: Panel, tallies: list[list[Tally | None]], column: int) -> Iterator[Finding]:
    sums = defaultdict[int, int](int)
    own: list[tuple[Row, Tally, list[Tally | None], int]] = []
    for row, cells, total in zip(panel.rows, tallies, column_totals(panel, column), strict=True):
        if each := cells[column]:
            sums[row.group] += each.number
            if (
                re.fullmatch(r"\d*\.?\d+", each.percent)
                and (each.total or total)
                and (each.total or not _NO_COUNT.search(f"{row.group_name} {row.name}"))
            ):
                own.append((row, each, cells, each.total or total or 1))
    fits = [_fits(each, denominator) for _, each, _, denominator in own]
    if sum(fits) < max(LEAST_ROWS, USUAL_SHARE * len(own)):
        return
    for (row, each, cells, denominator), is_fit in zip(own, fits, strict=True):
        where = table.where(row.at, column)
        subject = f"{row.group_name}: {row.name}" if row.group_name not in ("", row.name) else row.name
        finding = proportion("Percentage", subject, read_number(each.percent), each.number, denominator, 100, where)
        if is_fit:
            yield replace(finding, verdict=Verdict.CONSISTENT, reason=f"It is {each.number} out of {denominator}.")
            continue
        across = sum(other.number for other in cells if other and other.percent)
        # Unknown values make a denominator smaller, and so a percentage larger.
        is_larger = float(each.percent) > 100 * each.number / denominator
        may_lack = not each.total and sums[row.group] != denominator and is_larger
        if may_lack or row.cells[column].marks or any(_fits(each, other) for other in (sums[row.group], across)):
            reason = "It seems to have another denominator than its column's."
            yield replace(finding, verdict=Verdict.NOT_CHECKABLE, reason=reason)
        else:
            decimals = len(each.percent.partition(".")[2])
            correction = f"{each.number} out of {denominator} is {100 * each.number / denominator:.{decimals}f}%."
            yield replace(finding, verdict=Verdict.SUSPECT, correction=correction, slip=where)


def _fits(tally: Tally, total: int | None) -> bool:
    """Rounded, cut off, or moved a digit so that a column adds up."""
    decimals = tally.percent.partition(".")[2]
    step = 10.0 ** -len(decimals[:1] + decimals[1:].rstrip("0"))  # a spreadsheet pads 58.3 to 58.30
    return bool(total) and abs(100 * tally.number / (total or 1) - float(tally.percent)) < 1.001 * step
