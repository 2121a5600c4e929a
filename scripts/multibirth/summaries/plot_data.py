"""What the covariate plots show, in each copy of the report."""

from itertools import combinations

import numpy as np
import pandas as pd

from multibirth.arrays import quantiles, round_step, to_step
from multibirth.counts.table import EVENT
from multibirth.models.sample import Sample
from multibirth.numbering import group_rows
from multibirth.rates.groups import Groups, grouped

MAX_MATRIX_VARIABLES = 6
MATRIX_BANDS = 8


def boxes(sample: Sample) -> pd.DataFrame:
    """Tukey's boxes of the model's first number, by outcome. A shared one has no outliers, and no extreme."""
    rows = []
    for variable in list(sample.quartiles)[:1]:
        distinct, outcomes, weighted = (
            sample.distinct(variable).values,
            *(sample.outcomes_of(variable, each) for each in (False, True)),
        )
        order = np.argsort(distinct)
        for event in (False, True):
            chosen = order[outcomes[order, int(event)] > 0]
            values, held, weighted_count = distinct[chosen], outcomes[chosen, int(event)], weighted[chosen, int(event)]
            q1, median, q3 = quantiles(values, weighted_count, [0.25, 0.5, 0.75])
            outside = np.abs(values - (q1 + q3) / 2) > 2 * (q3 - q1)
            reaching = np.minimum(np.cumsum(held), np.cumsum(held[::-1])[::-1])
            for below in sample.copies:
                reach = np.append(values[~outside & ((reaching >= below) | (below == 1))], [q1, q3])
                box, outliers = np.array([reach.min(), q1, median, q3, reach.max()]), values[outside].tolist()
                if below > 1:
                    box, outliers = to_step(box, round_step((np.ptp(box) or 1) / 200)), []
                rows.append((variable, event, below, *box, outliers))
    columns = ["variable", "event", "hide_below", "low", "q1", "median", "q3", "high", "outliers"]
    return pd.DataFrame(rows, columns=columns)


def pair_bins(sample: Sample) -> pd.DataFrame:
    """For each pair of variables, the width of each occupied square's circle as a share of the pair's widest."""
    shown = {EVENT: Groups(sample.is_event.astype(int), ["no", "yes"])}
    shown |= {
        name: grouped(name, sample, MATRIX_BANDS, 0)
        for name in sample.basis.variables[:MAX_MATRIX_VARIABLES]
        if name not in sample.counts.averaged
    }
    merged, first = group_rows(each.code for each in shown.values())
    shown, deliveries = (
        {name: each._replace(code=each.code[first]) for name, each in shown.items()},
        np.bincount(merged, sample.deliveries),
    )
    rows = []
    for (across, x), (up, y) in combinations(shown.items(), 2):
        shape = (len(x.names), len(y.names))
        exact = np.bincount(x.code * shape[1] + y.code, deliveries, np.prod(shape)).reshape(shape)
        for below in sample.copies:
            named = [np.flatnonzero((exact.sum(axis=axis) >= below) | (below == 1)) for axis in (1, 0)]
            held = exact[np.ix_(*named)]
            if below > 1:
                held = np.where(held < below, 0, to_step(held, 2 * below).clip(min=below))
            column, row = np.nonzero(held)
            size = np.ceil(np.sqrt(held[column, row] / held.max(initial=0)) * 8) / 8
            names = ([each.names[at] for at in kept] for each, kept in zip((x, y), named, strict=True))
            rows.append((across, up, below, *names, column.tolist(), row.tolist(), size.tolist()))
    columns = ["across", "up", "hide_below", "across_names", "up_names", "column", "row", "size"]
    return pd.DataFrame(rows, columns=columns)
