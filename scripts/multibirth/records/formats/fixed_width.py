"""Text whose columns stand at the positions that the study declares."""

from collections.abc import Iterator
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.records.formats.content import Content
from multibirth.records.problems import Unreadable
from multibirth.records.table import BATCH_ROWS, Batch, RecordTable

BLOCK_CHARACTERS = 4 << 20
MAX_LINE_CHARACTERS = 1_000_000
TAB, NEWLINE, RETURN = b"\t\n\r"


def tables(content: Content, sought: set[str]) -> Iterator[RecordTable]:
    spans = list(content.options.layout.values())

    def batches(positions: list[int]) -> Iterator[Batch]:
        """A block holds few lines of a wide file, so the cells of several make a batch."""
        with content.text() as file:
            first = last = sum(1 for _ in islice(file, content.options.header_row or 0))
            cells: dict[int, list[pa.Array]] = {at: [] for at in positions}
            while True:
                if text := file.read(BLOCK_CHARACTERS):
                    lines = _lines(text + _rest_of_line(file), last)
                    last += len(lines)
                    for at, pieces in cells.items():
                        pieces.append(_cells(lines, *spans[at]))
                if last - first >= (BATCH_ROWS if text else 1):
                    yield Batch(np.arange(first + 1, last + 1), {at: _joined(pieces) for at, pieces in cells.items()})
                    first, cells = last, {at: [] for at in positions}
                if not text:
                    return

    yield RecordTable(list(content.options.layout), batches)


def _rest_of_line(file: TextIO) -> str:
    if len(rest := file.readline(MAX_LINE_CHARACTERS)) == MAX_LINE_CHARACTERS:
        raise Unreadable(f"a line has over the limit of {MAX_LINE_CHARACTERS:,} characters. Export it again.")
    return rest


def _lines(text: str, before: int) -> pa.Array:
    """With their ends, and as bytes if each character is one: a place is then found without walking the line."""
    encoded = text.encode()
    codes = np.frombuffer(encoded, np.uint8)
    controls = np.flatnonzero(codes <= RETURN)
    found, following = codes[controls], codes[(controls + 1).clip(max=len(codes) - 1)]
    ends = controls[(found == NEWLINE) | ((found == RETURN) & (following != NEWLINE))] + 1
    if len(tabs := controls[found == TAB]):
        row = before + np.searchsorted(ends, tabs[0], side="right") + 1
        raise Unreadable(f"row {row} has a tab, which moves its columns. Replace it with spaces.")
    starts = np.union1d(ends, [0, len(codes)]).astype(np.int32)
    kind = pa.binary() if text.isascii() else pa.string()
    return pa.Array.from_buffers(kind, len(starts) - 1, [None, pa.py_buffer(starts), pa.py_buffer(encoded)])


def _cells(lines: pa.Array, first: int, last: int) -> pa.Array:
    if lines.type == pa.binary():
        return pc.binary_slice(lines, first - 1, last).view(pa.string())
    return pc.utf8_slice_codeunits(lines, first - 1, last)


def _joined(pieces: list[pa.Array]) -> pa.Array:
    return pc.ascii_rtrim(pa.concat_arrays(pieces), "\r\n\x1a")
