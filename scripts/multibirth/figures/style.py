"""One look for every figure."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable
from threading import Lock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from multibirth.results.copy import printable

WIDTH = 6.6  # inches, a journal's full width
GREY = "#5f6b76"
# Okabe and Ito's colours. Line styles and markers repeat what they say, for print and for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000"]
LINES = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))]
MARKERS = "osD^v*"
SETTINGS: dict[Any, Any] = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a level named $5-$10 is text
    "svg.fonttype": "none",
    "svg.hashsalt": "multibirth",
    "pdf.fonttype": 42,
}
UNDATED: dict[str, Any] = {"svg": dict.fromkeys(("Date", "Creator", "Format", "Type")), "pdf": {"CreationDate": None}}
CHARACTER = 0.078  # inches

# matplotlib's settings are global, and jobs are threads.
_drawing = Lock()


def render(draw: Callable[[], Figure | None], synthetic: bool, formats: Iterable[str], dpi: int) -> dict[str, bytes]:
    """The figure's file in each format. Empty if the figure does not apply."""
    files = {}
    with _drawing, matplotlib.rc_context(), warnings.catch_warnings():
        # A browser draws the text itself, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(SETTINGS)
        figure = draw()
        if figure is None:
            return {}
        if synthetic:
            figure.text(
                0.995,
                1 - 0.03 / figure.get_figheight(),
                "SYNTHETIC DATA",
                ha="right",
                va="top",
                color="#9c3b00",
                size=8,
            )
        for ending in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=ending, dpi=dpi, metadata=UNDATED.get(ending))
            files[ending] = buffer.getvalue()
    return files


def panels(
    count: int, height: float, left: float = 0.8, bottom: float = 0.7, top: float = 0.3, right: float = 0.2
) -> tuple[Figure, list[Axes]]:
    """Two panels a row, with margins in inches. They are given, as automatic layout would draw everything twice."""
    columns, rows = min(count, 2), (count + 1) // 2
    figure, width = Figure((WIDTH, rows * height)), WIDTH / columns
    axes = []
    for row, column in (divmod(index, columns) for index in range(count)):
        x, y = (column * width + left) / WIDTH, ((rows - 1 - row) * height + bottom) / (rows * height)
        axes.append(figure.add_axes((x, y, (width - left - right) / WIDTH, (height - bottom - top) / (rows * height))))
        for axis in (axes[-1].xaxis, axes[-1].yaxis):
            axis.set_major_locator(MaxNLocator(4 if columns > 1 else 6, steps=[1, 2, 5, 10]))
    return figure, axes


def labelled_rows(
    labels: list[str], least_row: float = 0.27, top: float = 0.3, right: float = 0.2
) -> tuple[Figure, Axes]:
    """One panel with a labelled row for each label, the first at the top."""
    width = 36 if right < 1 else 30
    # A closing bracket's worth of text reads best on a line of its own.
    pieces = [re.split(r" (?=\([^()]*\)$)", label) if len(label) > width else [label] for label in labels]
    wrapped = ["\n".join(wrap(piece, width, 5) for piece in label) for label in pieces]
    longest = 1.1 * max(len(line) for label in wrapped for line in label.split("\n"))  # some are bold
    row = max(least_row, 0.165 * max(label.count("\n") + 1 for label in wrapped) + 0.06)
    figure, (axes,) = panels(1, row * len(labels) + 0.85 + top, left=0.3 + CHARACTER * longest, top=top, right=right)
    axes.set_yticks(np.arange(len(labels)), wrapped)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, axes


def say_left_out(figure: Figure, is_abridged: bool, shown: int = 0, total: int = 0, things: str = "rows") -> None:
    """In the figure itself, which may travel without its caption."""
    notes = ["What rests on few records is left out."] if is_abridged else []
    if total > shown:
        notes.append(f"The first {shown} of {total} {things}.")
    if notes:
        figure.text(0.005, 1 - 0.03 / figure.get_figheight(), " ".join(notes), va="top", color=GREY, size=8)


def wrap(text: str, width: int, lines: int = 3) -> str:
    return textwrap.fill(printable(text), width, max_lines=lines, placeholder="…")


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": LINES[index % len(LINES)]}


def legend(axes: Axes, handles: list[Any], labels: list[str], **place: Any) -> None:
    # Labels are passed by hand, since matplotlib drops one that starts with an underscore.
    axes.legend(handles, [wrap(label, 34, 2) for label in labels], fontsize=8.5, **place)
