"""Residuals and influence of single records, as R's boot::glm.diag and dfbeta give them on the ungrouped rows."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from multibirth.arrays import MANY_ROWS, Floats, Integers, Tables, by_blocks
from multibirth.counts.table import ROW
from multibirth.models.fit import Fit
from multibirth.models.inference import COOK_LIMITS, RESIDUAL_LIMIT
from multibirth.models.maxima import likelihood
from multibirth.numbering import group_rows
from multibirth.parallel import blocks, side_by_side

DFBETA_LIMIT = 1
PLOT_GRID = 150


Columns = dict[str, Any]
LISTED_AT_ONCE = 100_000  # beside the drawing, each of NumPy's calls waits for the GIL, so they must be few
LARGEST_PLOTTED = 1e37  # single precision holds it, and serves a figure
PLOTTED = ("linear_predictor", "jackknife", "std_deviance", "cook", "leverage")


def has_influence(fit: Fit) -> bool:
    return fit.sample.analysis.predicts and fit.link.is_binomial and not fit.sample.design.is_mixed


def influence_tables(fit: Fit) -> Tables:
    """The values of all the records are too many to hold, so each block is summed up by itself."""
    sample, naive = fit.sample, _naive_covariance(fit)
    plotted = {name: np.empty(len(sample.cells), np.float32) for name in PLOTTED}

    def of_block(block: slice) -> list[tuple[str, float, float, int]]:
        records = record_diagnostics(fit, naive, block)
        for name in PLOTTED:
            plotted[name][block] = records[name].clip(-LARGEST_PLOTTED, LARGEST_PLOTTED)
        return _beyond_thresholds(records, 2 * len(naive) / len(sample.scaled))

    rows = []
    for found in zip(*side_by_side(of_block, blocks(len(sample.cells))), strict=True):
        measure, threshold, largest, beyond = zip(*found, strict=True)
        rows.append((measure[0], threshold[0], np.fmax.reduce(largest), sum(beyond)))
    own = {"row": sample.cells[ROW].to_numpy(), "records": sample.records}
    table = pd.DataFrame(rows, columns=["measure", "threshold", "largest", "records_beyond"])
    return {"influence": table, "private/diagnostic_points": plot_points(plotted | own)}


def each_record(fits: list[Fit]) -> Iterator[pa.Table]:
    """In blocks."""
    for fit in filter(has_influence, fits):
        naive = _naive_covariance(fit)
        for block in blocks(len(fit.sample.cells), LISTED_AT_ONCE):
            records = record_diagnostics(fit, naive, block)
            link = pa.DictionaryArray.from_arrays(np.zeros(len(records["row"]), np.int8), [fit.link.name])
            table = pa.table({"link": link} | records)
            yield table.cast(pa.schema(field.with_nullable(False) for field in table.schema))


def _naive_covariance(fit: Fit) -> Floats:
    """At the estimates, from the likelihood, which minimum chi-square does not use."""
    if fit.method != "minimum_chi_square":
        return fit.naive_covariance
    return np.linalg.inv(likelihood(fit.sample, fit.link).information(fit.maximum.coefficients))


def record_diagnostics(fit: Fit, naive: Floats, cells: slice) -> Columns:
    """For each of these cells, the values that each one of its records has."""
    sample = fit.sample
    pattern, is_event, weight = sample.pattern[cells], sample.is_event[cells], sample.weight[cells]
    x = sample.scaled[pattern].T
    eta = fit.maximum.coefficients @ x
    tails, moves = fit.link.tails(eta), naive @ x
    unit_leverage = tails.information * np.einsum("ij,ij->j", x, moves)
    leverage = weight * unit_leverage
    # A record that fixes a coefficient by itself has no residual to standardise.
    room = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)

    sign = np.where(is_event, 1.0, -1.0)
    log_p, log_q = tails.log_p, tails.log_q
    deviance = sign * np.sqrt(-2 * weight * np.where(is_event, log_p, log_q))
    pearson = sign * np.sqrt(weight) * np.exp((sign * (log_q - log_p) / 2).clip(max=300))
    pull = np.sqrt(weight * tails.information) * deviance / room
    dfbeta = zip(sample.basis.names, sample.to_original @ moves * pull, strict=True)
    columns = {
        "row": sample.cells[ROW].to_numpy()[cells],
        "records": sample.records[cells].astype(int),
        "pattern": pattern,
        "event": is_event,
        "linear_predictor": eta,
        "pearson": pearson,
        "deviance": deviance,
        "std_pearson": pearson / np.sqrt(room),
        "std_deviance": deviance / np.sqrt(room),
        "jackknife": sign * np.sqrt(deviance**2 + leverage * pearson**2 / room),
        "leverage": leverage,
        "pattern_leverage": sample.total[pattern] * unit_leverage,
        "cook": leverage * pearson**2 / (room**2 * len(naive)),
    }
    return columns | {f"dfbeta {name}": values for name, values in dfbeta}


def _beyond_thresholds(records: Columns, leverage_limit: float) -> list[tuple[str, float, float, int]]:
    """How many records pass each of the paper's thresholds. Its leverage threshold is lost; 2p/J is our choice."""
    dfbeta = reduce(np.fmax, (np.abs(values) for name, values in records.items() if name.startswith("dfbeta ")))
    measures = [
        ("standardised deviance residual", np.abs(records["std_deviance"]), RESIDUAL_LIMIT),
        ("standardised Pearson residual", np.abs(records["std_pearson"]), RESIDUAL_LIMIT),
        ("jackknife residual", np.abs(records["jackknife"]), RESIDUAL_LIMIT),
        ("pattern leverage", records["pattern_leverage"], leverage_limit),
        *(("Cook's distance", records["cook"], limit) for limit in COOK_LIMITS),
        ("DFBETA", dfbeta, DFBETA_LIMIT),
    ]
    return [(name, limit, np.fmax.reduce(size), records["records"] @ (size > limit)) for name, size, limit in measures]


