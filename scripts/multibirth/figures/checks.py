"""Figures of how well the models fit."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from multibirth.figures.style import COLOURS, GREY, legend, panels, say_left_out, series
from multibirth.models.inference import COOK_LIMITS, RESIDUAL_LIMIT
from multibirth.results.copy import Results, link_name
from multibirth.results.digits import fixed

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
PANELS = {
    "residuals": ("Linear predictor", "Jackknife residual"),
    "quantiles": ("Normal quantile", "Std. deviance residual"),
    "leverage": ("h / (1 − h)", "Cook's distance"),
    "cases": ("Case", "Cook's distance"),
}


def diagnostics(results: Results, link: str) -> Figure | None:
    if results.hides:
        return _grouped_diagnostics(results, link)
    if not len(results.table("private/diagnostic_points", link=link)):
        return None
    figure, axes = panels(4, 2.75, left=0.9, bottom=0.55)
    for panel, (name, (across, up)) in zip(axes, PANELS.items(), strict=True):
        points = results.table("private/diagnostic_points", link=link, panel=name)
        x, y = (points[side].to_numpy() for side in "xy")
        panel.plot(x, y, ".", color=COLOURS[0], markersize=6, markeredgewidth=0, alpha=0.6, rasterized=True)
        panel.set(xlabel=across, ylabel=up)
        panel.ticklabel_format(scilimits=(-3, 5))
        if name == "residuals":
            for side in (-1, 1):
                panel.axhline(side * RESIDUAL_LIMIT, **GUIDE)
        elif name == "quantiles":
            panel.axline((0, 0), slope=1, **GUIDE)
        else:
            for limit in (limit for limit in COOK_LIMITS if (y > limit).any()):
                panel.axhline(limit, **GUIDE)
    # A row number would name a patient.
    axes[-1].set(xticks=[], xlabel="Case, in the order read")
    return figure


def _grouped_diagnostics(results: Results, link: str) -> Figure | None:
    """The first two panels, with a point for each risk group. The other two are of single records by nature."""
    groups = results.table("private/risk_groups", link=link)
    if len(groups) < 2:
        return None
    figure, (left, right) = panels(2, 3.0)
    left.axhspan(-RESIDUAL_LIMIT, RESIDUAL_LIMIT, color=GREY, alpha=0.18, linewidth=0)
    left.axhline(0, **GUIDE)
    left.plot(groups["linear_predictor"], groups["standardised"], "o-", color=COLOURS[0], markersize=4, linewidth=0.6)
    left.set(xlabel="Linear predictor", ylabel="Std. residual of the group")
    right.axline((0, 0), slope=1, **GUIDE)
    normal = ndtri((np.arange(len(groups)) + 0.5) / len(groups))
    right.plot(normal, np.sort(groups["standardised"]), "o", color=COLOURS[0], markersize=4)
    right.set(xlabel="Normal quantile", ylabel="Std. residual of the group")
    say_left_out(figure, True)
    return figure


def roc_curves(results: Results) -> Figure | None:
    if not len(results.table("roc")):
        return None
    figure, (axes,) = panels(1, 4.4)
    lines, names = [], []
    for index, (link, curve) in enumerate(results.table("roc").groupby("link", sort=False)):
        marker = "o" if results.hides else ""
        lines += axes.plot(
            curve["false_positive_rate"], curve["sensitivity"], marker=marker, markersize=3, **series(index)
        )
        names.append(f"{link_name(str(link))}, AUC {fixed(results.rows('models', link=link)[0].auc, 3)}")
    say_left_out(figure, results.hides)
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    legend(axes, lines, names, loc="lower right")
    return figure


def calibration(results: Results) -> Figure | None:
    groups, bins = (results.table(name, link=results.lead) for name in ("calibration", "binned_residuals"))
    if len(groups) < 2:
        return None
    figure, (left, right) = panels(2, 3.1)
    predicted = 100 * groups["predicted"]
    left.axline((predicted.mean(), predicted.mean()), slope=1, **GUIDE)
    left.vlines(predicted, 100 * groups["conf_low"], 100 * groups["conf_high"], color=COLOURS[0], linewidth=1)
    left.plot(predicted, 100 * groups["rate"], "o", color=COLOURS[0], markersize=4)
    left.set(xlabel="Predicted (%)", ylabel="Observed (%)")
    right.axhline(0, **GUIDE)
    right.fill_between(
        100 * bins["predicted"], -100 * bins["band"], 100 * bins["band"], color=GREY, alpha=0.18, linewidth=0
    )
    right.plot(100 * bins["predicted"], 100 * bins["residual"], "o", color=COLOURS[0], markersize=4)
    right.set(xlabel="Predicted (%)", ylabel="Observed − predicted (points)")
    return figure
