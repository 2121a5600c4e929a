"""A PDF's text layer, as passages and as tables whose columns are told by where their text stands."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import takewhile
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

from multibirth.audit.article import CAPTION, Article, Cell, Grid, Passage
from multibirth.audit.formats.pdf_lines import Line, Piece, lines_of
from multibirth.refusal import Refusal

MAX_PAGES = 300
LEAST_TEXT = 100  # characters a page, on average. A scan has none, or only a stamp
PROSE = 45  # characters: a line in one piece that is longer, and mostly words, is no row of a table
MAX_NOTES = 6  # lines


def read_pdf(path: Path) -> Article:
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            if len(document) > MAX_PAGES:
                raise Refusal(
                    f"{path.name} has more than the limit of {MAX_PAGES} pages. Save the article's own pages."
                )
            pages, title = [lines_of(page) for page in document], document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        cause = "is encrypted. Save a copy with no password" if "password" in str(error) else "is damaged, or is no PDF"
        raise Refusal(f"{path.name} {cause}.") from None
    sizes = [sum(len(line.text) for line in lines) for lines in pages]
    if sum(sizes) < LEAST_TEXT * len(pages) and max(sizes, default=0) < 3 * LEAST_TEXT:
        raise Refusal(f"{path.name} has no text layer, and seems to be a scan. Get the publisher's file, or its HTML.")
    article = Article(title if " " in title else "")
    for number, (lines, size) in enumerate(zip(pages, sizes, strict=True), start=1):
        if not size:
            article.unread.append(Passage(f"Page {number}", "It has no text, and may be a picture of a table."))
        _add_page(article, lines, number)
    return article


def _add_page(article: Article, lines: list[Line], number: int) -> None:
    rest = dict(enumerate(lines))
    for start, end in _tables(lines):
        found = next(
            (at for at in reversed(range(max(start - 8, 0), start + 1)) if at in rest and _is_caption(lines[at])), None
        )
        below = next(
            (at for at in range(end, len(lines)) if _is_caption(lines[at]) and 0 < lines[start].y - lines[at].y < 80),
            None,
        )
        if found is not None:
            # Short lines between the caption and the first row of figures are headings.
            start = next((at for at in range(found + 1, start) if len(lines[at].pieces) > 1), start)
        caption = " ".join(line.text for line in lines[found:start]) if found is not None else ""
        caption = caption or (lines[below].text if below is not None else "")
        label = CAPTION.match(caption)
        notes = " ".join(
            line.text for line in takewhile(lambda line: not _is_caption(line), lines[end : end + MAX_NOTES])
        )
        name = label[1] if label else f"Table on page {number}"
        grid = Grid.of(name, _cells(lines[start:end]), caption[label.end() if label else 0 :], notes)
        grid.is_inferred = True
        if (earlier := next((each for each in article.grids if each.label == name), None)) and len(grid.caption) < 30:
            grid.caption = earlier.caption  # it only says that the table goes on
        article.grids.append(grid)
        rest = {at: line for at, line in rest.items() if not start <= at < end}
    text = re.sub(r"(?<=[a-z])[-\x02\ufffe]\n(?=[a-z])", "", "\n".join(line.text for line in rest.values()))
    article.passages.append(Passage(f"Page {number}", text.replace("\x02", "-").replace("\ufffe", "-")))


def _is_caption(line: Line) -> bool:
    return bool(CAPTION.match(line.text)) and not re.match(r"\s*\w+\s*\w+ ?[),]|\s*\w+\s*\w+ [a-z]", line.text)


def _is_prose(line: Line) -> bool:
    return (
        any(len(piece.text) > PROSE and len(re.findall(r"[a-z]{3,}", piece.text)) >= 5 for piece in line.pieces)
        and len(line.pieces) == 1
    )


def _tables(lines: list[Line]) -> Iterator[tuple[int, int]]:
    """Runs of lines in several pieces, which two lines of prose or a caption end."""
    start, last, prose = None, 0, 0
    for at, line in enumerate([*lines, None]):
        prose = prose + 1 if line and _is_prose(line) else 0
        is_far = line and start is not None and (line.angle != lines[last].angle or at - last > 12)
        if start is not None and (line is None or prose > 2 or is_far or _is_caption(line)):
            if (
                sum(
                    bool(re.search(r"\d[.·,]\d", each.text)) and len(each.pieces) > 1
                    for each in lines[start : last + 1]
                )
                > 1
            ):
                yield start, last + 1
            start = None
        if line and len(line.pieces) > 1 and not _is_caption(line):
            start, last = at if start is None else start, at


def _cells(lines: list[Line]) -> Iterator[list[Cell]]:
    rows: list[list[Piece]] = []
    heights: list[float] = []
    for line in sorted(lines, key=lambda line: line.y):
        if not heights or line.y - heights[-1] > 0.45 * line.size:
            rows.append([])
            heights.append(line.y)
        rows[-1] += line.pieces
    edges = _column_edges(rows)
    for row in rows:
        cells: list[Cell] = []
        column = 0
        for piece in sorted(row, key=lambda piece: piece.left):
            first, last = np.searchsorted(edges, [piece.left + 1, max(piece.right - 1, piece.left + 1)]).tolist()
            if first < column:
                cells[-1].text += f" {piece.text}"
                continue
            cells += [*(Cell("") for _ in range(first - column)), Cell(piece.text, last - first + 1)]
            column = last + 1
        yield cells


def _column_edges(rows: list[list[Piece]]) -> list[float]:
    """The middles of the upright gaps that the rows of figures leave free, or nearly all of them."""
    figures = [row for row in rows if len(row) > 1 and any(re.search(r"\d", piece.text) for piece in row[1:])] or rows
    pieces = [piece for row in figures for piece in row]
    left = min(piece.left for piece in pieces)
    cover = np.zeros(min(int(max(piece.right for piece in pieces) - left), 20_000) + 2)
    for piece in pieces:
        cover[int(piece.left - left) : int(piece.right - left) + 1] += 1
    is_free = cover <= 0
    if len(figures) > 5:
        # A long name or a spanning heading may cross a gap. Then it is still far lower than the columns on both sides.
        sides = [
            np.array(
                [
                    cover[max(at - 45, 0) : at + 1].max() if side else cover[at : at + 45].max()
                    for at in range(len(cover))
                ]
            )
            for side in (0, 1)
        ]
        is_free |= cover <= 0.2 * np.minimum(*sides)
    starts, ends = (np.flatnonzero(np.diff(is_free.astype(int)) == step) + 1 for step in (1, -1))
    gaps = [(start, end) for start, end in zip(starts, ends[ends > starts[0]] if len(starts) else [], strict=False)]
    return [
        left + start + float(np.mean(np.flatnonzero(cover[start:end] == cover[start:end].min()))) + 0.5
        for start, end in gaps
    ]
