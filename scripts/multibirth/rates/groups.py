"""Put any variable's values into a few named groups."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, inner_range, round_step, sum_by, to_step
from multibirth.models.population import Population
from multibirth.numbering import renumbered
from multibirth.results.terms import UNKNOWN

MODEL_BANDS = 8
OTHER_BANDS = 30  # enough for a row a year


class Groups(NamedTuple):
    code: Integers  # of each cell
    names: list[str]  # of the groups that hold a record
    with_unknown: int | None = None  # the group that also holds the few unknown values


class Coarse(NamedTuple):
    """Groups, of a population that has only the cells that their rates need."""

    population: Population
    groups: Groups

    @classmethod
    def of(cls, population: Population, groups: Groups, variable: str | None = None) -> "Coarse":
        population, code = population.coarsened(groups.code, variable)
        return cls(population, groups._replace(code=code))


def variable_groups(population: Population) -> dict[str, Groups]:
    """The rows of every table of rates."""
    analysis, counts, groups = population.analysis, population.counts, {}
    for name in (name for name in counts.variables if name not in counts.averaged):
        bands = (MODEL_BANDS, analysis.hide_below) if name in analysis.predictors else (OTHER_BANDS, 0)
        groups[name] = grouped(name, population, *bands)
    return groups


def everyone(population: Population) -> Groups:
    return Groups(np.zeros(len(population.cells), np.int32), [""])


def grouped(variable: str, population: Population, most_bands: int, least_at_ends: int) -> Groups:
    """Levels as they are. Numbers fall into round bands with open ends, so that no label is one patient's value."""
    column, (values, place) = population.cells[variable], population.distinct(variable)
    known = ~np.isnan(values)
    if isinstance(column.dtype, pd.CategoricalDtype):
        code, names = values, list(column.cat.categories)
    elif known.any():
        outcomes = population.outcomes_of(variable)
        if variable in population.counts.expected and _is_whole(values[known & (outcomes[:, 0] > 0)]):
            values = np.floor(values).clip(min=0)  # of a few twins, parity is an expected value
        edges = _round_edges(values[known], outcomes[known].sum(axis=1), most_bands)
        held = sum_by(np.searchsorted(edges, values[known], side="right"), outcomes[known], len(edges) + 1)
        # An end band widens until it can be shown, which tells a reader more than several hidden ones.
        below = np.cumsum(held, axis=0)[:-1]
        roomy = np.minimum(below, held.sum(axis=0) - below).min(axis=1) >= least_at_ends
        edges = edges[roomy] if roomy.any() else edges
        code, names = np.searchsorted(edges, values, side="right").astype(float), _names(edges, values[known])
    else:
        code, names = values, []
    used, code = renumbered(np.where(known, code, len(names)).astype(int))
    return Groups(code.astype(np.int32).take(place), [[*names, UNKNOWN][index] for index in used])


def _round_edges(values: Floats, weights: Floats, most: int) -> Floats:
    low, high = inner_range(values, weights)
    width = float(round_step(max((high - low) / most, _is_whole(values)) or 1))
    first = np.floor(low / width) + 1
    # Rounded, so that an edge of 0.3 is the 0.3 that a record holds.
    return to_step(np.arange(first, max(first, np.floor(high / width)) + 1) * width, width)


def _names(edges: Floats, values: Floats) -> list[str]:
    whole = _is_whole(values)
    if whole:
        middle = [f"{a:.12g}" if b == a + 1 else f"{a:.12g}–{b - 1:.12g}" for a, b in pairwise(edges)]
    else:
        middle = [f"{a:.12g} to <{b:.12g}" for a, b in pairwise(edges)]
    bottom = f"{edges[0] - 1:.12g}" if whole and values.min() == edges[0] - 1 else f"<{edges[0]:.12g}"
    top = f"{edges[-1]:.12g}" if whole and values.max() == edges[-1] else f"≥{edges[-1]:.12g}"
    return [bottom, *middle, top]


def _is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())
