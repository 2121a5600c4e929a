"""An article as every format is read: passages of text, and tables as grids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from multibirth.refusal import Refusal

MAX_CELLS = 50_000  # in one table
MAX_SPAN = 200
# Superscripts stand between these two, which no article uses. So a footnote's "2" never joins a number.
RAISED, LOWERED = "\ue000", "\ue001"
CAPTION = re.compile(
    r"\s*((?:Supplementary |Appendix |e)?Table\s*(?:[A-Z]?\d+[a-zA-Z]?|[IVX]+))\b(?! +(?-i:[a-z]))[\s.:|–—-]*", re.I
)


@dataclass(eq=False)
class Cell:
    text: str
    columns: int = 1
    rows: int = 1
    is_heading: bool = False  # as the file marks it


@dataclass
class Grid:
    """A cell that spans several places is the same object in each."""

    label: str
    rows: list[list[Cell]]
    caption: str = ""
    notes: str = ""
    is_inferred: bool = False  # from where the text stands, and so less sure

    @classmethod
    def of(cls, label: str, lines: Iterable[list[Cell]], caption: str = "", notes: str = "") -> "Grid":
        """From each row's own cells, as markup lists them."""
        placed: dict[tuple[int, int], Cell] = {}
        height = 0
        for height, line in enumerate(lines, start=1):
            column = 0
            for cell in line:
                while (height - 1, column) in placed:
                    column += 1
                for down in range(cell.rows):
                    placed |= {(height - 1 + down, column + across): cell for across in range(cell.columns)}
                column += cell.columns
                _refuse_large(len(placed), label)
        width = max((column + 1 for _, column in placed), default=0)
        _refuse_large(width * height, label)
        rows = [[placed.get((row, column)) or Cell("") for column in range(width)] for row in range(height)]
        return cls(label, rows, caption, notes)

    def is_own(self, row: int, column: int) -> bool:
        """Whether its cell starts at this place."""
        cell = self.rows[row][column]
        return not (row and self.rows[row - 1][column] is cell) and not (column and self.rows[row][column - 1] is cell)


@dataclass(frozen=True)
class Passage:
    where: str
    text: str


@dataclass
class Article:
    title: str = ""
    passages: list[Passage] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    unread: list[Passage] = field(default_factory=list)  # such as a table that is a picture
    is_a_table: bool = False  # and nothing else, so all of it is meant to be audited


def _refuse_large(cells: int, label: str) -> None:
    if cells > MAX_CELLS:
        raise Refusal(f"{label or 'The table'} has over {MAX_CELLS:,} cells. To analyse records, use: multibirth run")


def raised(text: str) -> str:
    return f"{RAISED}{text.strip()}{LOWERED}" if text.strip() else text


def without_marks(text: str) -> str:
    return re.sub(f"{RAISED}[^{LOWERED}]*{LOWERED}?", "", text)


def as_shown(text: str) -> str:
    """For a reader, with a superscript after a caret unless it is a sign of its own."""
    text = re.sub(f"{RAISED}(?=[^\\W_]|[-−])", "^", text).replace(RAISED, "").replace(LOWERED, "")
    return " ".join(text.split())


def span_of(attribute: str | None) -> int:
    return min(max(int(attribute), 1), MAX_SPAN) if attribute and re.fullmatch(r"[0-9]{1,6}", attribute) else 1
