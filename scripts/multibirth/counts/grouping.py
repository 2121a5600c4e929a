"""Group equal rows, in order of first appearance."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from multibirth.counts.table import RECORDS, ROW
from multibirth.records.table import Integers

PLACE = ".place"  # where the cell's first record is: its table's number times TABLE_STEP, plus its row as shown
TABLE_STEP = 1 << 40


def group(codes: Iterable[Integers]) -> tuple[Integers, Integers]:
    """Each row's group and each group's first row, from columns of codes that start at 0."""
    key: Integers = np.zeros(1, np.int64)
    span = 1
    for column in codes:
        size = int(column.max(initial=0)) + 1
        if span * size >= 1 << 62:
            key, distinct = pd.factorize(key)
            span = len(distinct)
        key, span = key * size + column, span * size
    groups, distinct = pd.factorize(key)
    first = np.empty(len(distinct), np.int64)
    first[groups[::-1]] = np.arange(len(groups))[::-1]
    return groups, first


def number(values: np.ndarray | pd.Series) -> Integers:
    """Codes from 0 in order of appearance, with one for NaN too."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def collapse(cells: pd.DataFrame) -> pd.DataFrame:
    """One cell for each distinct combination, with its records summed and its first record's position."""
    groups, first = group(number(cells[name]) for name in cells if name not in (RECORDS, ROW, PLACE))
    records = np.zeros(len(first), np.int64)
    np.add.at(records, groups, cells[RECORDS].to_numpy())
    return cells.take(first).assign(**{RECORDS: records}).reset_index(drop=True)
