"""Counts of a mother's births, made into those before this delivery. Left with its babies, they predict twins."""

import numpy as np
import pandas as pd
from scipy.special import chdtr

from multibirth.arrays import Floats
from multibirth.counts.places import Places
from multibirth.counts.table import BABIES, ELIGIBLE, EVENT, MOST_EXPECTED, ORDER, PLACE, RECORDS
from multibirth.numbering import group_rows, numbered
from multibirth.records.problems import Fault
from multibirth.study import column_kinds
from multibirth.study.coding import Coding

COUNTS_A_CO_TWIN = "seems to count a twin born just before"  # `init` knows the fault by these words
HIGHEST_RANK = 30
BY_CHANCE = 1e-3


def births_before(cells: pd.DataFrame, name: str, coding: Coding, places: Places) -> Floats:
    """The values of a numeric variable, which change only if it is a parity."""
    variable = coding.variables[name]
    if variable.counts_a_co_twin:
        return _less_co_twins(cells, name, coding, places)
    if variable.parity in ("includes_delivery", "includes_babies"):
        return _less_this_delivery(cells, name, coding, places)
    if variable.is_parity(name) and not variable.parity and coding.event_is_multiple_birth:
        _refuse_leaking_parity(cells, name, places)
    return cells[name].to_numpy()


def co_twin_fault(name: str, lowest: float, may_be_overruled: bool = False) -> Fault:
    way, start = ("birth_order", 1) if lowest >= 1 else ("before_baby", 0)
    remedy = f"It counts from {start}, so write in the study file:  variables.{name}.parity: {way}"
    if may_be_overruled:
        remedy += f"\nOr, if twins share one value:  variables.{name}.parity: before"
    return Fault(f"{name} {COUNTS_A_CO_TWIN}, so it would seem to predict multiple births.", remedy)


def share_expected(cells: pd.DataFrame, name: str, coding: Coding) -> float:
    """Of the babies of multiple births, those that lose the expected number of co-twins, which is no whole number."""
    if not (len(cells) and coding.variables[name].counts_a_co_twin and coding.records.weights_babies):
        return 0.0
    multiples = cells[(cells[BABIES] > 1) & cells[name].notna()]
    return float(multiples[RECORDS][multiples[ORDER].isna()].sum() / max(multiples[RECORDS].sum(), 1))


def _less_co_twins(cells: pd.DataFrame, name: str, coding: Coding, places: Places) -> Floats:
    variable = coding.variables[name]
    earlier = cells[name].to_numpy() - (variable.parity == "birth_order")
    fault = Fault(
        "a birth order starts at 1.",
        f"Correct the cell or, if a first baby has 0, write:  variables.{name}.parity: before_baby",
    )
    places.refuse(cells[PLACE].to_numpy()[(earlier < 0) & cells[ELIGIBLE]], variable.columns(name)[0], fault)
    if not coding.records.weights_babies:
        return earlier  # the delivery has its babies' lowest value
    if _come_in_equal_pairs(cells, name, coding):
        reason = f"twins share one value of {name}, so it does not count a twin born just before."
        way = "includes_delivery" if variable.parity == "birth_order" else "before"
        places.problems.add("", "", Fault(reason, f"Write in the study file:  variables.{name}.parity: {way}"))
    if variable.bands and share_expected(cells, name, coding) > MOST_EXPECTED:
        reason = f"the records do not say which twin came first, so {name} is right only on average, and has no bands."
        places.problems.add("", "", Fault(reason, "Remove its bands, or name the column under records.order_in_set."))
    order, born = cells[ORDER].to_numpy(), cells[BABIES].clip(lower=1).to_numpy()
    # A stillborn first twin is not among the live births. But an expected value is not clipped, which would bias it.
    return np.where(np.isnan(order), earlier - (born - 1) / 2, np.maximum(earlier - (order - 1), 0))


def _shows_co_twins(cells: pd.DataFrame, name: str, coding: Coding) -> bool:
    values = pd.Series(cells[name].unique()).dropna()
    is_a_count = values.nunique() > 2 and values.min() in (0, 1) and (values == values.round()).all()
    if not is_a_count or coding.variables[name].is_babys_own(name):
        return False
    # If each second twin stands one above the first, odd and even values balance among like mothers' twins.
    twins = _twins(cells, name)
    mother = group_rows([np.zeros(len(twins), int), *map(numbered, _mothers_columns(twins, name, coding))])[0]
    babies = np.bincount(mother, twins[RECORDS])
    surplus = np.bincount(mother, twins[RECORDS] * (1 - 2 * (twins[name] % 2)))[babies > 1]
    imbalance = (surplus**2 / babies[babies > 1]).sum()
    # For unrelated babies each group would add about 1, and for twins who share a value, 2.
    return bool(imbalance < len(surplus) / 2 and chdtr(len(surplus), imbalance + 1) < BY_CHANCE / 10)


