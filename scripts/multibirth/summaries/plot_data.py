"""What the covariate plots show. No mark in them stands for fewer records than the study hides."""

from itertools import combinations

import numpy as np
import pandas as pd

from multibirth.arrays import quantiles
from multibirth.counts.table import EVENT
from multibirth.models.sample import Sample
from multibirth.summaries.bands import Groups, grouped

MAX_MATRIX_VARIABLES = 6
MATRIX_BANDS = 8


def boxes(sample: Sample, hide_below: int) -> pd.DataFrame:
    """Tukey's boxes of the model's first number, by outcome."""
    rows = []
    for variable in list(sample.quartiles)[:1]:
        for event in (False, True):
            chosen = sample.is_event == event
            values, place = np.unique(sample.cells[variable].to_numpy()[chosen], return_inverse=True)
            held, weighted_count = (
                np.bincount(place, part[chosen]).astype(float) for part in (sample.deliveries, sample.weighted_count)
            )
            if held.sum() < hide_below:
                continue
            q1, median, q3 = quantiles(values, weighted_count, [0.25, 0.5, 0.75])
            outside = np.abs(values - (q1 + q3) / 2) > 2 * (q3 - q1)
            safe = (np.cumsum(held) >= hide_below) & (np.cumsum(held[::-1])[::-1] >= hide_below)
            reach = np.append(values[~outside & (safe | (hide_below == 1))], [q1, q3])
            outliers = values[outside & ((held >= hide_below) | (hide_below == 1))].tolist()
            rows.append((variable, event, reach.min(), q1, median, q3, reach.max(), outliers))
    return pd.DataFrame(rows, columns=["variable", "event", "low", "q1", "median", "q3", "high", "outliers"])


def pair_bins(sample: Sample, hide_below: int) -> pd.DataFrame:
    """For each pair of variables, each occupied square's count as a share of the pair's fullest."""
    shown = {EVENT: Groups(sample.is_event.astype(int), ["no", "yes"])}
    shown |= {
        name: grouped(sample.cells[name], sample, MATRIX_BANDS, 0)
        for name in sample.basis.variables[:MAX_MATRIX_VARIABLES]
    }
    rows = []
    for (across, x), (up, y) in combinations(shown.items(), 2):
        held = np.bincount(x.code * len(y.names) + y.code, sample.deliveries)
        square = np.flatnonzero(held >= hide_below if hide_below > 1 else held)
        # Coarse sizes, from which a hidden square cannot be worked out.
        size = np.ceil(np.sqrt(held[square] / held.max()) * 8) / 8
        column, row = np.divmod(square, len(y.names))
        rows.append((across, up, x.names, y.names, column.tolist(), row.tolist(), size.tolist()))
    return pd.DataFrame(rows, columns=["across", "up", "across_names", "up_names", "column", "row", "size"])
