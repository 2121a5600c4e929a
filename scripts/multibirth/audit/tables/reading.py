"""Read a grid's estimates, model by model. What cannot be read is listed, and never stops the rest."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from multibirth.audit.article import Grid, Passage, as_shown
from multibirth.audit.estimate import HIGH, LOW, RATIO, Estimate, Place, is_centred
from multibirth.audit.notation import COEFFICIENT
from multibirth.audit.printed import Printed, read_number
from multibirth.audit.tables.cells import FIGURES, Content, Kind
from multibirth.audit.tables.columns import ModelColumns, models_of
from multibirth.audit.tables.headings import measure_of, names_no_ratio, roles
from multibirth.audit.tables.panels import Panel, Row, panels_of
from multibirth.audit.term_names import letters

_LINK = re.compile("logit|logistic|probit|cloglog", re.IGNORECASE)
_FIT_ROWS = {
    **dict.fromkeys(("n", "observations", "numberofobservations"), "n"),
    **{letters(key): key for key in ("aic", "bic", "null_deviance", "df_null", "df_residual")},
    "residualdeviance": "deviance",
}
_OTHER_FIT_ROWS = re.compile(
    r"(?i)likelihood|\br ?(2|²|.?squared)|hosmer|akaike|deviance|\bchi(\b|2|²|sq)|χ|^p\b|trend"
)


@dataclass
class ReadModel:
    panel: Panel
    columns: ModelColumns
    link: str
    estimates: dict[int, Estimate] = field(default_factory=dict)  # by their place among the panel's rows
    further: list[Estimate] = field(default_factory=list)  # that share a cell with one of those
    fit: dict[str, str] = field(default_factory=dict)

    @property
    def every(self) -> list[Estimate]:
        return [*self.estimates.values(), *self.further]


@dataclass(frozen=True)
class Garbled:
    """A cell among ratios and their intervals that is neither."""

    where: str
    subject: str
    text: str
    place: Place


@dataclass
class ReadTable:
    grid: Grid
    panels: list[Panel]
    models: list[ReadModel] = field(default_factory=list)
    garbled: list[Garbled] = field(default_factory=list)
    unread: list[Passage] = field(default_factory=list)

    def where(self, row: int, column: int | None = None) -> str:
        parts = [self.grid.label, f"row {row + 1}", "" if column is None else f"column {column + 1}"]
        return ", ".join(filter(None, parts))


def read_table(grid: Grid, is_alone: bool = False, usual_measure: str = "") -> ReadTable:
    table = ReadTable(grid, [panel for panel in panels_of(grid) if panel.rows])
    for panel in table.panels:
        found = models_of(panel, is_alone, usual_measure)
        if is_alone:
            _drop_shifted_rows(table, panel, found)
        for columns in found:
            table.models += _models(table, panel, columns, len(found) > 1)
        table.unread += _left_out(table, panel, is_alone)
    return table


def _drop_shifted_rows(table: ReadTable, panel: Panel, found: list[ModelColumns]) -> None:
    """A comma inside a cell of a CSV file moves the rest of its row along, and out past the headings."""
    headed = [at for at, cells in enumerate(panel.headings) if cells]
    last = max([*headed, *(at for model in found for at in model.columns.values())], default=len(panel.headings))
    shifted = {row.at for row in panel.rows if any(cell.kind in FIGURES for cell in row.cells[last + 1 :])}
    remedy = "Some of its figures stand under no heading. Add one, or put quotes around cells with a comma."
    table.unread += [Passage(table.where(at), remedy) for at in sorted(shifted)]
    panel.rows = [row for row in panel.rows if row.at not in shifted]


def _models(table: ReadTable, panel: Panel, columns: ModelColumns, has_neighbours: bool) -> list[ReadModel]:
    """One for each link that its rows are of."""
    own_link = _one_link(" ".join(panel.heading(at) for at in columns.columns.values()))
    link_column = next((at for at in panel.name_columns if letters(panel.heading(at)) == "link"), None)
    models: dict[str, ReadModel] = {}
    link, uses = _one_link(table.grid.caption) or "logit", Counter(row.name for row in panel.rows)
    for place, row in enumerate(panel.rows):
        link = _one_link(row.group_name if link_column is None else row.cells[link_column].text) or link
        model = models.setdefault(own_link or link, ReadModel(panel, columns, own_link or link))
        filled = [row.cells[at] for at in columns.columns.values() if row.cells[at].kind in FIGURES]
        if len(filled) == 1 and filled[0].kind is Kind.NUMBER and letters(row.name) in _FIT_ROWS:
            model.fit[_FIT_ROWS[letters(row.name)]] = filled[0].value
        elif filled and not (
            len(filled) == 1 and filled[0].kind is not Kind.WITH_INTERVAL and _OTHER_FIT_ROWS.search(row.name)
        ):
            is_plain = (
                not row.group_name
                or row.name in (row.group_name, "_cons")
                or _one_link(row.group_name)
                or (table.grid.label == "" and uses[row.name] == 1)
            )
            subject = (row.name if is_plain else f"{row.group_name}: {row.name}") or f"row {row.at + 1}"
            where = table.where(row.at, columns.effect if has_neighbours else None)
            if estimates := list(_estimates(table, model, row, where, subject)):
                model.estimates[place] = estimates[0]
                model.further += estimates[1:]
    for model in models.values():
        _drop_shared_tests(model)
    return [model for model in models.values() if model.estimates and _holds_what_it_says(table, model)]


def _estimates(table: ReadTable, model: ReadModel, row: Row, where: str, subject: str) -> Iterator[Estimate]:
    columns, effect = model.columns, row.cells[model.columns.effect]
    if effect.kind is Kind.REFERENCE:
        return
    if effect.kind is Kind.WORDS and not table.grid.label:
        table.unread.append(Passage(table.where(row.at, columns.effect), f'"{effect.text[:60]}" is not a number.'))
    found: dict[str, tuple[str, int]] = {}
    for role, at in columns.columns.items():
        cell = row.cells[at]
        if (figures := _figures(cell, role, roles(model.panel.heading(at)))) is not None:
            found |= {key: (text, at) for key, text in figures.items() if text}
        elif role in ("ratio", "interval") and columns.is_named and _is_a_broken_interval(cell):
            table.garbled.append(Garbled(where, subject, cell.text, (row.at, at)))
        elif cell.kind in FIGURES and columns.is_named:
            heading = model.panel.heading(at)
            table.unread.append(
                Passage(table.where(row.at, at), f'"{cell.text[:60]}" is not what "{heading[:60]}" should hold.')
            )
    numbers: dict[str, Printed] = {}
    for key, (text, _) in found.items():
        with suppress(ValueError):
            numbers[key] = read_number(text)
    if not numbers.keys() & {"ratio", "estimate"} or _is_a_reference(numbers):
        return
    keys = _keys(table, model, row, numbers)
    measure = COEFFICIENT if RATIO not in keys.values() else effect.measure or _measure_of_row(columns, row)
    is_one_cell = effect.kind is Kind.WITH_INTERVAL
    yield Estimate(
        where,
        subject,
        measure,
        {keys[key]: number for key, number in numbers.items()},
        {keys[key]: (row.at, found[key][1]) for key in numbers},
        tuple(mark for at in columns.columns.values() for mark in row.cells[at].marks),
        columns.is_named
        and (is_one_cell or (not table.grid.is_inferred and ("low" in numbers) == ("high" in numbers))),
    )
    for number, each in enumerate(effect.more, start=2):
        with suppress(ValueError):
            whole = dict(zip((RATIO, LOW, HIGH), map(read_number, (each.value, each.low, each.high)), strict=True))
            places = dict.fromkeys(whole, (row.at, columns.effect))
            yield Estimate(f"{where}, ratio {number}", subject, columns.measure, whole, places, is_sure=False)


def _is_a_reference(numbers: dict[str, Printed]) -> bool:
    """A ratio of 1, whose other cells are empty or filled in with 0 or 1."""
    values = {key: number.value for key, number in numbers.items()}
    if values.get("ratio") != 1 or values.get("estimate", 0) != 0:
        return False
    if "low" in values or "high" in values:
        return values.get("low") == values.get("high")
    return values.get("std_error", 0) == values.get("statistic", 0) == 0 and values.get("p_value", 0) < 0.9


def _measure_of_row(columns: ModelColumns, row: Row) -> str:
    return columns.measure if columns.is_named else measure_of(f"{row.name} {row.group_name}") or columns.measure


def _figures(cell: Content, role: str, named: list[str]) -> dict[str, str] | None:
    """None if the cell is not of a form that its column takes."""
    if cell.kind not in FIGURES:
        return {}
    if role in ("ratio", "estimate") and cell.kind is Kind.WITH_INTERVAL:
        return {role: cell.value, "low": cell.low, "high": cell.high, "p_value": cell.p}
    if role in ("ratio", "estimate") and cell.kind is Kind.PAIR:
        second = next((each for each in named if each in ("std_error", "p_value", "statistic")), None)
        return {role: cell.value, second: cell.second} if second else None
    if role in ("interval", "low") and cell.kind is Kind.INTERVAL:
        return {"low": cell.low, "high": cell.high}
    if role != "interval" and (
        cell.kind is Kind.NUMBER or (cell.kind is Kind.BRACKETED and role in ("std_error", "p_value"))
    ):
        is_doubtful = (
            role in ("ratio", "estimate") and re.fullmatch(r"\d{1,3},\d{3}", cell.text) and "." not in cell.value
        )
        return None if is_doubtful or (role == "ratio" and cell.text.endswith("%")) else {role: cell.value}
    if role in ("low", "high") and (limit := re.fullmatch(r"[(\[]?(-?[\d.]+)(?: ?[-,;)\]]| to)?", cell.text)):
        return {role: limit[1]}
    return None


def _is_a_broken_interval(cell: Content) -> bool:
    is_bracketed = cell.kind in (Kind.PAIR, Kind.ODD) and cell.text.count("(") == cell.text.count(")")
    return is_bracketed and bool(re.search(r"\d\.\d+\.\d|\d\.\.\d|\d\. \d.*\)|\d[.,] ?\d+[.,]\d+ ?-", cell.text))


def _keys(table: ReadTable, model: ReadModel, row: Row, numbers: dict[str, Printed]) -> dict[str, str]:
    """The keys of a term for these figures. An interval is of the effect that it surrounds."""
    keys = {key: key for key in numbers}
    is_ratio = "ratio" in numbers
    if numbers.keys() >= {"low", "high"}:
        limits = numbers["low"], numbers["high"]
        if is_ratio and "estimate" in numbers:
            is_ratio = is_centred((numbers["ratio"], *limits), True, 1) or not is_centred(
                (numbers["estimate"], *limits), False, 0.2
            )
        elif is_ratio and _is_a_difference(table, model, row, numbers["ratio"], *limits):
            return keys | {"ratio": "estimate", "low": "conf_low", "high": "conf_high"}
    elif is_ratio and "estimate" not in numbers and (model.columns.is_mixed or numbers["ratio"].value < 0):
        return keys | {"ratio": "estimate", "low": "conf_low", "high": "conf_high"}
    return keys | {"ratio": RATIO, "low": LOW if is_ratio else "conf_low", "high": HIGH if is_ratio else "conf_high"}


def _is_a_difference(table: ReadTable, model: ReadModel, row: Row, value: Printed, low: Printed, high: Printed) -> bool:
    """A column of ratios often holds a few differences of means, with or without a word to say so."""
    if min(value.value, low.value, high.value) < 0:
        return model.columns.is_mixed or not is_centred((value, read_number(low.text.lstrip("-")), high), True)
    is_allowed = (
        model.columns.is_mixed
        or not model.columns.is_named
        or bool(re.search(r"(?i)differen|coefficient", f"{table.grid.caption} {table.grid.notes}"))
    )
    is_said = bool(re.search(r"(?i)\bmean\b|\bmedian\b|differen", f"{row.name} {row.group_name}"))
    if not is_centred((value, low, high), True, 0.1):
        return (is_allowed or is_said) and is_centred((value, low, high), False, 0.1)
    return is_allowed and is_said and is_centred((value, low, high), False) and not low.value < 1 < high.value


def _drop_shared_tests(model: ReadModel) -> None:
    """A variable's overall test is printed beside one of its levels, whose neighbours then have none."""
    rows, places = model.panel.rows, [at for at, each in model.estimates.items() if each.whole]
    lacking = {at for at in places if "p_value" not in model.estimates[at].figures}
    for before, at, after in zip([-1, *places], places, [*places[1:], -1], strict=False):
        if any(other in lacking and rows[other].group == rows[at].group for other in (before, after)):
            model.estimates[at].figures.pop("p_value", None)