def refuse_counted_co_twins(cells: pd.DataFrame, name: str, coding: Coding, places: Places) -> None:
    """For babies that no key joins. In a sample twins seldom meet, and only the last two signs can show."""
    variable = coding.variables[name]
    if variable.counts_a_co_twin or not (coding.event_is_multiple_birth and coding.records.weights_babies):
        return
    is_a_rank = any(map(column_kinds.is_babys_rank, variable.columns(name)))
    if variable.has_levels and is_a_rank:
        remedy = (
            f"Replace its levels with bands, and add:  variables.{name}.parity: birth_order  (or before_baby, from 0)"
        )
        places.problems.add("", "", Fault(co_twin_fault(name, 1).reason, remedy))
    elif not variable.has_levels and _shows_co_twins(cells, name, coding):
        places.problems.add("", "", co_twin_fault(name, cells[name].min()))
    elif not variable.parity and (is_a_rank or (variable.is_parity(name) and _lacks_twins_at_the_lowest(cells, name))):
        places.problems.add("", "", co_twin_fault(name, cells[name].min(), may_be_overruled=True))


def _lacks_twins_at_the_lowest(cells: pd.DataFrame, name: str) -> bool:
    """No second twin has the lowest value, so it has about half of the multiple births that it should."""
    step = cells[name] - cells[name].min()
    (singles, multiples), (next_singles, next_multiples) = (
        [cells[RECORDS][(step == at) & (cells[EVENT] == event)].sum() for event in (0, 1)] for at in (0, 1)
    )
    if not min(singles, multiples, next_singles, next_multiples):
        return False
    log_ratio = np.log(multiples / singles * next_singles / next_multiples)
    return bool(log_ratio < min(np.log(0.7), -3 * np.sqrt(1 / multiples + 1 / next_multiples)))


def _come_in_equal_pairs(cells: pd.DataFrame, name: str, coding: Coding) -> bool:
    twins = _twins(cells, name)
    alike = group_rows(map(numbered, [twins[name], *_mothers_columns(twins, name, coding)]))[0]
    is_odd = np.bincount(alike, twins[RECORDS]) % 2 == 1
    return bool(len(is_odd) >= 20 and is_odd.mean() < 0.1)


def _twins(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    return cells[(cells[BABIES] == 2) & (cells[name] <= HIGHEST_RANK)]


def _mothers_columns(cells: pd.DataFrame, name: str, coding: Coding) -> list[pd.Series]:
    """The other variables that twins are likely to share."""
    others = ((other, each) for other, each in coding.variables.items() if other != name)
    return [cells[other] for other, each in others if not (each.is_babys_own(other) or each.is_parity(other))]


def _less_this_delivery(cells: pd.DataFrame, name: str, coding: Coding, places: Places) -> Floats:
    variable, place = coding.variables[name], cells[PLACE].to_numpy()
    recorded, column = cells[name].to_numpy(), variable.columns(name)[0]
    included: Floats = np.ones(len(cells))
    if variable.parity == "includes_babies":
        included = cells[BABIES].where(cells[BABIES] > 0).to_numpy(float, copy=True)
        event = cells[EVENT].to_numpy()
        if coding.records.assume_twins:
            included = np.where(np.isnan(included), event + 1, included)
        fault = Fault(
            "parity includes this delivery's babies, but the row does not say how many they are.",
            "Name the column of the number born:  records.born: COLUMN  or take all multiple births as twins:  "
            "records.assume_twins: true",
        )
        places.refuse(place[np.isnan(included) & ~np.isnan(event) & ~np.isnan(recorded)], column, fault)
    fault = Fault(
        f"the parity is too low for `{variable.parity}`: it would be negative before this delivery.",
        f"Correct the cell or, if parity counts only earlier births, write:  variables.{name}.parity: before",
    )
    places.refuse(place[recorded < included], column, fault)
    return recorded - included


def _refuse_leaking_parity(cells: pd.DataFrame, name: str, places: Places) -> None:
    """If parity counts this delivery's babies, no mother of twins has parity 1, and the outcome predicts itself."""
    known = cells[[name, EVENT, RECORDS]].dropna(subset=name)
    singles, multiples = (known[known[EVENT] == event] for event in (0, 1))
    if len(singles) and len(multiples) and singles[name].min() == 1 and multiples[name].min() >= 2:
        first_births = singles[RECORDS][singles[name] == 1].sum() / singles[RECORDS].sum()
        # Halved, since twins are indeed rarer at a first birth.
        if (1 - first_births / 2) ** multiples[RECORDS].sum() < 0.01:
            fault = Fault(
                f"{name} is 1 in many single births and no multiple one: it seems to count this delivery's babies.",
                f"Say how it is counted:  variables.{name}.parity: includes_babies  (or includes_delivery, or before)",
            )
            places.problems.add("", "", fault)
