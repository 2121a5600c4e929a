"""Every figure of a study, by the name that the report asks for."""

from collections.abc import Callable, Iterable
from functools import partial

from matplotlib.figure import Figure

from multibirth.figures import checks, effects, records, twinning
from multibirth.figures.style import render
from multibirth.models.links import LINKS
from multibirth.results.copy import Results

# Each with the tables that it draws.
FIGURES: dict[str, tuple[Callable[[Results], Figure | None], str]] = {
    "forest": (effects.forest, "odds_ratios coefficients private/scales"),
    "boxplots": (records.boxplots, "private/boxes"),
    "scatter_matrix": (records.scatter_matrix, "private/pair_bins"),
    **{f"diagnostics_{link}": (partial(checks.diagnostics, link=link), "private/diagnostic_points") for link in LINKS},
    "roc": (checks.roc_curves, "roc"),
    "rates": (records.rates, "rates trend"),
    "trend": (twinning.trend, "rates trend standardised_rates"),
    "funnel": (twinning.funnel, "private/funnel"),
    "baby_outcomes": (twinning.baby_outcomes, "baby_outcomes"),
    "two_way_rates": (records.two_way_rates, "two_way_rates"),
    "predictions": (effects.predicted_chances, "predictions"),
    "links": (effects.link_comparison, "predictions"),
    "calibration": (checks.calibration, "calibration"),
    "splines": (effects.spline_curves, "spline_curves"),
    "flow": (records.flow_diagram, "flow"),
}
WITHOUT_A_MODEL = ("rates", "two_way_rates", "trend", "funnel", "baby_outcomes", "flow")


def draw_all(
    results: Results, formats: tuple[str, ...] = ("svg",), dpi: int = 130, names: Iterable[str] = FIGURES
) -> dict[str, dict[str, bytes]]:
    """The files of each figure that applies to this study."""
    names = [name for name in names if results.study.model or name in WITHOUT_A_MODEL]
    drawn = {name: render(partial(FIGURES[name][0], results), results.study.synthetic, formats, dpi) for name in names}
    return {name: files for name, files in drawn.items() if files}


def draw_copies(shared: Results, exact: Results) -> dict[str, dict[str, str]]:
    """Each copy's figures as SVG. One that is the same in both is drawn once."""

    def differs(table: str) -> bool:
        return not shared.table(table).astype(object).equals(exact.table(table).astype(object))

    again = [name for name, (_, tables) in FIGURES.items() if any(map(differs, tables.split()))]
    common, own = (
        {name: files["svg"].decode() for name, files in drawn.items()}
        for drawn in (draw_all(shared), draw_all(exact, names=again))
    )
    return {"shared": common, "exact": {name: svg for name, svg in common.items() if name not in again} | own}
