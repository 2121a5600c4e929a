"""Every figure of a study, by the name that the report asks for."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from multibirth.figures import checks, effects, records
from multibirth.figures.style import render
from multibirth.models.links import LINKS
from multibirth.results.shared import Results

FIGURES: dict[str, Callable[[Results], Figure | None]] = {
    "forest": effects.forest,
    "boxplots": records.boxplots,
    "scatter_matrix": records.scatter_matrix,
    **{f"diagnostics_{link}": partial(checks.diagnostics, link=link) for link in LINKS},
    "roc": checks.roc_curves,
    "rates": records.rates,
    "two_way_rates": records.two_way_rates,
    "predictions": effects.predicted_chances,
    "links": effects.link_comparison,
    "calibration": checks.calibration,
    "splines": effects.spline_curves,
    "flow": records.flow_diagram,
}


def draw_all(results: Results, formats: tuple[str, ...] = ("svg",), dpi: int = 130) -> dict[str, dict[str, bytes]]:
    """The files of each figure that applies to this study."""
    drawn = {
        name: render(partial(draw, results), results.study.synthetic, formats, dpi) for name, draw in FIGURES.items()
    }
    return {name: files for name, files in drawn.items() if files}
