"""Residuals and influence of single records, as R's boot::glm.diag and dfbeta give them on the ungrouped rows."""

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Flags, Floats, Tables, group_rows, quadratic_forms
from multibirth.counts.table import ROW
from multibirth.models.fit import Fit
from multibirth.models.inference import COOK_LIMITS, RESIDUAL_LIMIT
from multibirth.results.registry import PER_RECORD

DFBETA_LIMIT = 1
PLOT_GRID = 150


def influence_tables(fit: Fit) -> Tables:
    records = record_diagnostics(fit)
    return {
        "influence": threshold_table(records),
        "private/diagnostic_points": plot_points(records),
        PER_RECORD: records,
    }


def record_diagnostics(fit: Fit) -> pd.DataFrame:
    """A row for each cell, with the values that each one of its records has."""
    sample, pattern, is_event = fit.sample, fit.sample.pattern, fit.sample.is_event
    eta = sample.scaled @ fit.maximum.coefficients
    tails = fit.link.tails(eta)
    naive = np.linalg.inv((sample.scaled.T * (sample.total * tails.information)) @ sample.scaled)
    unit_leverage = tails.information * quadratic_forms(sample.scaled, naive)
    leverage = sample.weight * unit_leverage[pattern]
    # A record that fixes a coefficient by itself has no residual to standardise.
    room = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)

    sign = np.where(is_event, 1.0, -1.0)
    log_p, log_q = tails.log_p[pattern], tails.log_q[pattern]
    deviance = sign * np.sqrt(-2 * sample.weight * np.where(is_event, log_p, log_q))
    pearson = sign * np.sqrt(sample.weight) * np.exp((sign * (log_q - log_p) / 2).clip(max=300))
    pull = np.sqrt(sample.weight * tails.information[pattern]) * deviance / room
    dfbeta = {
        f"dfbeta {name}": (sample.scaled @ row)[pattern] * pull
        for name, row in zip(sample.basis.names, sample.to_original @ naive, strict=True)
    }
    columns = {
        "row": sample.cells[ROW].to_numpy(),
        "records": sample.records.astype(int),
        "pattern": pattern,
        "event": is_event,
        "linear_predictor": eta[pattern],
        "pearson": pearson,
        "deviance": deviance,
        "std_pearson": pearson / np.sqrt(room),
        "std_deviance": deviance / np.sqrt(room),
        "jackknife": sign * np.sqrt(deviance**2 + leverage * pearson**2 / room),
        "leverage": leverage,
        "pattern_leverage": (sample.total * unit_leverage)[pattern],
        "cook": leverage * pearson**2 / (room**2 * len(naive)),
    }
    return pd.DataFrame(columns | dfbeta, copy=False)


def threshold_table(records: pd.DataFrame) -> pd.DataFrame:
    """How many records pass each of the paper's thresholds. Its leverage threshold is lost; 2p/J is our choice."""
    dfbeta = records.filter(regex="^dfbeta ")
    patterns = records["pattern"].max() + 1
    largest_dfbeta = pd.Series(np.fmax.reduce([column.abs() for _, column in dfbeta.items()]))
    measures = [
        ("standardised deviance residual", records["std_deviance"].abs(), RESIDUAL_LIMIT),
        ("standardised Pearson residual", records["std_pearson"].abs(), RESIDUAL_LIMIT),
        ("jackknife residual", records["jackknife"].abs(), RESIDUAL_LIMIT),
        ("pattern leverage", records["pattern_leverage"], 2 * dfbeta.shape[1] / patterns),
        *(("Cook's distance", records["cook"], limit) for limit in COOK_LIMITS),
        ("DFBETA", largest_dfbeta, DFBETA_LIMIT),
    ]
    return pd.DataFrame(
        [(name, limit, size.max(), records["records"][size > limit].sum()) for name, size, limit in measures],
        columns=["measure", "threshold", "largest", "records_beyond"],
    )


def plot_points(records: pd.DataFrame) -> pd.DataFrame:
    """The four panels of boot::glm.diag.plots, with points that would overprint one another drawn once."""
    residual, cook, leverage = (records[name].to_numpy() for name in ("std_deviance", "cook", "leverage"))
    order = np.argsort(residual)
    count = records["records"].to_numpy()[order]
    last = np.cumsum(count)
    # Tied records fill a run of ranks. Points along it keep a large cell from shrinking to a dot.
    between = special.ndtr(np.linspace(-6, 6, 4 * PLOT_GRID)) * last[-1]
    ranks = np.concatenate([last, (last - count + 1)[count > 1], np.ceil(between)])
    offset = 0.375 if last[-1] <= 10 else 0.5
    panels = {
        "residuals": (records["linear_predictor"].to_numpy(), records["jackknife"].to_numpy()),
        "quantiles": (
            special.ndtri((ranks - offset) / (last[-1] + 1 - 2 * offset)),
            residual[order][np.searchsorted(last, ranks)],
        ),
        "leverage": (leverage / (1 - leverage).clip(min=1e-10), cook),
        "cases": (records["row"].to_numpy(dtype=float), cook),
    }
    tables = []
    for panel, (x, y) in panels.items():
        shown = _distinguishable(x, y)
        tables.append(pd.DataFrame({"panel": panel, "x": x[shown], "y": y[shown]}))
    return pd.concat(tables, ignore_index=True)


def _distinguishable(x: Floats, y: Floats) -> Flags:
    """One point from each occupied square of a grid finer than a marker, so no outlying point is lost."""
    finite, shown = np.flatnonzero(np.isfinite(y)), np.zeros(len(x), dtype=bool)
    if len(finite):
        across, up = (((v - v.min()) / (np.ptp(v) or 1) * PLOT_GRID).astype(int) for v in (x[finite], y[finite]))
        shown[finite[group_rows([across * (PLOT_GRID + 1) + up])[1]]] = True
        shown[[np.nanargmin(y), np.nanargmax(y)]] = True
    return shown
