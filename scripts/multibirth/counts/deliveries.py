"""Join the babies of one delivery into one record, across files and across midnight."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, Integers
from multibirth.counts.cells import Cells, gathered
from multibirth.counts.parity import co_twin_fault
from multibirth.counts.places import Places
from multibirth.counts.table import (
    BABIES,
    BOYS,
    DAY,
    ELIGIBLE,
    EVENT,
    GIRLS,
    MOTHER,
    ORDER,
    PLACE,
    ROW,
    STRATUM,
    UNIT,
    WEIGHT,
    WHEN,
    WOMAN,
    cases_of,
    known_of,
)
from multibirth.numbering import numbered
from multibirth.records.problems import MAX_PER_COLUMN, Fault
from multibirth.study.coding import Coding
from multibirth.study.variable import Variable
from multibirth.study.vocabulary import MAX_BORN

# No two pregnancies of one mother end closer together than this.
SHORTEST_INTERVAL_DAYS = 150
FEWEST_RUNS = 3
_KEY_REMEDY = "Correct the rows or, if they are different deliveries, add a column that parts them to records.delivery."


def join_deliveries(
    files: Callable[[], Iterator[Cells]], coding: Coding, places: Places, levels: dict[str, dict[float, str]]
) -> Cells:
    """Nearly every baby is a delivery by itself. Only the others are made rows, to be set side by side."""
    repeated, of_multiples = _keys_to_join(files(), coding)
    others = []

    def singletons(cells: Cells) -> Cells:
        is_joined = pd.Series(_keys(cells, coding), copy=False).isin(repeated).to_numpy()
        is_joined = is_joined | cells.members[MOTHER].isin(of_multiples).to_numpy()
        others.append(cells.as_rows(is_joined))
        alone = cells.with_members(~is_joined, forgotten=[MOTHER, DAY])
        return Cells(alone.values.assign(**{BABIES: alone.values[BABIES].clip(lower=1)}), alone.members)

    alone = gathered(map(singletons, files()))
    if not len(babies := pd.concat(others, ignore_index=True)):
        return alone
    return alone.followed_by(Cells.of(_joined(babies, alone.values, coding, places, levels)))


def _keys(cells: Cells, coding: Coding) -> Integers:
    """Babies that are not of a multiple birth are joined only if they share this."""
    mother = cells.members[MOTHER].to_numpy().view(np.int64)
    return mother + cells.members[DAY].to_numpy().astype(np.int64) if coding.event_is_multiple_birth else mother


def _keys_to_join(files: Iterator[Cells], coding: Coding) -> tuple[Integers, Floats]:
    """The keys that occur twice, and the mothers whose babies may be joined across midnight."""
    keys, mothers = [], [np.empty(0)]
    for cells in files:
        keys.append(np.array(_keys(cells, coding)))
        if coding.event_is_multiple_birth:
            mothers.append(cells.members[MOTHER].to_numpy()[cells.of_members(cells.values[EVENT] != 0)])
    every = np.concatenate(keys)
    every.sort()
    return every[1:][every[1:] == every[:-1]], np.concatenate(mothers)


def _joined(
    babies: pd.DataFrame, alone: pd.DataFrame, coding: Coding, places: Places, levels: dict[str, dict[float, str]]
) -> pd.DataFrame:
    """One row for each delivery, in order of first appearance. A value that one baby lacks comes from another."""
    delivery = _number_deliveries(babies, coding, places)
    rows = np.bincount(delivery)
    place = babies[PLACE].to_numpy()
    eligible = babies[ELIGIBLE].to_numpy()
    first = _first(delivery, eligible, otherwise=_first(delivery, np.ones(len(delivery), bool)))
    joined = babies.drop(columns=[MOTHER, DAY]).take(first).reset_index(drop=True)
    babies = babies.assign(**{BABIES: babies[BABIES].where(babies[BABIES] > 0)})
    for name, column in _shared_columns(coding).items():
        if name not in babies:
            continue
        values = babies[name].to_numpy()
        known = ~np.isnan(values)
        variable = coding.variables.get(name)
        if variable and variable.counts_a_co_twin:
            joined[name] = values[_least(delivery, [values])]
            continue
        if variable and not variable.has_levels and not variable.is_babys_own(name) and _run_on(delivery, values):
            every = np.append(values, alone.get(name, []))
            if np.nanmin(every) in (0, 1) and np.nanmax(every) > 2:
                places.problems.add("", "", co_twin_fault(name, np.nanmin(every)))
                continue
        source, may_differ = (
            _first(delivery, known, otherwise=first),
            np.full(len(values), bool(variable and variable.source)),
        )
        # Midnight may part twins into two months, or their mother's two ages.
        if variable and (variable.from_first_baby or variable.reads_dates):
            order = babies[ORDER].fillna(MAX_BORN + 1).to_numpy() if ORDER in babies else np.zeros(len(values))
            born = [~known, order, babies[DAY].to_numpy()]
            source = _least(delivery, [*born, values])
            # Where nothing says who came first, a number takes its lowest value. A level has none.
            may_differ = np.any([each != each[source][delivery] for each in born], axis=0)
            may_differ |= variable.from_first_baby and not variable.has_levels
        joined[name] = values[source]
        differing = np.flatnonzero(known & (values != values[source][delivery]) & ~may_differ)
        explain = _explainer(name, coding, levels.get(name, {}))
        for index in differing[: MAX_PER_COLUMN + 1]:
            other = source[delivery[index]]
            fault = explain(places.name(place[other], place[index]), values[index], values[other])
            places.refuse(place[[index]], column, fault)
    for name in (name for name in babies if name in (BOYS, GIRLS) or name.startswith((known_of(""), cases_of("")))):
        joined[name] = np.bincount(delivery, babies[name]).astype(np.int8)
    if WHEN in babies:
        joined[WHEN] = babies[WHEN].to_numpy()[_least(delivery, [babies[WHEN].to_numpy()])]
    stated = joined[BABIES].fillna(0).to_numpy(np.int64)
    _refuse_wrong_sizes(joined, rows, stated, lambda chosen: place[chosen[delivery]], coding, places)
    lone_multiple = (rows == 1) & ((joined[EVENT] != 0) if coding.event_is_multiple_birth else False)
    joined[BABIES] = np.maximum(stated, np.where(lone_multiple, 0, rows))
    return joined.sort_values(ROW, kind="stable", ignore_index=True)


def _number_deliveries(babies: pd.DataFrame, coding: Coding, places: Places) -> Integers:
    mother, day = numbered(babies[MOTHER]), babies[DAY].to_numpy()
    order = np.lexsort((day, mother))
    mother, day = mother[order], day[order]
    starts = np.flatnonzero(np.concatenate([[True], (mother[1:] != mother[:-1]) | (day[1:] != day[:-1])]))
    sizes = np.diff(starts, append=len(order))
    # Each of these is one mother's babies of one day, set beside her next day's.
    gap = np.where(np.diff(mother[starts]) == 0, np.diff(day[starts]), np.inf)
    belong = np.ones(len(gap), bool)
    if coding.event_is_multiple_birth:
        # A key such as the day's serial number recurs daily, so only the parts of a multiple birth are joined.
        single = np.logical_or.reduceat(babies[EVENT].to_numpy()[order] == 0, starts)
        short = sizes < np.maximum(np.maximum.reduceat(babies[BABIES].to_numpy()[order], starts), 2)
        belong = ~single[1:] & ~single[:-1] & (short[1:] | short[:-1])
        apart = belong & short[1:] & short[:-1] & (gap > coding.records.days_apart) & (gap <= SHORTEST_INTERVAL_DAYS)
        place = babies[PLACE].to_numpy()[order[starts]]
        counted = np.logical_or.reduceat(babies[EVENT].to_numpy()[order] == 1, starts)
        for index in np.flatnonzero(apart & counted[1:] & counted[:-1])[: MAX_PER_COLUMN + 1]:
            other = places.name(place[index], place[index + 1])
            fault = Fault(
                f"this baby of a multiple birth was born {gap[index]:.0f} days after the same mother's in {other}.",
                f"Correct the date or, if they are one delivery, add:  records.days_apart: {gap[index]:.0f}",
            )
            places.refuse(place[[index + 1]], "", fault)
    is_new = np.concatenate([[True], ~belong | (gap > coding.records.days_apart)])
    delivery = np.empty(len(order), np.int64)
    delivery[order] = np.repeat(np.cumsum(is_new) - 1, sizes)
    return delivery


def _first(delivery: Integers, among: Flags, otherwise: Integers | None = None) -> Integers:
    """Each delivery's first row among these."""
    first = np.zeros(delivery.max() + 1, np.int64) if otherwise is None else otherwise.copy()
    rows = np.flatnonzero(among)[::-1]
    first[delivery[rows]] = rows
    return first


