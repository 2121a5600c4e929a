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
Wanted = tuple[int, str]  # a copy of the results, by its place in a list, and a figure


def draw_all(
    results: Results, formats: tuple[str, ...] = ("svg",), dpi: int = 130, names: Iterable[str] = FIGURES
) -> dict[str, dict[str, bytes]]:
    """The files of each figure that applies to this study."""
    drawn = _draw([results], [(0, name) for name in names], formats, dpi)
    return {name: files for (_, name), files in drawn.items()}


def draw_copies(shared: Results, exact: Results) -> dict[str, dict[str, str]]:
    """Each copy's figures as SVG. One that is the same in both is drawn once."""

    def differs(table: str) -> bool:
        return not shared.table(table).astype(object).equals(exact.table(table).astype(object))

    source = {name: int(any(map(differs, tables.split()))) for name, (_, tables) in FIGURES.items()}
    wanted = {"shared": [(0, name) for name in FIGURES], "exact": [(source[name], name) for name in FIGURES]}
    drawn = _draw([shared, exact], [*dict.fromkeys(wanted["exact"] + wanted["shared"])], ("svg",), 130)
    return {copy: {key[1]: drawn[key]["svg"].decode() for key in keys if key in drawn} for copy, keys in wanted.items()}


def _draw(
    copies: list[Results], wanted: list[Wanted], formats: tuple[str, ...], dpi: int
) -> dict[Wanted, dict[str, bytes]]:
    wanted = [(copy, name) for copy, name in wanted if copies[copy].study.model or name in WITHOUT_A_MODEL]
    # Afresh, as the rows that a copy has listed cannot be sent to another process.
    drawn = second_process.in_both(__name__, "draw_one", (list(map(replace, copies)), formats, dpi), wanted)
    return {key: files for key, files in zip(wanted, drawn, strict=True) if files}


def draw_one(order: tuple[list[Results], tuple[str, ...], int], wanted: Wanted) -> dict[str, bytes]:
    (copies, formats, dpi), (copy, name) = order, wanted
    return render(partial(FIGURES[name][0], copies[copy]), copies[copy].study.synthetic, formats, dpi)
