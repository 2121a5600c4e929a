"""Text whose columns stand at the positions that the study declares."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.arrays import Integers
from multibirth.parallel import ahead
from multibirth.records.formats.content import Content
from multibirth.records.problems import Unreadable
from multibirth.records.table import BATCH_ROWS, Batch, RecordTable

BLOCK_CHARACTERS = 2 << 20
MAX_LINE_CHARACTERS = 1_000_000
TAB, NEWLINE, RETURN = b"\t\n\r"


def tables(content: Content, sought: set[str]) -> Iterator[RecordTable]:
    spans, above = list(content.options.layout.values()), content.options.header_row or 0

    def batches(positions: list[int]) -> Iterator[Batch]:
        """A block holds few lines of a wide file, so the cells of several make a batch."""
        first, last, cells = above, above, {at: list[pa.Array]() for at in positions}
        for lines in chain(_lines(content, above), [None]):
            if lines:
                for at, pieces in cells.items():
                    pieces.append(_cells(lines, *spans[at]))
                last += len(lines)
            if last - first >= (1 if lines is None else BATCH_ROWS):
                yield Batch(np.arange(first + 1, last + 1), {at: _joined(pieces) for at, pieces in cells.items()})
                first, cells = last, {at: [] for at in positions}

    yield RecordTable(list(content.options.layout), batches, reopens=True)


def _blocks(content: Content) -> Iterator[str]:
    # Python would take as long to look for the ends of lines as to decode them.
    with content.text(newline="\n") as file:
        while text := file.read(BLOCK_CHARACTERS):
            yield text


def _lines(content: Content, above: int) -> Iterator[pa.Array]:
    """With their ends, and as bytes if each character is one: a place is then found without walking the line."""
    rest, before = "", 0
    for block in chain(ahead(_blocks(content)), [""]):
        encoded = (text := rest + block).encode()
        bounds, tabs = _bounds_and_tabs(np.frombuffer(encoded, np.uint8), is_last=bool(rest) and not block)
        tabbed = before + np.searchsorted(bounds, tabs, side="right")
        if len(tabbed := tabbed[tabbed > above]):
            raise Unreadable(f"row {tabbed[0]} has a tab, which moves its columns. Replace it with spaces.")
        if len(rest := encoded[bounds[-1] :].decode()) > MAX_LINE_CHARACTERS:
            raise Unreadable(f"a line has over the limit of {MAX_LINE_CHARACTERS:,} characters. Export it again.")
        kind, buffers = pa.binary() if text.isascii() else pa.string(), map(pa.py_buffer, (bounds, encoded))
        yield pa.Array.from_buffers(kind, len(bounds) - 1, [None, *buffers])[max(above - before, 0) :]
        before += len(bounds) - 1


def _bounds_and_tabs(codes: Integers, is_last: bool) -> tuple[Integers, Integers]:
    """Where the whole lines begin and end, and where the tabs are."""
    controls = np.flatnonzero(codes <= RETURN)
    found, following = codes[controls], codes.take(controls + 1, mode="clip")
    ends = controls[(found == NEWLINE) | ((found == RETURN) & (following != NEWLINE))] + 1
    # A last CR may have its LF in the next block, so a line that ends with the block waits for that.
    bounds = np.concatenate([[0], ends[ends < len(codes)], [len(codes)] if is_last else []])
    return bounds.astype(np.int32), controls[found == TAB]


def _cells(lines: pa.Array, first: int, last: int) -> pa.Array:
    if lines.type == pa.binary():
        return pc.binary_slice(lines, first - 1, last).view(pa.string())
    return pc.utf8_slice_codeunits(lines, first - 1, last)


def _joined(pieces: list[pa.Array]) -> pa.Array:
    cells = pa.concat_arrays(pieces)
    reaches_an_end = (np.frombuffer(cells.buffers()[2] or b"", np.uint8) < ord(" ")).any()
    return pc.ascii_rtrim(cells, "\r\n\x1a") if reaches_an_end else cells
