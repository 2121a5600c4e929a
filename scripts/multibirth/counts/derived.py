"""Turn values as recorded into the variables of the model: parity before the delivery, scales, bands and levels."""

from itertools import pairwise

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.counts.parity import births_before, refuse_counted_co_twins
from multibirth.counts.part import Part
from multibirth.counts.places import Places
from multibirth.counts.table import ELIGIBLE, RECORDS
from multibirth.records.levels import best_spelling, level_number, too_many_levels
from multibirth.records.problems import Fault, quoted
from multibirth.study.coding import Coding
from multibirth.study.spelling import fold
from multibirth.study.variable import MAX_LEVELS, Variable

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
    refuse_counted_co_twins(cells, name, coding, places)
    if variable.has_levels:
        if variable.is_open:
            # Its declared levels are only spellings to expect, so one that these records lack is none of theirs.
            present = set(pd.unique(values))
            levels = {number: level for number, level in levels.items() if number in present}
        if len(levels) > MAX_LEVELS:
            places.problems.add("", "", too_many_levels(name))
        codes = pd.Index(list(levels), dtype=float).get_indexer(values)
        return _categories(codes, list(levels.values()), cells, name, variable, places)
    values = births_before(cells, name, coding, places)
    if variable.counts_a_co_twin and variable.bands:
        values = np.floor(values).clip(min=0)  # the few that are expected values
    values = values / variable.divide_by
    if not variable.bands:
        return values
    known = ~np.isnan(values)
    # Rounded, so that a rescaled value on a boundary does not fall a hair below it.
    cuts = np.round(np.add(variable.bands, variable.centre), 10).tolist()
    codes = np.where(known, np.searchsorted(cuts, np.round(values, 10), side="right"), -1)
    return _categories(codes, _band_names(cuts, values[known]), cells, name, variable, places)


def _band_names(cuts: list[float], values: Floats) -> list[str]:
    whole = all(cut == round(cut) for cut in cuts) and (values == np.round(values)).all()
    if whole:
        inner = [f"{low:.0f}" if high == low + 1 else f"{low:.0f}-{high - 1:.0f}" for low, high in pairwise(cuts)]
    else:
        inner = [f"{low:.12g} to <{high:.12g}" for low, high in pairwise(cuts)]
    return [f"<{cuts[0]:.12g}", *inner, f"{cuts[-1]:.12g}+"]


def _categories(
    codes: np.ndarray, levels: list[str], cells: pd.DataFrame, name: str, variable: Variable, places: Places
) -> pd.Categorical:
    sizes = dict(
        zip(levels, np.bincount(codes + 1, cells[RECORDS] * cells[ELIGIBLE], len(levels) + 1)[1:], strict=True)
    )
    reference = []
    if variable.reference:
        reference = [level for level in levels if fold(level) == fold(variable.reference)]
        if not reference:
            reason = f"variables.{name}.reference is {quoted(variable.reference)}, which is not one of its levels."
            places.problems.add("", "", Fault(reason, f"Choose among: {', '.join(levels)}."))
    elif variable.commonest_first:
        reference = sorted(levels, key=lambda level: -sizes[level])[:1]
    elif variable.is_open:
        # A stray word that happens to sort first must not be what every other level is compared with.
        reference = [level for level in levels if sizes[level] >= FEWEST_IN_A_REFERENCE][:1]
    categories = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=str))
    return categories.reorder_categories(reference + [level for level in levels if level not in reference])