def _holds_what_it_says(table: ReadTable, model: ReadModel) -> bool:
    estimates, columns = model.every, model.columns
    is_linear = re.search(r"(?i)\blinear regression", table.grid.caption) and not re.search(
        "(?i)logi", table.grid.caption
    )
    if is_linear and not measure_of(table.grid.caption) and columns.measure in ("risk ratio", "hazard ratio"):
        return False  # "RR" is also a rate of breathing, and "HR" of the heart
    if not columns.is_named:
        around = f"{table.grid.caption} {table.grid.notes}"
        if re.search(r"(?i)\bmedians?\b|\bIQR\b|\blinear regression", around) and not measure_of(around):
            return False
        # With only the caption to go by, the figures must look like ratios too.
        whole = [each.whole for each in estimates if each.whole]
        centred = sum(is_centred(each, True, 0.15) for each in whole)
        # Rounding may centre a narrow interval on either scale. A mean's is centred on the plain one alone.
        is_likely = any(0.1 < each[0].value < 8 for each in whole) and centred >= sum(
            is_centred(each, False, 0.15) for each in whole
        )
        return (
            is_likely
            and centred >= 0.6 * len(estimates)
            and not all(names_no_ratio(each.subject) and "%" in each.subject for each in estimates)
        )
    keys = ("estimate", "std_error", "statistic")
    rows = [[each.figures[key].value for key in keys] for each in estimates if each.figures.keys() >= set(keys)]
    if len(rows) > 1 and all(
        value > 0 and abs(math.log(value) - z * error) < abs(value - z * error) / 10 for value, error, z in rows
    ):
        # R's broom keeps the heading `estimate` for exponentiated coefficients.
        place = table.grid.label or "The table"
        table.unread.append(Passage(place, f'The estimates under "{columns.label}" are odds ratios. Head them OR.'))
        return False
    return True


