"""Part a grid into headings and rows. New headings in mid-table start a new panel."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from multibirth.audit.article import Cell, Grid, as_shown
from multibirth.audit.tables.cells import FIGURES, Content, Kind, read_cell
from multibirth.audit.tables.headings import roles

EMPTY = Content(Kind.BLANK, "")


@dataclass
class Row:
    at: int  # in the grid
    cells: list[Content]  # blank where a cell goes on from the left or from above
    name: str = ""
    group: int = 0  # the rows of one variable share it
    group_name: str = ""

    @property
    def has_figures(self) -> bool:
        return any(cell.kind in FIGURES or cell.kind is Kind.REFERENCE for cell in self.cells)


@dataclass
class Panel:
    grid: Grid
    headings: list[list[Cell]]  # of each column, from the top down
    rows: list[Row] = field(default_factory=list)

    def heading(self, column: int) -> str:
        return " ".join(as_shown(cell.text) for cell in self.headings[column])

    def kinds(self, column: int) -> list[Kind]:
        return [row.cells[column].kind for row in self.rows if row.cells[column].kind in FIGURES]

    @cached_property
    def name_columns(self) -> list[int]:
        """The leading ones that hold words, or bands such as 20-24 under no heading of a figure."""
        found: list[int] = []
        for column, headings in enumerate(self.headings):
            filled = [row.cells[column].kind for row in self.rows if row.cells[column].kind is not Kind.BLANK]
            is_worded = filled.count(Kind.WORDS) >= 0.4 * len(filled)
            is_of_figures = bool(headings) and roles(headings[-1].text)[:1] in (["ratio"], ["estimate"], ["p_value"])
            is_first = not found and bool(filled) and Kind.WITH_INTERVAL not in filled and not is_of_figures
            if not (is_worded or is_first) or (found and is_of_figures and Kind.NUMBER in filled):
                break
            found += [column] if filled else []
        return found


def panels_of(grid: Grid) -> Iterator[Panel]:
    texts = " ".join(cell.text for row in grid.rows if not row[0].is_heading for cell in row[1:])
    has_points = len(re.findall(r"[.·]\d", texts)) >= len(re.findall(r"\d,\d\d?(?!\d)|(?<!\d)0,\d", texts))
    panel, was_heading = Panel(grid, [[] for _ in grid.rows[0]] if grid.rows else []), True
    for at, cells in enumerate(grid.rows):
        own = [grid.is_own(at, column) for column in range(len(cells))]
        row = Row(
            at, [read_cell(cell.text, has_points) if is_own else EMPTY for cell, is_own in zip(cells, own, strict=True)]
        )
        if _is_heading(row, cells, was_heading):
            if not was_heading:
                yield _named(panel)
                # A column that gets no new heading keeps its own.
                panel = Panel(
                    grid,
                    [
                        [] if cell.text.strip() else list(above)
                        for cell, above in zip(cells, panel.headings, strict=True)
                    ],
                )
            for cell, above in zip(cells, panel.headings, strict=True):
                above += [cell] if bool(cell.text.strip()) and cell not in above else []
            was_heading = True
        elif any(cell.kind is not Kind.BLANK for cell in row.cells):
            was_heading &= not any(cell.kind in FIGURES or cell.kind is Kind.REFERENCE for cell in row.cells[1:])
            if not _continues(panel, row):
                panel.rows.append(row)
    yield _named(panel)


def _is_heading(row: Row, cells: list[Cell], is_at_top: bool) -> bool:
    rest = [
        (content, cell)
        for content, cell in zip(row.cells[1:], cells[1:], strict=True)
        if content.kind is not Kind.BLANK
    ]
    if any(content.kind is Kind.WITH_INTERVAL for content, _ in rest):
        return False
    if cells[0].is_heading:
        return True
    named = [
        set(roles(cell.text)) - {"count"} if len(cell.text) < 100 else set()
        for content, cell in rest
        if content.kind is not Kind.NUMBER or "%" in content.text or content.text in ("0.025", "0.975")
    ]
    figures = [
        content for content, cell in rest if content.kind in FIGURES and "." in content.text and not roles(cell.text)
    ]
    if figures:
        return False
    if is_at_top:
        return any(named) or (bool(rest) and all(content.kind is Kind.WORDS for content, _ in rest))
    is_measure = any({"ratio", "estimate", "interval"} & each for each in named)
    return is_measure and not any(content.kind in (Kind.PAIR, Kind.FRACTION) for content, _ in rest)


def _continues(panel: Panel, row: Row) -> bool:
    """Join intervals, errors or p-values that stand on a line of their own to the estimates above them."""
    filled = [at for at, cell in enumerate(row.cells) if cell.kind is not Kind.BLANK and (at or cell.kind in FIGURES)]
    above = panel.rows[-1].cells if panel.rows else []
    if not filled or not above:
        return False
    is_tests = all(
        above[at].kind is Kind.WITH_INTERVAL and re.match("[Pp] ?[=<>]", row.cells[at].text) for at in filled
    )
    if is_tests and row.cells[0].kind is Kind.BLANK:
        for at in filled:
            above[at] = replace(above[at], p=row.cells[at].value)
        return True
    is_under = [
        row.cells[at].kind in (Kind.INTERVAL, Kind.BRACKETED) and above[at].kind is Kind.NUMBER for at in filled
    ]
    if not any(is_under) or not all(
        under or row.cells[at].kind is Kind.WORDS or above[at].kind is Kind.BLANK
        for at, under in zip(filled, is_under, strict=True)
    ):
        return False
    if row.cells[0].kind is not Kind.BLANK and not all(
        row.cells[at].text[0] in "([" for at, under in zip(filled, is_under, strict=True) if under
    ):
        return False
    for at, under in zip(filled, is_under, strict=True):
        if under:
            joined = read_cell(f"{above[at].value} ({row.cells[at].text.strip('()[]')})")
            above[at] = replace(joined, marks=above[at].marks + row.cells[at].marks)
        elif above[at].kind is Kind.BLANK:
            above[at] = row.cells[at]
    return True


def _named(panel: Panel) -> Panel:
    names, group, group_name = panel.name_columns, 0, ""
    for row in panel.rows:
        labels = [as_shown(panel.grid.rows[row.at][at].text) if row.cells[at] is not EMPTY else "" for at in names]
        for at in names:
            row.cells[at] = replace(row.cells[at], kind=Kind.WORDS if row.cells[at].text else Kind.BLANK)
        filled = [cell for at, cell in enumerate(row.cells) if at not in names and cell.kind is not Kind.BLANK]
        is_title = len(filled) <= 2 and all(
            cell.kind is Kind.WORDS or re.match(r"(?i)p?\W*0?\.\d+$", cell.text) for cell in filled
        )
        if (
            any(labels)
            and is_title
            and not any(
                cell.kind is Kind.NUMBER and "p_value" not in roles(panel.heading(at))
                for at, cell in enumerate(row.cells)
                if at not in names
            )
        ):
            group, group_name = group + 1, ": ".join(filter(None, labels))
        elif len(list(filter(None, labels))) > 1:
            group, group_name = group + 1, ": ".join(filter(None, labels[:-1]))
        row.name, row.group, row.group_name = next(filter(None, reversed(labels)), ""), group, group_name
    return panel
