"""What a report is made of. All text is plain, and each writer escapes it for its own format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any, TypeVar

Kind = TypeVar("Kind")


@dataclass
class Paragraph:
    text: str
    refers_to: "list[Table | Figure]" = field(default_factory=list)  # named at its end


@dataclass
class Prompt:
    """What only the author of a manuscript can write."""

    text: str


@dataclass
class Heading:
    text: str
    level: int = 1


@dataclass
class Points:
    items: list[str]
    title: str = ""
    warning: bool = False


@dataclass(eq=False)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]  # a row of one cell is a subheading
    note: str = ""
    label: str = ""  # left empty, it is numbered in reading order
    text_columns: int = 1
    folded: bool = False
    links: list[str] = field(default_factory=list)  # where each row's first cell leads

    def column_widths(self, wrap_header: bool = False) -> list[int]:
        """In characters."""
        header = [max(name.split(), key=len, default="") for name in self.header] if wrap_header else self.header
        full_rows = (row for row in self.rows if len(row) == len(header))
        return [max(map(len, column)) for column in zip(header, *full_rows, strict=True)]


@dataclass(eq=False)
class Figure:
    name: str
    caption: str
    alt: str
    label: str = ""
    svg: str = ""


@dataclass
class Excerpt:
    """Of someone else's table or text."""

    header: list[str]
    rows: list[list[str]]
    marked: set[tuple[int, int]]


@dataclass
class Card:
    verdict: str
    title: str
    reason: str
    facts: dict[str, str]
    excerpt: Excerpt | None = None


@dataclass
class Listing:
    title: str
    text: str


@dataclass
class Calculator:
    recipe: dict[str, Any]


Block = Paragraph | Prompt | Heading | Points | Table | Figure | Card | Listing | Calculator


@dataclass
class Section:
    title: str
    blocks: list[Block]
    folded: bool = False  # an appendix, whose tables and figures are numbered from S1


def _heads_nothing(block: Block, following: Block) -> bool:
    return isinstance(block, Heading) and isinstance(following, Heading) and following.level <= block.level


@dataclass
class Document:
    title: str
    sections: list[Section]
    banner: str = ""
    figures: dict[str, str] = field(default_factory=dict)
    is_numbered: bool = False  # its blocks come from another document, and keep their numbers
    table_name: str = "Table"

    def __post_init__(self) -> None:
        """Drop what does not apply to this study, and number what is left."""
        for section in self.sections:
            kept = [block for block in section.blocks if self._has_content(block)]
            following = [*kept[1:], Heading("")]
            section.blocks = [a for a, b in zip(kept, following, strict=False) if not _heads_nothing(a, b)]
        self.sections = [section for section in self.sections if section.blocks]
        if not self.is_numbered:
            self._number()

    def _number(self) -> None:
        for figure in self.blocks(Figure):
            figure.svg = self.figures[figure.name]
        for block in self.numbered:
            block.caption = block.caption.rstrip(".") + "."
        for kind, prefix in product((Table, Figure), ("", "S")):
            own = (section for section in self.sections if section.folded == bool(prefix))
            blocks: list[Any] = [block for section in own for block in section.blocks if isinstance(block, kind)]
            last = max((int(block.label.split()[1]) for block in blocks if block.label), default=0)
            for number, block in enumerate([block for block in blocks if not block.label], start=last + 1):
                block.label = f"{self.table_name if kind is Table else 'Figure'} {prefix}{number}"
        for paragraph in self.blocks(Paragraph):
            paragraph.refers_to = [block for block in paragraph.refers_to if self._has_content(block)]

    @property
    def numbered(self) -> list[Table | Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Table | Figure)]

    def blocks(self, kind: type[Kind]) -> Iterator[Kind]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, kind))

    def _has_content(self, block: Block) -> bool:
        match block:
            case Figure(name=name):
                return name in self.figures
            case Table(rows=content) | Points(items=content) | Paragraph(text=content) | Listing(text=content):
                return bool(content)
        return True
