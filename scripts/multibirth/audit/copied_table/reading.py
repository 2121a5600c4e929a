"""Turn the rows of a coefficient table into the content of a claims file."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from multibirth.audit.copied_table.cells import figures, is_reference
from multibirth.audit.copied_table.grid import Grid, read_grids
from multibirth.audit.copied_table.headings import EFFECTS, ModelColumns, blocks, roles
from multibirth.audit.printed import read_number
from multibirth.audit.term_names import letters
from multibirth.refusal import Refusal

Figures = dict[str, str]

MAX_PROBLEMS = 20
_LINK = re.compile("logit|logistic|probit|cloglog", re.IGNORECASE)
_NAME_HEADING = re.compile("|(term|variable|level|categor|characteristic|predictor|parameter|factor|covariate).*")
_FIT_ROWS = {"n": "n", "observations": "n", "numberofobservations": "n", "aic": "aic", "bic": "bic"}
_OTHER_FIT_ROWS = re.compile(
    r"likelihood|\br ?(2|²|.?squared)|hosmer|akaike|deviance|\bchi(\b|2|²|sq)|χ", re.IGNORECASE
)


@dataclass
class _Row:
    number: int
    name: str
    group: str  # the heading row above it, such as the variable of a level
    link: str
    cells: list[str]


def table_content(path: Path) -> dict[str, Any]:
    models: list[dict[str, Any]] = []
    notes: dict[str, dict[str, str]] = {}
    problems: list[str] = []
    grids = read_grids(path)
    for name, grid in grids.items():
        sheet = _Sheet(grid, f"sheet {name}, " if len(grids) > 1 else "")
        models += sheet.models()
        problems += [f"{path.name}, {problem}" for problem in sheet.problems]
        if unread := sheet.unread_headings():
            notes[f"{sheet.place}columns not read"] = {"text": f"These columns were not checked: {', '.join(unread)}."}
    if problems:
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS:] = [f"... and {len(problems) - MAX_PROBLEMS} more."]
        raise Refusal("\n".join(problems))
    if not models:
        raise Refusal(
            f"{path.name} has no table of coefficients. It needs a column of terms, and headings such as "
            "Estimate, SE, z, p or OR (95% CI), each in a cell of its own."
        )
    return {"models": models, "notes": notes}


class _Sheet:
    def __init__(self, grid: Grid, place: str) -> None:
        width = max(map(len, grid), default=0)
        self.place = place
        self.problems: list[str] = []
        self.grid = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in grid]
        self.top = next((at for at, row in enumerate(self.grid) if _is_heading_row(row)), len(grid))
        self.headings, self.spanners, self.body = self._head()
        self.blocks = blocks(["", *self.headings[1:]], self.spanners)
        self.has_decimal_points = any(re.search(r"\.\d", cell) for row in self.grid[self.body :] for cell in row[1:])

    def models(self) -> Iterator[dict[str, Any]]:
        rows = self._rows() if self.blocks else []
        if rows and roles(self.headings[0]) and any(re.match(r"\W*\d*[.,]\d", row.cells[0]) for row in rows):
            self.problems.append(
                f'{self.place}column "{self.headings[0]}" comes first. Put the terms\' names before it.'
            )
        title = " ".join(row[0] for row in self.grid[: self.top])
        labels = [block.label for block in self.blocks]
        for block in self.blocks:
            own_link = _one_link(" ".join([block.label, *(self.headings[at] for at in block.columns)]))
            for link in dict.fromkeys(row.link for row in rows):
                model = self._model(block, [row for row in rows if row.link == link])
                is_named = len(labels) > 1 and labels.count(block.label) == 1 and not own_link
                name = f"{self.place.removesuffix(', ')} {block.label if is_named else ''}"
                if model["terms"]:
                    yield model | {"link": own_link or link or _one_link(title) or "logit", "name": name.strip()}

    def unread_headings(self) -> list[str]:
        read = {at for block in self.blocks for at in block.columns} | set(self._name_columns())
        unread = (heading for at, heading in enumerate(self.headings) if at not in read and letters(heading) != "link")
        return [heading for heading in unread if heading and self.blocks]

    def _head(self) -> tuple[list[str], list[str], int]:
        """The headings, those above them, and the index of the first row below."""
        if self.top == len(self.grid):
            return [], [], self.top
        headings, above = self.grid[self.top], self.grid[self.top - 1] if self.top else []
        below = self.grid[self.top + 1] if self.top + 1 < len(self.grid) else []
        if any(roles(cell) for cell in below[1:]) and not any(re.search(r"\d[.,]\d", cell) for cell in below):
            return (
                [f"{upper} {lower}".strip() for upper, lower in zip(headings, below, strict=True)],
                above,
                self.top + 2,
            )
        # As in SPSS, "95% C.I. for Exp(B)" may stand over "Lower" and "Upper".
        joined = [
            f"{upper} {lower}" if "interval" in roles(upper) else lower
            for upper, lower in zip_longest(above, headings, fillvalue="")
        ]
        return joined, ["" if "interval" in roles(cell) else cell for cell in above], self.top + 1

    def _name_columns(self) -> list[int]:
        first_figure = min((at for block in self.blocks for at in block.columns), default=0)
        leading = [at for at in range(first_figure) if any(row[at] for row in self.grid[self.body :])]
        leading = [at for at in leading if letters(self.headings[at]) != "link"]
        named = [at for at in leading if self.headings[at] and _NAME_HEADING.fullmatch(letters(self.headings[at]))]
        return named or [at for at in leading if at == leading[0] or not self.headings[at]]

    def _rows(self) -> list[_Row]:
        names, read = self._name_columns(), [at for block in self.blocks for at in block.columns]
        link_column = next((at for at, heading in enumerate(self.headings) if letters(heading) == "link"), None)
        has_figures = [any(re.match(r"\W*\d", row[at]) for at in read) for row in self.grid]
        last = max((at for at, has in enumerate(has_figures) if has), default=0)
        rows: list[_Row] = []
        group = link = ""
        for at in range(self.body, last + 1):
            cells = self.grid[at]
            name = ": ".join(" ".join(cells[column].split()) for column in names if cells[column])
            link = link if link_column is None else cells[link_column].lower()
            if not any(cells[column] for column in read) or _is_heading_row(cells):
                group, link = name or group, _one_link(name) or link
            elif not name and rows and all(cells[column][:1] in "([" for column in read):
                rows[-1].cells = [
                    f"{upper} {lower}".strip() for upper, lower in zip(rows[-1].cells, cells, strict=True)
                ]
            else:
                rows.append(_Row(at + 1, name or f"row {at + 1}", group, link, cells))
                self._refuse_spill(rows[-1], max(read))
        return rows

    def _refuse_spill(self, row: _Row, last_read: int) -> None:
        for at in range(last_read + 1, len(row.cells)):
            if not any(self.headings[at:]) and re.search(r"\d", row.cells[at]):
                self._problem(
                    row, at, "stands under no heading. Add one, or put quotes around cells that hold a comma."
                )
                return

    def _model(self, block: ModelColumns, rows: list[_Row]) -> dict[str, Any]:
        model: dict[str, Any] = {"confidence": block.confidence}
        found: list[tuple[_Row, Figures]] = []
        for row in rows:
            filled = [row.cells[at] for at in block.columns if row.cells[at]]
            if len(filled) == 1 and letters(row.name) in _FIT_ROWS:
                model[_FIT_ROWS[letters(row.name)]] = filled[0]
            elif not any(map(is_reference, filled)) and not (len(filled) == 1 and _OTHER_FIT_ROWS.search(row.name)):
                found.append((row, self._figures(row, block)))
        # A row with nothing but a test is a variable's overall test, on unknown df.
        found = [(row, numbers) for row, numbers in found if numbers.keys() - {"statistic", "p_value"}]
        prefix = _interval_prefix(block, [numbers for _, numbers in found])
        if _holds_odds_ratios([numbers for _, numbers in found]):
            self.problems.append(f'{self.place}the estimates under "{block.label}" are odds ratios. Head them OR.')
        uses = Counter(row.name for row, _ in found)
        model["terms"] = {}
        for row, numbers in found:
            name = f"{row.group}: {row.name}" if uses[row.name] > 1 and row.group else row.name
            term = {f"{prefix}_{role}" if role in ("low", "high") else role: text for role, text in numbers.items()}
            model["terms"][f"{name} (row {row.number})" if name in model["terms"] else name] = term | {
                "where": f"{self.place}row {row.number}"
            }
        return model

    def _figures(self, row: _Row, block: ModelColumns) -> Figures:
        found: Figures = {}
        for at, named in block.columns.items():
            try:
                for role, text in figures(row.cells[at], named, self.has_decimal_points):
                    is_second = block.columns.get(at - 1) == ["interval"]
                    found[("high" if is_second else "low") if role == "limit" else role] = text
            except ValueError as error:
                self._problem(row, at, str(error))
        return found

    def _problem(self, row: _Row, at: int, remedy: str) -> None:
        column = f'"{self.headings[at]}"' if self.headings[at] else at + 1
        self.problems.append(f'{self.place}row {row.number}, column {column}: "{row.cells[at][:60]}" {remedy}')


def _is_heading_row(row: list[str]) -> bool:
    named = [roles(cell) for cell in row[1:]]
    has_effect = any(set(each[:1]) & set(EFFECTS) for each in named)
    return has_effect and not any(
        re.search(r"\d[.,]\d", cell) and not each for cell, each in zip(row[1:], named, strict=True)
    )


def _one_link(text: str) -> str:
    links = {link.lower().replace("logistic", "logit") for link in _LINK.findall(text)}
    return links.pop() if len(links) == 1 else ""


def _interval_prefix(block: ModelColumns, rows: list[Figures]) -> str:
    """Where the heading does not say, the interval is of the effect that it more often surrounds."""

    def surrounded(effect: str) -> tuple[int, bool]:
        whole = [
            [_value(row[key]) for key in ("low", effect, "high")]
            for row in rows
            if row.keys() >= {"low", effect, "high"}
        ]
        return sum(low <= value <= high for low, value, high in whole), effect in block.held

    effect = block.interval_of or max(reversed(EFFECTS), key=surrounded)
    return "conf" if effect == "estimate" else "odds_ratio"


def _holds_odds_ratios(rows: list[Figures]) -> bool:
    """R's broom keeps the heading `estimate` for exponentiated coefficients."""
    keys = ("estimate", "std_error", "statistic")
    whole = [[_value(row[key]) for key in keys] for row in rows if row.keys() >= set(keys)]
    return len(whole) > 1 and all(
        estimate > 0 and abs(math.log(estimate) - z * error) < abs(estimate - z * error) / 10
        for estimate, error, z in whole
    )


def _value(text: str) -> float:
    return read_number(text).value
