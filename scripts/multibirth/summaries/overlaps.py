"""Where one variable's rows can be worked out from another's, as a district's can from its region's."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from multibirth.arrays import Floats, Integers, sum_by
from multibirth.models.population import Population
from multibirth.numbering import group_rows
from multibirth.rates.groups import Groups

COLUMNS = ["rows", "is_part", "least_outcome", "least_total"]


def overlaps(population: Population, groups: list[Groups]) -> pd.DataFrame:
    """Sets of rows of the rates table, from two variables, that hold the same records between them."""
    if population.hide_below == 1 or len(groups) < 2:
        return pd.DataFrame()
    merged, first = group_rows(each.code for each in groups)
    held = population.outcomes_by(merged, len(first))
    starts = np.cumsum([1, *(len(each.names) for each in groups)])  # the first row is everyone's
    rows = [start + each.code[first] for start, each in zip(starts, groups, strict=False)]
    found = (block for pair in combinations(rows, 2) for block in _blocks(*pair, held, population.hide_below))
    return pd.DataFrame(found, columns=COLUMNS)


def _blocks(one: Integers, other: Integers, held: Floats, below: int) -> Iterator[tuple[list[int], bool, float, float]]:
    """Two rows are joined if they share a record. A block is all that is joined up."""
    pair, first = group_rows([one, other])
    one, other, held, size = one[first], other[first], sum_by(pair, held), other.max() + 1
    block = connected_components(coo_array((np.ones(len(one)), (one, other)), (size, size)), directed=False)[1][one]
    joins = np.bincount(np.concatenate([one, other]))
    blocks = [block == each for each in np.unique(block) if held[block == each].sum() >= below]
    for chosen in blocks:
        rows = np.union1d(one[chosen], other[chosen])
        # With no loop among the joins, as where two sets of age bands interleave, subtraction gives every join.
        inner = held[chosen & (joins[one] > 1) & (joins[other] > 1) & (chosen.sum() < len(rows))]
        if len(blocks) > 1 or len(inner):
            yield rows.tolist(), len(blocks) > 1, inner.min(initial=below), inner.sum(axis=1).min(initial=below)
