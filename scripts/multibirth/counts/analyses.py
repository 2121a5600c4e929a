"""Reduce the finished cells to each analysis's own counts."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from multibirth.arrays import Integers, compact
from multibirth.counts.cells import CELL, Cells
from multibirth.counts.table import (
    AFTER_MULTIPLE,
    AGE_BAND,
    BABIES,
    BOYS,
    ELIGIBLE,
    EVENT,
    GIRLS,
    RECORDS,
    ROW,
    SET_SIZE,
    SHARE,
    STRATUM,
    TIME,
    UNIT,
    WEIGHT,
    WOMAN,
    Counts,
    StudyCounts,
    cases_of,
    known_of,
)
from multibirth.numbering import group_rows, numbered_hashes
from multibirth.parallel import both
from multibirth.study.coding import Coding
from multibirth.study.formula import variables_of

_OF_EVERY_ANALYSIS = [EVENT, RECORDS, SHARE, WEIGHT, BABIES, STRATUM, ELIGIBLE, ROW]


def for_each_analysis(whole: Counts, members: pd.DataFrame, coding: Coding) -> StudyCounts:
    def counts(cells: pd.DataFrame, unit: str = UNIT) -> Counts:
        if not len(cells):
            return replace(whole, cells=cells)
        if unit in members:
            own, numbers = both(
                Cells(cells, members[[CELL, RECORDS]]).merged, partial(numbered_hashes, members[unit].to_numpy())
            )
            by_unit = _by_unit(own, numbers)
        else:
            own, by_unit = Cells(cells).merged(), None
        # Copied, as a view of one column would keep the whole of its part's file in memory.
        return replace(whole, cells=pd.DataFrame(dict(own.values.items()), copy=True), members=by_unit)

    mothers_unit = UNIT if coding.design.has_robust_errors and coding.design.unit else WOMAN
    return StudyCounts(
        counts(_deliveries(whole.cells, coding)),
        counts(_babies(whole.cells, coding)),
        counts(_mothers(whole.cells, coding), mothers_unit),
    )


def _by_unit(cells: Cells, unit: Integers) -> csr_array:
    if cells.values[STRATUM].any():
        unit = group_rows([cells.of_members(cells.values[STRATUM]), unit])[0]
    # No sum within a cell is more than the cell's own.
    records = cells.members[RECORDS].to_numpy(compact(cells.values[RECORDS].to_numpy()).dtype)
    entries = records, (unit.astype(np.int32, copy=False), cells.members[CELL].to_numpy())
    members = coo_array(entries, (unit.max() + 1, len(cells))).tocsr()
    members.data = compact(members.data)
    # Sums over millions of short rows are several times as fast when like lengths and near cells come together.
    length, first_cell = np.diff(members.indptr).clip(max=16) - 1, members.indices[members.indptr[:-1]]
    order = 4096 * length + first_cell // (len(cells) // 4096 + 1)
    return members[np.argsort(order.astype(np.uint16), kind="stable")]


def _deliveries(cells: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    own = cells[[*coding.variables, *_OF_EVERY_ANALYSIS, *(name for name in (AGE_BAND, TIME) if name in cells)]]
    if BOYS not in cells:
        return own
    is_a_pair = (cells[BOYS] + cells[GIRLS] == 2) & (cells[BABIES] <= 2) & (cells[EVENT] == 1)
    return own.assign(**{name: cells[name] * is_a_pair for name in (BOYS, GIRLS)})


def _babies(cells: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    if not coding.babies or not coding.babies.outcomes:
        return pd.DataFrame()
    amounts = [column(name) for name in coding.babies.outcomes for column in (known_of, cases_of)]
    own = cells[[*variables_of(coding.babies.terms), *_OF_EVERY_ANALYSIS, *amounts]].assign(**{SHARE: 1.0})
    if coding.records.weights_babies and not coding.design.unit:
        return own.assign(**{SET_SIZE: own[BABIES].clip(lower=1)})
    return own


def _mothers(cells: pd.DataFrame, coding: Coding) -> pd.DataFrame:
    if AFTER_MULTIPLE not in cells or not coding.event_is_multiple_birth:
        return pd.DataFrame()
    is_later = cells[ELIGIBLE] & cells[AFTER_MULTIPLE].notna()
    return cells[[*_OF_EVERY_ANALYSIS, AFTER_MULTIPLE]].assign(**{ELIGIBLE: is_later})
