"""Put any variable's values into a few named groups."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.models.arrays import Floats, Ints, inner_range
from multibirth.models.sample import numbers

UNKNOWN = "not recorded"


class Groups(NamedTuple):
    code: Ints  # of each cell
    names: list[str]  # of the groups that hold a record


def grouped(column: pd.Series, weights: Floats, most_bands: int) -> Groups:
    """Levels as they are. Numbers fall into round bands with open ends, so that no label is one patient's value."""
    values = numbers(column)
    known = ~np.isnan(values)
    if isinstance(column.dtype, pd.CategoricalDtype):
        code, names = values, list(column.cat.categories)
    elif known.any():
        edges, names = _bands(values[known], weights[known], most_bands)
        code = np.searchsorted(edges, values, side="right").astype(float)
    else:
        code, names = values, []
    used, renumbered = np.unique(np.where(known, code, len(names)).astype(int), return_inverse=True)
    return Groups(renumbered, [[*names, UNKNOWN][index] for index in used])


def _bands(values: Floats, weights: Floats, most: int) -> tuple[Floats, list[str]]:
    low, high = inner_range(values, weights)
    whole = bool((values == np.rint(values)).all())
    least = max((high - low) / most, 1 if whole else 0) or 1
    decade = 10 ** np.floor(np.log10(least))
    width = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
    first = np.floor(low / width) + 1
    # Rounded, so that an edge of 0.3 is the 0.3 that a record holds.
    edges = np.array(
        [float(f"{step * width:.12g}") for step in np.arange(first, max(first, np.floor(high / width)) + 1)]
    )
    if not whole:
        middle = [f"{a:.12g} to <{b:.12g}" for a, b in pairwise(edges)]
    else:
        middle = [f"{a:.12g}" if width == 1 else f"{a:.12g}–{b - 1:.12g}" for a, b in pairwise(edges)]
    single = whole and width == 1
    bottom = f"{edges[0] - 1:.12g}" if single and values.min() == edges[0] - 1 else f"<{edges[0]:.12g}"
    top = f"{edges[-1]:.12g}" if single and values.max() == edges[-1] else f"≥{edges[-1]:.12g}"
    return edges, [bottom, *middle, top]