def _left_out(table: ReadTable, panel: Panel, is_alone: bool) -> Iterator[Passage]:
    """In an article, columns of intervals that were not taken for ratios. In a table alone, every column."""
    read = {at for model in table.models if model.panel is panel for at in model.columns.columns.values()}
    for at in range(len(panel.headings)):
        if at in read or at in panel.name_columns or not (kinds := panel.kinds(at)):
            continue
        heading, count = as_shown(panel.heading(at))[:80], kinds.count(Kind.WITH_INTERVAL)
        where = ", ".join(filter(None, [table.grid.label, f"column {at + 1}"]))
        if is_alone and not heading:
            yield Passage(where, "Its figures stand under no heading. Add one.")
        elif is_alone or measure_of(heading):
            yield Passage(where, f'The column "{heading}" was not checked.')
        elif count and not names_no_ratio(f"{heading} {table.grid.caption}") and "interval" in roles(heading):
            yield Passage(where, f'{count} figures with intervals under "{heading}" were not taken for ratios.')
        elif count and not heading:
            yield Passage(where, f"{count} figures with intervals have no heading to say what they are.")


def _one_link(text: str) -> str:
    links = {link.lower().replace("logistic", "logit") for link in _LINK.findall(text)}
    return links.pop() if len(links) == 1 else ""
