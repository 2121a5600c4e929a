"""Every figure of a study, by the name that the report asks for."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from matplotlib.figure import Figure

from multibirth import second_process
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
SCREEN_DPI = 130


def draw_all(
    results: Results, formats: tuple[str, ...] = ("svg",), dpi: int = SCREEN_DPI, names: Iterable[str] = FIGURES
) -> dict[str, dict[str, bytes]]:
    """The files of each figure that applies to this study."""
    return _draw([results], formats, dpi, names)[0]


def draw_copies(shared: Results, exact: Results) -> dict[str, dict[str, str]]:
    """Each copy's figures as SVG."""
    drawn = zip(("shared", "exact"), _draw([shared, exact], ("svg",), SCREEN_DPI, FIGURES), strict=True)
    return {copy: {name: files["svg"].decode() for name, files in figures.items()} for copy, figures in drawn}


def _draw(
    copies: list[Results], formats: tuple[str, ...], dpi: int, names: Iterable[str]
) -> list[dict[str, dict[str, bytes]]]:
    names = [name for name in names if copies[0].study.model or name in WITHOUT_A_MODEL]
    # Afresh, as the rows that a copy has listed cannot be sent to another process.
    drawn = second_process.in_both(__name__, "draw_in_each", (list(map(replace, copies)), formats, dpi), names)
    return [
        {name: files[copy] for name, files in zip(names, drawn, strict=True) if files[copy]}
        for copy in range(len(copies))
    ]


def draw_in_each(order: tuple[list[Results], tuple[str, ...], int], name: str) -> list[dict[str, bytes]]:
    """A figure's files in each copy of the results. Where its tables are the first copy's, it is not drawn again."""
    (copies, formats, dpi), (draw, tables) = order, FIGURES[name]
    drawn: list[dict[str, bytes]] = []
    for copy in copies:
        if drawn and all(_are_alike(copy, copies[0], table) for table in tables.split()):
            drawn.append(drawn[0])
        else:
            drawn.append(render(partial(draw, copy), copy.study.synthetic, formats, dpi))
    return drawn


def _are_alike(one: Results, other: Results, table: str) -> bool:
    return one.table(table).astype(object).equals(other.table(table).astype(object))
