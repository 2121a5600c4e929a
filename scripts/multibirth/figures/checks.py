"""Figures of how well the models fit."""

from typing import Any

from matplotlib.figure import Figure

from multibirth.figures.style import COLOURS, GREY, legend, panels, series
from multibirth.models.inference import COOK_LIMITS, RESIDUAL_LIMIT
from multibirth.results.digits import fixed
from multibirth.results.shared import Results, link_name

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": "--"}
PANELS = {
    "residuals": ("Linear predictor", "Jackknife residual"),
    "quantiles": ("Normal quantile", "Std. deviance residual"),
    "leverage": ("h / (1 − h)", "Cook's distance"),
    "cases": ("Case", "Cook's distance"),
}


def diagnostics(results: Results, link: str) -> Figure | None:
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


def roc_curves(results: Results) -> Figure | None:
    if not len(results.table("roc")):
        return None
    figure, (axes,) = panels(1, 4.4)
    lines, names = [], []
    for index, model in enumerate(results.rows("models")):
        curve = results.table("roc", link=model.link)
        lines += axes.plot(curve["false_positive_rate"], curve["sensitivity"], **series(index))
        names.append(f"{link_name(model.link)}, AUC {fixed(model.auc, 3)}")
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
