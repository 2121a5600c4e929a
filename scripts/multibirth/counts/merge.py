"""Merge the files' parts into the study's counts, or refuse them with every problem listed."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.counts import account
from multibirth.counts.analyses import for_each_analysis
from multibirth.counts.cells import Cells, gathered
from multibirth.counts.deliveries import join_deliveries
from multibirth.counts.derived import derive, level_names
from multibirth.counts.history import histories
from multibirth.counts.maternal_age import standard_bands, steps_a_year
from multibirth.counts.parity import share_expected
from multibirth.counts.part import Part, TableRead
from multibirth.counts.places import Places
from multibirth.counts.plausibility import wrong_guesses
from multibirth.counts.table import (
    AFTER_MULTIPLE,
    AGE_BAND,
    BABIES,
    BOYS,
    ELIGIBLE,
    EVENT,
    GIRLS,
    RECORDS,
    ROW,
    SHARE,
    STRATUM,
    TABLE_STEP,
    TIME,
    WEIGHT,
    WOMAN,
    Counts,
    StudyCounts,
    cases_of,
    known_of,
)
from multibirth.numbering import numbered
from multibirth.records.problems import Problem, describe, describe_for_log
from multibirth.records.unit_of_rows import ARE_BABIES, IN_DOUBT
from multibirth.refusal import Refusal
from multibirth.study.coding import Coding

MAX_SHOWN = 300
NOT_LOGGED = "A log keeps no text of a cell. A run on your own computer prints the values and the remedies."
# Smaller tables than this may be alike by chance.
FEWEST_TO_COMPARE = 20


def merge_parts(parts: list[Part], coding: Coding, has_study_file: bool = True) -> StudyCounts:
    places = Places([table for part in parts for table in part.tables])
    problems = [problem for part in parts for problem in part.problems] + list(_copies(places.tables))
    levels = {name: level_names(name, variable, parts) for name, variable in coding.variables.items()}
    cells = _merged(parts, coding, places, levels)
    expected = {name: share for name in coding.variables if (share := share_expected(cells.values, name, coding))}
    years = _years_a_unit(cells.values, coding)
    eligible = pd.DataFrame({EVENT: [], RECORDS: []})
    if len(cells):
        cells = _finished(cells, coding, places, levels)
        eligible = Cells(cells.values).where(cells.values[ELIGIBLE].to_numpy()).values
    problems += places.problems.listed()
    problems = problems or list(_nothing_to_fit(eligible, parts, coding))
    if problems := problems or list(wrong_guesses(eligible, parts, coding, has_study_file)):
        logged = f"{describe_for_log(problems[:MAX_SHOWN])}\n{NOT_LOGGED}"
        raise Refusal(_message(problems, parts, has_study_file), logged)
    flow = account.flow(parts, coding, int(eligible[RECORDS].sum()))
    mothers = None
    if WOMAN in cells.members:
        mothers = cells.members[WOMAN][cells.of_members(cells.values[ELIGIBLE] & cells.values[EVENT].notna())].nunique()
    counts = Counts(cells.values, flow, account.notes(parts, coding), coding.synthetic, expected, mothers, years)
    return for_each_analysis(counts, cells.members, coding)


def _years_a_unit(cells: pd.DataFrame, coding: Coding) -> float | None:
    name = coding.age_variable or ""
    steps = name in cells and not coding.variables[name].is_categorical and steps_a_year(cells[name])
    return coding.variables[name].divide_by / steps if steps else None


def _merged(parts: list[Part], coding: Coding, places: Places, levels: dict[str, dict[float, str]]) -> Cells:
    def files() -> Iterator[Cells]:
        rows = tables = 0
        for part in parts:
            if len(cells := part.cells()):
                yield cells.moved(rows, tables * TABLE_STEP)
            rows, tables = rows + part.rows_read, tables + len(part.tables)

    if not any(map(len, files())):
        return Cells()
    if coding.records.delivery:
        return join_deliveries(files, coding, places, levels)
    return gathered(files())


def _finished(merged: Cells, coding: Coding, places: Places, levels: dict[str, dict[float, str]]) -> Cells:
    if WOMAN in merged.members:
        merged = Cells.of(_with_histories(merged.as_rows(), coding))
    if not coding.design.is_survey:
        merged = merged.where(merged.values[ELIGIBLE].to_numpy())
    if coding.records.delivery or WOMAN in merged.members:
        merged = merged.in_order()
    cells = merged.values
    variables = {name: derive(cells, name, coding, levels[name], places) for name in coding.variables}
    babies = cells[BABIES].to_numpy()
    finished = {
        EVENT: cells[EVENT].to_numpy(),
        RECORDS: cells[RECORDS].to_numpy(np.int64),
        SHARE: 1 / np.maximum(babies, 1) if coding.records.weights_babies else np.ones(len(cells)),
        WEIGHT: cells[WEIGHT].to_numpy() if WEIGHT in cells else np.ones(len(cells)),
        BABIES: babies.astype(np.int8),
        STRATUM: numbered(cells[STRATUM]) if STRATUM in cells else np.zeros(len(cells), np.int8),
        ELIGIBLE: cells[ELIGIBLE].to_numpy(),
        ROW: cells[ROW].to_numpy(),
    }
    carried = (
        name for name in cells if name in (AFTER_MULTIPLE, BOYS, GIRLS) or name.startswith((known_of(""), cases_of("")))
    )
    finished |= {name: cells[name].to_numpy() for name in carried}
    age, time = coding.age_variable, coding.time_variable
    if age and (bands := standard_bands(cells[age], levels[age])) is not None:
        finished[AGE_BAND] = bands.astype(np.int8)
    if time and coding.compares_rates:
        finished[TIME] = _as_time(cells[time], levels[time])
    return Cells(pd.DataFrame(variables | finished, copy=False), merged.members)


def _with_histories(cells: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    cells = cells[cells[WOMAN].notna()] if not coding.design.is_survey else cells
    found, is_eligible = histories(cells), cells[ELIGIBLE].to_numpy()
    columns = {
        name: np.where(is_eligible, found[each.history], np.nan)
        for name, each in coding.variables.items()
        if each.history
    }
    if "earlier_multiple" in found:
        columns[AFTER_MULTIPLE] = np.where(found["earlier_deliveries"] > 0, found["earlier_multiple"], np.nan)
    return cells.assign(**columns)


def _as_time(values: pd.Series, levels: dict[float, str]) -> Floats:
    """Levels stand at the middle of the years in their names, or else at their places in the list."""
    if not levels:
        return values.to_numpy()
    years = {number: list(map(int, re.findall(r"\b\d{4}\b", name))) for number, name in levels.items()}
    places = {number: np.mean(named) if all(years.values()) else at for at, (number, named) in enumerate(years.items())}
    return values.map(places).to_numpy(float)


def _copies(tables: list[TableRead]) -> Iterator[Problem]:
    remedy = "Leave one out of records.files, or name the sheets to read under records.sheets."
    tables = [table for table in tables if table.records]
    total = sum(table.content for table in tables)
    first: dict[tuple[int, int], TableRead] = {}
    for table in (table for table in tables if table.records >= FEWEST_TO_COMPARE):
        original = first.setdefault((table.records, table.sequence), table)
        if original is not table:
            yield Problem(
                table.place, "", f"it holds the same records as {original.place}: they would count twice.", remedy
            )
        elif len(tables) > 2 and (2 * table.content - total) % (1 << 64) == 0:
            yield Problem(table.place, "", "it holds the records of all the others: they would count twice.", remedy)


def _nothing_to_fit(eligible: pd.DataFrame, parts: list[Part], coding: Coding) -> Iterator[Problem]:
    place = parts[0].file if len(parts) == 1 else "the record files"
    classes = set(eligible[EVENT].dropna().unique())
    column = next((table.headings.get(coding.outcome.column or "", "") for part in parts for table in part.tables), "")
    if not any(sum(part.filtered) for part in parts):
        yield Problem(place, "", "there are no records below the headings.", "Check that this is the right file.")
    elif not len(eligible):
        yield Problem(place, "", "no records pass the filters.", "Check the values under records.filters.")
    elif not classes:
        yield Problem(place, column, "the outcome is unknown in every record.", "Check outcome.column.")
    elif len(classes) == 1:
        event = "the event (multiple birth)" if coding.event_is_multiple_birth else "the event"
        reason = f"there is only one outcome class: {'every' if 1 in classes else 'no'} record has {event}."
        yield Problem(
            place, column, reason, "A model needs both. Check outcome.event, outcome.nonevent and any filters."
        )


def _message(problems: list[Problem], parts: list[Part], has_study_file: bool) -> str:
    message = describe(problems[:MAX_SHOWN])
    if len(problems) > MAX_SHOWN:
        message += f"\n... and {len(problems) - MAX_SHOWN:,} more problems. Mend these and run again."
    if not has_study_file:
        file = PurePath(parts[0].file)
        command = shlex.join(["multibirth", "init", file.name, "--out", f"{file.name.split('.')[0]}.yaml"])
        if ARE_BABIES in message or IN_DOUBT in message:
            message += "\nOr answer with  --row baby  or  --row delivery  (under snakemake, --config row=baby)."
        message += f"\nThis run had no study file. To draft one from the records:  {command}"
    return message