def _least(delivery: Integers, keys: list[Floats]) -> Integers:
    """Each delivery's row with the lowest keys, the first key deciding. NaN comes last."""
    order = np.lexsort([*reversed(keys), delivery])
    return order[np.flatnonzero(np.diff(delivery[order], prepend=-1))]


def _run_on(delivery: Integers, values: Floats) -> bool:
    """Whether the babies of most multiple births have consecutive values, as a count of earlier births gives them."""
    is_shared = (np.bincount(delivery, ~np.isnan(values)) > 1)[delivery] & ~np.isnan(values)
    sets = pd.Series(values[is_shared]).groupby(delivery[is_shared]).agg(["min", "max", "size"])
    runs = (sets["max"] - sets["min"] == sets["size"] - 1).sum()
    return bool(runs >= max(len(sets) / 2, FEWEST_RUNS))


def _shared_columns(coding: Coding) -> dict[str, str]:
    """What babies of one delivery have in common, with the column that each is read from."""
    columns = {name: next(iter(variable.columns(name)), "") for name, variable in coding.variables.items()}
    design = {
        WEIGHT: coding.design.weights,
        STRATUM: coding.design.strata,
        UNIT: coding.design.unit,
        WOMAN: coding.records.mother,
    }
    outcome = {EVENT: coding.outcome.column, BABIES: coding.born_column or coding.outcome.column}
    return columns | {name: column or "" for name, column in (outcome | design).items()}