def plot_points(records: Columns) -> pd.DataFrame:
    """The four panels of boot::glm.diag.plots, with points that would overprint one another drawn once."""
    residual, cook, leverage = (records[name] for name in ("std_deviance", "cook", "leverage"))
    order = np.argsort(residual)
    count, rising = records["records"].take(order), residual.take(order)
    last = np.cumsum(count)
    # Tied records fill a run of ranks. Points along it keep a large cell from shrinking to a dot.
    between = special.ndtr(np.linspace(-6, 6, 4 * PLOT_GRID)) * last[-1]
    ends = np.ones(len(last), bool)
    if len(last) > MANY_ROWS:
        # Those points then trace the curve, but for its steep stretches.
        height = np.floor(np.nan_to_num(rising) * (PLOT_GRID / (np.nanmax(rising) - rising[0])))
        ends[1:-1] = height[:-2] != height[2:]
    ranks = np.concatenate([last[ends], (last - count + 1)[ends & (count > 1)], np.ceil(between)])
    offset = 0.375 if last[-1] <= 10 else 0.5
    panels = {
        "residuals": (records["linear_predictor"], records["jackknife"]),
        "quantiles": (
            special.ndtri((ranks - offset) / (last[-1] + 1 - 2 * offset)),
            rising[np.searchsorted(last, ranks)],
        ),
        "leverage": (leverage / (1 - leverage).clip(min=1e-10), cook),
        "cases": (records["row"], cook),
    }
    tables = []
    for panel, (x, y) in panels.items():
        shown = _distinguishable(x, y)
        tables.append(pd.DataFrame({"panel": panel, "x": x[shown].astype(float), "y": y[shown].astype(float)}))
    return pd.concat(tables, ignore_index=True)


def _distinguishable(x: Floats, y: Floats) -> Integers:
    """One point from each occupied square of a grid finer than a marker, so no outlying point is lost."""
    if not (is_finite := np.isfinite(y)).all():
        return np.flatnonzero(is_finite)[_distinguishable(x[is_finite], y[is_finite])]
    if not len(y):
        return np.empty(0, int)
    sides = [(values, values.min(), np.ptp(values) or 1) for values in (x, y)]

    def square(block: slice) -> Integers:
        across, up = (((values[block] - low) / span * PLOT_GRID).astype(np.int16) for values, low, span in sides)
        return across * (PLOT_GRID + 1) + up

    return np.union1d(group_rows([by_blocks(square, len(y))])[1], [y.argmin(), y.argmax()])
