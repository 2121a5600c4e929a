"""Figures of what the models estimate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from multibirth.arrays import round_step, to_digits, to_step
from multibirth.figures.style import COLOURS, GREY, MARKERS, labelled_rows, legend, panels, say_left_out, series, wrap
from multibirth.results.copy import Results, link_name
from multibirth.results.digits import HIDDEN, as_printed, coarse_interval, ratio
from multibirth.results.effect_lines import REFERENCE, Line, effect_lines

MAX_PANELS = 4
CURVE_POINTS = 31
MAX_FOREST_ROWS = 60


def forest(results: Results) -> Figure | None:
    is_exact = results.study.method == "exact"
    found = results.rows("coefficients") if is_exact else results.effects("odds_ratios")
    found = [row for row in found if np.isfinite(row.odds_ratio) or row.hidden]
    rows = found[:MAX_FOREST_ROWS]
    lines = [Line(results.term(row.term), row) for row in rows] if is_exact else list(effect_lines(results, rows))
    shown = [
        (label, row.odds_ratio, row.odds_ratio_low, row.odds_ratio_high)
        if row
        else (label, 1 if is_reference else np.nan, np.nan, np.nan)
        for label, row, is_reference in lines
    ]
    texts = {at: REFERENCE for at, line in enumerate(lines) if line.is_reference}
    texts |= {at: HIDDEN for at, line in enumerate(lines) if line.row and not np.isfinite(line.row.odds_ratio)}
    if not any(np.isfinite(row.odds_ratio) for row in rows) or not (figure := forest_plot(shown, texts=texts)):
        return None
    say_left_out(figure, ("coefficients" if is_exact else "effects") in results.abridged, MAX_FOREST_ROWS, len(found))
    return figure


def forest_plot(
    rows: Sequence[tuple[str, float, float, float]],
    pooled: Sequence[int] = (),
    texts: dict[int, str] | None = None,
    measure: str = "Odds ratio",
    rounded: Sequence[int] = (),
) -> Figure | None:
    """Ratios on a log axis. An interval that runs off it ends in an arrow, and a row of NaN is a heading.

    `texts` stand in for some rows' numbers.
    """
    printed = [ratio(*row[1:]) if np.isfinite(row[1]) else "" for row in rows]
    if not any(printed):
        return None
    for index in rounded:
        printed[index] = coarse_interval(*rows[index][1:]) or printed[index]
    printed = [(texts or {}).get(index, text) for index, text in enumerate(printed)]
    figure, axes = labelled_rows([row[0] for row in rows], 0.22, right=max(0.15 + 0.068 * max(map(len, printed)), 1))
    for index, text in enumerate(printed):
        axes.text(1.04, index, text, transform=axes.get_yaxis_transform(), va="center", size=8.5)
        if not text:
            axes.get_yticklabels()[index].set_fontweight("bold")
    value, low, high = np.array([as_printed(*row[1:], least=2) for row in rows]).T
    ends = np.log(np.concatenate([np.concatenate([low, high]).clip(1e-3, 1e3), value.clip(1e-12, 1e12), [1]]))
    left, right = np.exp(
        np.array([np.nanmin(ends), np.nanmax(ends)])
        + np.array([-0.06, 0.06]) * (np.nanmax(ends) - np.nanmin(ends) or 1)
    )
    y, is_pooled = np.arange(len(rows)), np.isin(np.arange(len(rows)), pooled)
    axes.axvline(1, color=GREY, linewidth=0.8, linestyle="--")
    axes.hlines(y, low.clip(left, right), high.clip(left, right), color=np.where(is_pooled, COLOURS[1], COLOURS[0]))
    axes.plot(value[~is_pooled], y[~is_pooled], "s", color=COLOURS[0], markersize=5)
    axes.plot(value[is_pooled], y[is_pooled], "D", color=COLOURS[1], markersize=6)
    for beyond, edge, marker in ((low < left, left, "<"), (high > right, right, ">")):
        if beyond.any():
            axes.plot(np.full(beyond.sum(), edge), y[beyond], marker, color=COLOURS[0], markersize=5, clip_on=False)
    ticks = _ratio_ticks(left, right)
    axes.set(xscale="log", xlim=(left, right), xlabel=f"{measure} (95% CI), log scale")
    axes.set_xticks(ticks)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda tick, _: f"{tick:g}"))
    return figure


def _ratio_ticks(left: float, right: float) -> list[float]:
    if right / left < 2.5:
        return [tick for tick in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(left, right) if left <= tick <= right]
    factors = (1, 2, 3, 5) if right / left < 8 else (1, 2, 5) if right / left < 40 else (1,)
    stride = int(np.ceil(np.log10(right / left) / 4))
    ticks = (factor * 10.0**power for power in range(-15, 16) if power % stride == 0 for factor in factors)
    return [tick for tick in ticks if left <= tick <= right]


def predicted_chances(results: Results) -> Figure | None:
    curves = _numeric_curves(results, results.table("predictions", link=results.lead))
    if not curves:
        return None
    figure, axes = panels(len(curves[:MAX_PANELS]), 3.0)
    drawn = 0
    for panel, (variable, table) in zip(axes, curves, strict=False):
        groups = list(table.groupby("group", sort=False))[: len(COLOURS)]
        lines = [_band(panel, group, index) for index, (_, group) in enumerate(groups)]
        if groups[0][0]:
            legend(panel, lines, [str(name) for name, _ in groups])
        _name_axes(panel, results, variable)
        drawn += len(lines)
    total = sum(table["group"].nunique() for _, table in curves)
    say_left_out(figure, "predictions" in results.abridged, drawn, total, "curves")
    return figure


def link_comparison(results: Results) -> Figure | None:
    table = results.table("predictions")
    if len(results.study.links) < 2 or not len(table):
        return None
    in_first_group = table["group"] == table.groupby("variable")["group"].transform("first")
    curves = _numeric_curves(results, table[in_first_group].drop(columns=["conf_low", "conf_high"]))
    if curves:
        variable, table = curves[0]
        figure, (axes,) = panels(1, 3.0)
        links = table.groupby("link", sort=False)
        lines = [
            axes.plot(each["value"], 100 * each["probability"], **series(i))[0] for i, (_, each) in enumerate(links)
        ]
        _name_axes(axes, results, variable)
    else:
        found = results.rows("predictions", link=results.lead)
        rows = found[:MAX_FOREST_ROWS]
        figure, axes = labelled_rows([f"{results.label(row.variable)}: {row.level}" for row in rows], top=0.5)
        lines = [
            axes.plot(
                to_digits(100 * each["probability"][: len(rows)], 3),
                range(len(rows)),
                MARKERS[i],
                color=COLOURS[i],
                fillstyle="none",
            )[0]
            for i, (_, each) in enumerate(table.groupby("link", sort=False))
        ]
        axes.set_xlabel("Predicted chance (%)")
        say_left_out(figure, "predictions" in results.abridged, len(rows), len(found))
    place = {} if curves else {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 4, "borderaxespad": 0}
    legend(axes, lines, [link_name(link) for link in results.study.links], **place)
    return figure


def spline_curves(results: Results) -> Figure | None:
    curves = _numeric_curves(results, results.table("spline_curves"))
    if not curves:
        return None
    figure, axes = panels(len(curves[:MAX_PANELS]), 3.0)
    say_left_out(figure, "spline_curves" in results.abridged, MAX_PANELS, len(curves), "curves")
    for panel, (variable, table) in zip(axes, curves, strict=False):
        lines = [_band(panel, table, 0), *panel.plot(table["value"], 100 * table["straight"], **series(1))]
        legend(panel, lines, ["spline", "the model"])
        _name_axes(panel, results, variable)
    return figure


def _numeric_curves(results: Results, table: pd.DataFrame) -> list[tuple[Any, pd.DataFrame]]:
    """Redrawn between round ends and no finer than the eye sees, so that no coordinate is a record's value."""
    curves = []
    for variable, rows in table.dropna(subset="value").groupby("variable", sort=False):
        low, high = results.rows("private/variables", variable=variable)[0].range
        grid = np.linspace(low, high, CURVE_POINTS)
        chances = rows.filter(["probability", "conf_low", "conf_high", "straight"])
        step, lines = round_step(np.fmax(chances.max().max() - chances.min().min(), 1e-9) / 1000), []
        for _, line in rows.groupby(list(rows.filter(["link", "group"])), sort=False):
            redrawn = {name: to_step(np.interp(grid, line["value"], line[name]), step) for name in chances}
            lines.append(line.iloc[np.zeros(len(grid), dtype=int)].assign(value=grid, **redrawn))
        curves.append((variable, pd.concat(lines)))
    return curves


def _band(axes: Axes, curve: pd.DataFrame, index: int) -> Any:
    low, high = 100 * curve["conf_low"], 100 * curve["conf_high"]
    axes.fill_between(curve["value"], low, high, color=COLOURS[index], alpha=0.14, linewidth=0)
    return axes.plot(curve["value"], 100 * curve["probability"], **series(index))[0]


def _name_axes(axes: Axes, results: Results, variable: str) -> None:
    axes.set(xlabel=wrap(results.label(variable), 30, 2), ylabel="Predicted chance (%)")
