"""Text whose columns stand at the positions that the study declares."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.parallel import ahead
from multibirth.records.formats.content import Content
from multibirth.records.problems import Unreadable
from multibirth.records.table import BATCH_ROWS, Batch, RecordTable

BLOCK_CHARACTERS = 2 << 20
MAX_LINE_CHARACTERS = 1_000_000
TAB, NEWLINE, RETURN = b"\t\n\r"


def tables(content: Content, sought: set[str]) -> Iterator[RecordTable]:
    spans = list(content.options.layout.values())

    def batches(positions: list[int]) -> Iterator[Batch]:
        """A block holds few lines of a wide file, so the cells of several make a batch."""
        above = content.options.header_row or 0
        first, last, cells = above, 0, {at: list[pa.Array]() for at in positions}
        for text in chain(ahead(_whole_lines(content)), [""]):
            lines = _lines(text, last, above)
            for at, pieces in cells.items():
                pieces.append(_cells(lines[max(above - last, 0) :], *spans[at]))
            last += len(lines)
            if last - first >= (BATCH_ROWS if text else 1):
                yield Batch(np.arange(first + 1, last + 1), {at: _joined(pieces) for at, pieces in cells.items()})
                first, cells = last, {at: [] for at in positions}

    yield RecordTable(list(content.options.layout), batches, reopens=True)


def _whole_lines(content: Content) -> Iterator[str]:
    # Python would take as long to look for the ends of lines as to decode them.
    with content.text(newline="\n") as file:
        rest = ""
        while text := file.read(BLOCK_CHARACTERS):
            text = rest + text
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last CR may have its LF in the next block
            text, rest = text[:end], text[end:]
            if len(rest) > MAX_LINE_CHARACTERS:
                raise Unreadable(f"a line has over the limit of {MAX_LINE_CHARACTERS:,} characters. Export it again.")
            if text:
                yield text
        if rest:
            yield rest


def _lines(text: str, before: int, above: int) -> pa.Array:
    """With their ends, and as bytes if each character is one: a place is then found without walking the line."""
    encoded = text.encode()
    codes = np.frombuffer(encoded, np.uint8)
    controls = np.flatnonzero(codes <= RETURN)
    found, following = codes[controls], codes[(controls + 1).clip(max=len(codes) - 1)]
    ends = controls[(found == NEWLINE) | ((found == RETURN) & (following != NEWLINE))] + 1
    tabbed = before + 1 + np.searchsorted(ends, controls[found == TAB], side="right")
    if len(tabbed := tabbed[tabbed > above]):
        raise Unreadable(f"row {tabbed[0]} has a tab, which moves its columns. Replace it with spaces.")
    starts = np.union1d(ends, [0, len(codes)]).astype(np.int32)
    kind = pa.binary() if text.isascii() else pa.string()
    return pa.Array.from_buffers(kind, len(starts) - 1, [None, pa.py_buffer(starts), pa.py_buffer(encoded)])


def _cells(lines: pa.Array, first: int, last: int) -> pa.Array:
    if lines.type == pa.binary():
        return pc.binary_slice(lines, first - 1, last).view(pa.string())
    return pc.utf8_slice_codeunits(lines, first - 1, last)


def _joined(pieces: list[pa.Array]) -> pa.Array:
    return pc.ascii_rtrim(pa.concat_arrays(pieces), "\r\n\x1a")