def _explainer(name: str, coding: Coding, levels: dict[float, str]) -> Callable[[str, float, float], Fault]:
    remedy = _KEY_REMEDY
    if name in coding.variables:
        remedy += f"\n{_if_it_may_differ(name, coding.variables[name])}"
    if name == EVENT:
        levels = {1.0: "multiple birth" if coding.event_is_multiple_birth else "the event", 0.0: "not"}

    def explain(other_row: str, own: float, other: float) -> Fault:
        is_free_text = name in (UNIT, STRATUM, WOMAN) or (name in coding.variables and coding.variables[name].is_open)
        shown = "" if is_free_text else ': "{}" here, "{}" there'
        values = shown.format(*(levels.get(value, f"{value:g}") for value in (own, other)))
        return Fault(f"this baby and the one in {other_row} are of one delivery, but disagree{values}.", remedy)

    return explain


def _if_it_may_differ(name: str, variable: Variable) -> str:
    if variable.from_first_baby:
        return "Nothing says who was born first. Name the column that does, under records.order_in_set."
    if variable.is_parity(name):
        return f"If it counts a co-twin, write:  variables.{name}.parity: before_baby  (or birth_order, if from 1)"
    return f"If {name} may differ between babies, add:  variables.{name}.from_first_baby: true"


def _refuse_wrong_sizes(
    joined: pd.DataFrame,
    rows: Integers,
    stated: Integers,
    places_of: Callable[[Flags], Integers],
    coding: Coding,
    places: Places,
) -> None:
    eligible = joined[ELIGIBLE].to_numpy()
    single = eligible & (rows > 1) & (stated == 1)
    crowded = eligible & ~single & (rows > np.where(stated > 0, stated, MAX_BORN))
    places.refuse(
        places_of(single), "", Fault("these rows share a delivery that is recorded as a single birth.", _KEY_REMEDY)
    )
    places.refuse(places_of(crowded), "", Fault("these rows share a delivery, but outnumber its babies.", _KEY_REMEDY))
    multiple = (joined[EVENT] == 1).to_numpy() & coding.event_is_multiple_birth
    lone = multiple & (rows == 1)
    if lone.sum() >= 10 and lone.sum() > 0.5 * multiple.sum():
        fault = Fault(
            "most multiple births have only one row, so records.delivery does not bring their babies together.",
            "Name columns that twins share, such as the mother and the date, without the baby's number or time.\n"
            "If each row is a delivery, remove that key and write:  records.row: delivery",
        )
        places.refuse(places_of(lone), "", fault)
