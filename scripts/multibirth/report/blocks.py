"""What a report is made of. All text is plain, and each writer escapes it for its own format."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

Kind = TypeVar("Kind")


@dataclass
class Paragraph:
    text: str


@dataclass
class Heading:
    text: str


@dataclass
class Points:
    items: list[str]
    title: str = ""
    warning: bool = False


@dataclass
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]  # a row of one cell is a subheading
    note: str = ""
    label: str = ""  # left empty, it is numbered as a supplement
    text_columns: int = 1
    folded: bool = False

    def column_widths(self, wrap_header: bool = False) -> list[int]:
        """In characters."""
        header = [max(name.split(), key=len, default="") for name in self.header] if wrap_header else self.header
        full_rows = (row for row in self.rows if len(row) == len(header))
        return [max(map(len, column)) for column in zip(header, *full_rows, strict=True)]


@dataclass
class Figure:
    name: str
    caption: str
    alt: str
    label: str = ""
    svg: str = ""


@dataclass
class Card:
    verdict: str
    title: str
    reason: str
    facts: dict[str, str]


@dataclass
class Listing:
    title: str
    text: str


@dataclass
class Calculator:
    recipe: dict[str, Any]


Block = Paragraph | Heading | Points | Table | Figure | Card | Listing | Calculator


@dataclass
class Section:
    title: str
    blocks: list[Block]


@dataclass
class Document:
    title: str
    sections: list[Section]
    banner: str = ""
    figures: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Drop what does not apply to this study, and number what is left."""
        for section in self.sections:
            kept = [block for block in section.blocks if self._has_content(block)]
            following = [*kept[1:], Heading("")]
            section.blocks = [a for a, b in zip(kept, following, strict=False) if not type(a) is type(b) is Heading]
        self.sections = [section for section in self.sections if section.blocks]
        for figure in self.blocks(Figure):
            figure.svg = self.figures[figure.name]
        numbered: list[list[Table] | list[Figure]] = [list(self.blocks(Table)), list(self.blocks(Figure))]
        for blocks in numbered:
            prefix = "S" if any(block.label for block in blocks) else ""
            for block in blocks:
                block.caption = block.caption.rstrip(".") + "."
            for number, block in enumerate([block for block in blocks if not block.label], start=1):
                block.label = f"{type(block).__name__} {prefix}{number}"

    def blocks(self, kind: type[Kind]) -> Iterator[Kind]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, kind))

    def _has_content(self, block: Block) -> bool:
        match block:
            case Figure(name=name):
                return name in self.figures
            case Table(rows=content) | Points(items=content) | Paragraph(text=content) | Listing(text=content):
                return bool(content)
        return True
