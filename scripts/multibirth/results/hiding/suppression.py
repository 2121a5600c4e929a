"""The three ways to hide a figure: blank it with enough others, round it, or drop its row."""

import numpy as np
import pandas as pd

from multibirth.arrays import Flags, Floats, to_step


def is_small(counts: Floats | pd.Series | float, below: int) -> Flags:
    """Zero is small too: that none of a group had twins is a fact about each woman in it."""
    return np.asarray(counts, dtype=float) < below - 1e-9


def is_few(counts: Floats | pd.Series | float, below: int) -> Flags:
    """Small, where zero would stand for nobody."""
    return is_small(counts, below) & (np.asarray(counts, dtype=float) > 1e-9)


def suppressed(counts: Floats, below: int, given: Flags) -> Flags:
    """Which rows of counts to hide, where the columns' totals are known.

    A row with a small count goes. So do the smallest others, until the hidden rows include one that is not small and
    hold twice the limit in each column. Then even a reader who knows this rule cannot tell how they share it.
    """
    small = is_small(counts, below).any(axis=1)
    hidden = small | given
    for row in np.argsort(counts.sum(axis=1), kind="stable"):
        is_covered = hidden.sum() > 1 and (hidden & ~small).any() and (counts[hidden].sum(axis=0) >= 2 * below).all()
        if is_covered or not hidden.any():
            break
        hidden[row] = True
    return np.asarray(hidden)


def roughly(counts: Floats | pd.Series, below: int) -> Floats:
    """To a multiple of twice the limit. The limit itself stands for any count from 1 to below that."""
    counts = np.asarray(counts, dtype=float)
    return np.where(is_few(counts, 2 * below), below, to_step(counts, 2 * below))


def blank(table: pd.DataFrame, rows: Flags | pd.Series | bool, only: str | tuple[str, ...] = "") -> pd.DataFrame:
    """Blank the figures of these rows, or only those whose columns begin so, and mark the rows as hidden."""
    rows = np.broadcast_to(np.asarray(rows, dtype=bool), len(table))
    if not rows.any():
        return table
    figures = [name for name in table.select_dtypes("number") if name.startswith(only)]
    return table.assign(**{name: table[name].where(~rows) for name in figures}, hidden=rows | table["hidden"])


def without(table: pd.DataFrame, rows: Flags | pd.Series | list[bool] | bool) -> pd.DataFrame:
    return table[~np.broadcast_to(np.asarray(rows, dtype=bool), len(table))]
