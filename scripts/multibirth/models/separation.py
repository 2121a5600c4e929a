"""Decide whether the maximum-likelihood estimate exists."""

import numpy as np
from scipy.optimize import linprog

from multibirth.arrays import Floats
from multibirth.models.sample import Sample

ROWS_A_ROUND = 500


def separating_columns(sample: Sample) -> list[int]:
    """The columns of a direction in which the likelihood rises for ever. Empty if there is none."""
    rows = _signed_rows(sample)
    # Konis's linear programme. Few of its constraints bind, so they join only once a solution breaks them.
    active = np.zeros(len(rows), dtype=bool)
    while True:
        direction = linprog(-rows.mean(axis=0), A_ub=-rows[active], b_ub=np.zeros(active.sum()), bounds=(-1, 1)).x
        margin = rows @ direction
        broken = np.flatnonzero((margin < -1e-9) & ~active)
        if not len(broken):
            return list(np.flatnonzero(np.abs(direction) > 1e-7)) if margin.max() > 1e-6 else []
        active[broken[np.argsort(margin[broken])[:ROWS_A_ROUND]]] = True


def _signed_rows(sample: Sample) -> Floats:
    if sample.matched:
        return sample.matched.with_matrix(sample.scaled).case_minus_control()
    return np.concatenate([sample.scaled[sample.events > 0], -sample.scaled[sample.others > 0]])
