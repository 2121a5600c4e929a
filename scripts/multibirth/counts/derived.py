"""Turn values as recorded into the variables of the model: parity before the delivery, scales, bands and levels."""

from itertools import pairwise

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.counts.part import Part
from multibirth.counts.places import Places
from multibirth.counts.table import BABIES, ELIGIBLE, EVENT, PLACE, RECORDS
from multibirth.records.levels import best_spelling, level_number, too_many_levels
from multibirth.records.problems import Fault, quoted
from multibirth.study.coding import MAX_LEVELS, Coding, Variable
from multibirth.study.spelling import fold

FEWEST_IN_A_REFERENCE = 5


def level_names(name: str, variable: Variable, parts: list[Part]) -> dict[float, str]:
    """Each level by its number: those declared, then those found, in alphabetical order with 2 before 10."""
    spellings: dict[str, list[str]] = {}
    for word in (word for part in parts for word in part.levels.get(name, [])):
        spellings.setdefault(fold(word), []).append(word)
    ordered = sorted(spellings, key=lambda folded: (0, int(folded), "") if folded.isdecimal() else (1, 0, folded))
    found = [best_spelling(spellings[folded]) for folded in ordered]
    return {level_number(level): level for level in [*(variable.levels or {}), *found]}


def derive(
    cells: pd.DataFrame, name: str, coding: Coding, levels: dict[float, str], places: Places
) -> Floats | pd.Categorical:
    variable, values = coding.variables[name], cells[name].to_numpy()
    if variable.has_levels:
        if variable.is_open:
            # Its declared levels are only spellings to expect, so one that these records lack is none of theirs.
            present = set(pd.unique(values))
            levels = {number: level for number, level in levels.items() if number in present}
        if len(levels) > MAX_LEVELS:
            places.problems.add("", "", too_many_levels(name))
        codes = pd.Index(list(levels), dtype=float).get_indexer(values)
        categories = _categories(codes, list(levels.values()), name, variable, places)
        return _led_by_a_common_level(categories, cells) if variable.is_open and not variable.reference else categories
    if variable.parity in ("includes_delivery", "includes_babies"):
        values = _parity_before(cells, name, coding, places)
    elif variable.is_parity(name) and not variable.parity and coding.event_is_multiple_birth:
        _refuse_leaking_parity(cells, name, places)
    values = (values - variable.subtract) / variable.divide_by
    if not variable.bands:
        return values
    known = ~np.isnan(values)
    # Rounded, so that a rescaled value on a boundary does not fall a hair below it.
    codes = np.where(known, np.searchsorted(variable.bands, np.round(values, 10), side="right"), -1)
    return _categories(codes, _band_names(variable.bands, values[known]), name, variable, places)


def _led_by_a_common_level(categories: pd.Categorical, cells: pd.DataFrame) -> pd.Categorical:
    """A stray word that happens to sort first must not be what every other level is compared with."""
    levels = list(categories.categories)
    sizes = np.bincount(categories.codes + 1, cells[RECORDS] * cells[ELIGIBLE], len(levels) + 1)[1:]
    common = [level for level, size in zip(levels, sizes, strict=True) if size >= FEWEST_IN_A_REFERENCE][:1]
    return categories.reorder_categories(common + [level for level in levels if level not in common])


def _parity_before(cells: pd.DataFrame, name: str, coding: Coding, places: Places) -> Floats:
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
    known = cells[cells[name].notna()]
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


def _band_names(cuts: list[float], values: Floats) -> list[str]:
    whole = all(cut == round(cut) for cut in cuts) and (values == np.round(values)).all()
    if whole:
        inner = [f"{low:.0f}" if high == low + 1 else f"{low:.0f}-{high - 1:.0f}" for low, high in pairwise(cuts)]
    else:
        inner = [f"{low:.12g} to <{high:.12g}" for low, high in pairwise(cuts)]
    return [f"<{cuts[0]:.12g}", *inner, f"{cuts[-1]:.12g}+"]


def _categories(codes: np.ndarray, levels: list[str], name: str, variable: Variable, places: Places) -> pd.Categorical:
    categories = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=str))
    if not variable.reference:
        return categories
    reference = [level for level in levels if fold(level) == fold(variable.reference)]
    if not reference:
        reason = f"variables.{name}.reference is {quoted(variable.reference)}, which is not one of its levels."
        places.problems.add("", "", Fault(reason, f"Choose among: {', '.join(levels)}."))
    return categories.reorder_categories(reference + [level for level in levels if level not in reference])
