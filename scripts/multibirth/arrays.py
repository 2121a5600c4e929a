"""Arrays whose rows each stand for several records."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from multibirth.parallel import blocks, side_by_side, summed

# numpy's stubs lose the dtype in most operations, so these names inform the reader rather than the type checker.
Floats = NDArray[Any]
Integers = NDArray[Any]
Flags = NDArray[Any]
Values = dict[str, Floats]  # by variable: a number as it is, a level as its position in the level list
Tables = dict[str, pd.DataFrame]

MANY_ROWS = 100_000


def as_count(total: float) -> float:
    """An int where it is whole, so that a table prints 969 and not 969.0."""
    return round(total) if abs(total - round(total)) < 1e-7 else float(total)


def round_step(least: ArrayLike) -> Floats:
    """The smallest of 1, 2, 5, 10, 20 and so on, or of their tenths and hundredths, that is at least this."""
    decade = 10 ** np.floor(np.log10(least))
    factor = np.asarray(least) / decade
    return decade * np.select([factor <= 1, factor <= 2, factor <= 5], [1, 2, 5], 10)


def to_step(values: ArrayLike, step: ArrayLike) -> Floats:
    """The nearest multiples, as the short decimals that they are meant to be."""
    return to_digits(np.multiply(np.round(np.divide(values, step)), step), 12)


def round_grid(low: float, high: float, points: int) -> Floats:
    """At most about so many round values, evenly spaced from one to the other."""
    return np.unique(to_step(np.linspace(low, high, 4 * points), round_step((high - low or 1) / points)))


def to_digits(values: ArrayLike, digits: int) -> Floats:
    return np.vectorize(lambda value: float(f"{value:z.{digits}g}"), otypes=[float])(values)


def quantiles(values: Floats, weights: Floats, probabilities: ArrayLike) -> Floats:
    """What R's default `quantile` gives once each value is repeated by its weight."""
    if len(values) > 10_000 and len(pd.unique(values[:10_000])) < 5_000:
        # To count tied values is quicker than to sort them.
        place, values = pd.factorize(values, use_na_sentinel=False)
        weights = np.bincount(place, weights)
    order = np.arange(len(values)) if (values[1:] > values[:-1]).all() else np.argsort(values)
    reached = np.cumsum(weights[order])
    position = max(reached[-1] - 1, 0) * np.asarray(probabilities, dtype=float)
    below = np.floor(position + 1e-9)
    low, high = (
        values[order[np.searchsorted(reached, rank, side="right").clip(max=len(order) - 1)]]
        for rank in (below, below + 1)
    )
    return low + (position - below).clip(min=0) * (high - low)


def inner_range(values: Floats, weights: Floats) -> tuple[float, float]:
    """The range less its sparse ends: there a model is unreliable, and an extreme is one patient's."""
    trim = min(max(0.005, 4 / max(weights.sum() - 1, 1)), 0.25)
    least, low, high, most = quantiles(values, weights, [0, trim, 1 - trim, 1]).tolist()
    return (low, high) if low < high else (least, most)


def compact(whole: Integers) -> Integers:
    """Numbers that are not negative, in as few bytes as hold them. Beware of adding them up."""
    return whole.astype(np.min_scalar_type(-1 - int(whole.max(initial=0))))


def by_link(found: Iterable[tuple[str, Tables]]) -> Tables:
    """Stack like-named tables, with the link as first column."""
    stacks = defaultdict(list)
    for link, tables in found:
        for name, table in tables.items():
            if len(table):
                table.insert(0, "link", link)
                stacks[name].append(table)
    return {name: pd.concat(stack, ignore_index=True) for name, stack in stacks.items()}


def sum_by(group: Integers, matrix: Floats, groups: int = 0) -> Floats:
    """Column sums within each group."""
    return np.column_stack([np.bincount(group, column, groups) for column in matrix.T])


def quadratic_forms(rows: Floats, matrix: Floats) -> Floats:
    """x'Mx for every row x."""
    return by_blocks(lambda block: np.einsum("ji,ij->i", matrix.T @ rows[block].T, rows[block]), len(rows))


def gram(x: Floats, weights: Floats) -> Floats:
    """X'WX, for weights that are not negative."""

    def of_block(block: slice) -> Floats:
        # A product with its own transpose takes half the work. For so small a result, `@` would keep the GIL.
        scaled = x[block] * np.sqrt(np.maximum(weights[block], 0))[:, None]
        return np.dot(scaled.T, scaled)

    return summed(of_block, len(x))


def by_blocks(function: Callable[[slice], Floats], rows: int) -> Floats:
    """A value for each row, with no temporary array larger than a block."""
    first, *others = blocks(rows)
    start = function(first)
    values = np.empty((rows, *start.shape[1:]), start.dtype)
    values[first] = start
    side_by_side(lambda block: np.copyto(values[block], function(block)), others)
    return values
