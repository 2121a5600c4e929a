"""Figures that describe the records."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from multibirth.counts.table import EVENT
from multibirth.figures.style import COLOURS, GREY, WIDTH, labelled_rows, panels, say_left_out, wrap
from multibirth.results.copy import Results
from multibirth.results.digits import HIDDEN, as_printed, capital
from multibirth.results.flow import flow_steps
from multibirth.results.terms import EVERYONE
from multibirth.study.formula import variables_of

MAX_RATE_ROWS = 60


def boxplots(results: Results) -> Figure | None:
    boxes = results.rows("private/boxes")
    if not boxes:
        return None
    figure, axes = labelled_rows([results.outcomes[box.event] for box in boxes], least_row=0.75)
    shapes = [
        {"whislo": box.low, "q1": box.q1, "med": box.median, "q3": box.q3, "whishi": box.high, "fliers": box.outliers}
        for box in boxes
    ]
    axes.bxp(
        shapes,
        positions=range(len(boxes)),
        widths=0.55,
        orientation="horizontal",
        manage_ticks=False,
        patch_artist=True,
        boxprops={"facecolor": "#cfe5f3"},
        medianprops={"color": "black", "linewidth": 2},
    )
    axes.set_xlabel(wrap(results.label(boxes[0].variable), 55, 2))
    return figure


def scatter_matrix(results: Results) -> Figure | None:
    """Drawn on one axes, as a real one for each pair would take longer than all the fits."""
    pairs = results.rows("private/pair_bins")
    if not pairs:
        return None
    order = list(dict.fromkeys([EVENT, *(pair.up for pair in pairs)]))
    side, margin = len(order) - 1, 1.55
    size = WIDTH if side > 1 else 4.2
    figure = Figure((WIDTH, size))
    axes = figure.add_axes((margin / WIDTH, margin / size, (size - margin - 0.1) / WIDTH, (size - margin - 0.2) / size))
    axes.set(xlim=(0, side), ylim=(0, side))
    axes.set_axis_off()
    points = (size - margin) * 72 / side
    x, y, area = [], [], []
    for pair in pairs:
        left, floor = order.index(pair.across), side - order.index(pair.up)
        axes.add_patch(Rectangle((left + 0.02, floor + 0.02), 0.96, 0.96, facecolor="#f3f5f7", edgecolor="none"))
        if pair.hidden:
            axes.text(left + 0.5, floor + 0.5, HIDDEN, ha="center", va="center", color=GREY, size=8.5)
        x += [left + _place(index, pair.across_names) for index in pair.column]
        y += [floor + _place(index, pair.up_names) for index in pair.row]
        widest = 0.85 * points / max(len(pair.across_names), len(pair.up_names), 3)
        area += [(widest * share) ** 2 for share in pair.size]
        if floor == 0:
            _name_edge(axes, results, pair.across, pair.across_names, left, points, upright=False)
        if left == 0:
            _name_edge(axes, results, pair.up, pair.up_names, floor, points, upright=True)
    axes.scatter(x, y, area, color=COLOURS[0], linewidths=0, zorder=2, rasterized=len(x) > 1500)
    say_left_out(figure, results.hides, side, len(variables_of(results.terms)), "variables")
    return figure


def _place(index: int, names: list[str]) -> float:
    return 0.05 + 0.9 * (index + 0.5) / len(names)


def _name_edge(
    axes: Any, results: Results, variable: str, names: list[str], start: int, points: float, upright: bool
) -> None:
    def put(text: str, along: float, away: float, **style: Any) -> None:
        at, offset = ((0, start + along), (-away, 0)) if upright else ((start + along, 0), (0, -away))
        axes.annotate(text, at, offset, textcoords="offset points", annotation_clip=False, **style)

    for index in range(0, len(names), int(np.ceil(len(names) * 9.5 / points)) or 1):
        name = names[index] if len(names[index]) <= 14 else f"{names[index][:6]}…{names[index][-7:]}"
        style = {"ha": "right", "va": "center", "rotation": 0 if upright else 90, "rotation_mode": "anchor"}
        put(wrap(name, 15), _place(index, names), 3, size=8, **style)
    title = wrap(results.event if variable == EVENT else results.label(variable), int(points / 6.2))
    put(title, 0.5, 88, ha="center", va="center", rotation=90 if upright else 0, weight="bold", size=9)


def rates(results: Results) -> Figure | None:
    drawn_elsewhere = [EVERYONE, *(row.variable for row in results.rows("trend"))]
    rows = [row for row in results.rows("rates") if row.variable not in drawn_elsewhere]
    return _error_bars(results, "rates", rows, [results.level(row) for row in rows], is_headed=True)


def two_way_rates(results: Results) -> Figure | None:
    rows = results.rows("two_way_rates")
    names = [f"{results.label(row.variable)}: {row.level}, {results.label(row.by)}: {row.group}" for row in rows]
    return _error_bars(results, "two_way_rates", rows, names)


def _error_bars(
    results: Results, table: str, rows: list[Any], names: list[str], is_headed: bool = False
) -> Figure | None:
    found = [(row, name) for row, name in zip(rows, names, strict=True) if np.isfinite(row.rate) or row.hidden]
    if all(row.hidden for row, _ in found[:MAX_RATE_ROWS]):
        return None
    shown: list[tuple[Any, str]] = []
    for variable, own in groupby(found[:MAX_RATE_ROWS], lambda each: each[0].variable):
        shown += [*([(None, capital(results.label(variable)))] if is_headed else []), *own]
    figure, axes = labelled_rows([name for _, name in shown], least_row=0.18)
    say_left_out(figure, table in results.abridged, MAX_RATE_ROWS, len(found))
    rate, low, high = np.array([printed_rate(row) if row else [np.nan] * 3 for row, _ in shown]).T
    axes.axvline(printed_rate(results.rows("rates")[0])[0], color=GREY, linewidth=0.8, linestyle="--")
    for index, (row, _) in enumerate(shown):
        if not row:
            axes.get_yticklabels()[index].set_fontweight("bold")
            axes.axhline(index - 0.5, color="#d5dae0", linewidth=0.8)
        elif np.isnan(row.rate):
            axes.text(0.01, index, HIDDEN, transform=axes.get_yaxis_transform(), va="center", color=GREY, size=8.5)
    axes.hlines(range(len(shown)), low, high, color=COLOURS[0])
    axes.plot(rate, range(len(shown)), "o", color=COLOURS[0], markersize=4.5)
    axes.set_xlim(left=0)
    axes.set_xlabel(f"Rate per 1,000 {results.analysis.unit}")
    return figure


def printed_rate(row: Any) -> tuple[float, ...]:
    return as_printed(1000 * row.rate, 1000 * row.conf_low, 1000 * row.conf_high, 1)


def flow_diagram(results: Results) -> Figure:
    steps = flow_steps(results)
    texts = [f"{wrap(step.name, 40)}\n{step.change or step.left}" for step in steps]
    heights = np.array([0.16 * (text.count("\n") + 1) + 0.3 for text in texts])
    figure, (axes,) = panels(1, heights.sum() + 0.5, left=0.1, bottom=0.05, top=0.2)
    centres = np.cumsum(heights) - heights / 2 + np.linspace(0, 0.25, len(steps))
    axes.set(xlim=(0, 1), ylim=(heights.sum() + 0.25, 0))
    axes.set_axis_off()
    arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (0.2, centres[-1] - 0.22), (0.2, centres[0] + 0.2), arrowprops=arrow)
    for step, text, y in zip(steps, texts, centres, strict=True):
        box = {"boxstyle": "round,pad=0.45", "edgecolor": GREY, "facecolor": "white" if step.change else "#cfe5f3"}
        axes.text(0.42 if step.change else 0.2, y, text, ha="left" if step.change else "center", va="center", bbox=box)
        if step.change:
            axes.annotate("", (0.41, y), (0.2, y), arrowprops=arrow)
    return figure
