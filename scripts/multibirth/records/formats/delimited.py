"""CSV and its kin."""

import csv
import io
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from multibirth.records.formats.text import ENCODING_REMEDY, open_bytes, open_text
from multibirth.records.header import HEAD_ROWS, find_header, headings_named
from multibirth.records.non_records import is_totals_label
from multibirth.records.problems import Unreadable
from multibirth.records.sources import Source
from multibirth.records.table import Batch, Integers, Table, as_text, matches

DELIMITERS = "\t;|,"
BLOCK_BYTES = 2 << 20
HEAD_CHARACTERS = 1 << 20
_OPEN_QUOTE = 'a quotation mark (") opens a cell and is not closed, so it swallows the rows below. Remove it.'


def tables(source: Source, sought: set[str]) -> Iterator[Table]:
    with open_text(source) as file:
        text = file.read(HEAD_CHARACTERS)
    if "\0" in text[:1000]:
        raise Unreadable(f"this is not UTF-8 text, nor does its name end as a known format's does.\n{ENCODING_REMEDY}")
    if not text.strip():
        raise Unreadable("the file is empty. Export it again.")
    depth = HEAD_ROWS + (source.file.header_row or 0)
    heads = {mark: _split(text, mark, depth) for mark in source.file.delimiter or DELIMITERS}
    delimiter = max(heads, key=lambda mark: _fit(heads[mark], sought))
    head = heads[delimiter]
    if not head:
        raise Unreadable(f"in the first row, {_OPEN_QUOTE}")
    header = find_header(head, sought, source.file.header_row)
    headings = head[header]
    while headings and not headings[-1].strip():
        headings.pop()
    # Rows may all end in a delimiter that the headings lack, or the reverse.
    widths = Counter(len(row) for row in head[header + 1 :] if len(row) >= len(headings))
    width = max(widths, key=widths.__getitem__, default=len(headings))
    unnamed_values = any(cell.strip() for row in head[header + 1 :] for cell in row[len(headings) : width])
    if unnamed_values and width > len(_split(text, delimiter, header + 1)[header]):
        width = len(headings)
    layout = _Layout(source, delimiter, header + 1, len(headings), max(width, 1))
    yield Table(headings, lambda _: layout.batches(), semicolons=delimiter == ";")


def _split(text: str, delimiter: str, depth: int) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), depth))
    except csv.Error:
        return rows  # a runaway cell, which the stream reports with its row
    return rows


def _fit(head: list[list[str]], sought: set[str]) -> tuple[int, int, int]:
    """A delimiter fits as it reveals the headings, and then as it gives rows of one width."""
    named = max((headings_named(row, sought) for row in head if len(row) > 1), default=0)
    widths = Counter(len(row) for row in head if len(row) > 1)
    return (named if named > 1 else 0), *max(((rows, width) for width, rows in widths.items()), default=(0, 0))


@dataclass(frozen=True)
class _Layout:
    source: Source
    delimiter: str
    header_row: int
    named: int  # columns up to the last with a heading
    width: int  # cells in a usual row

    def batches(self) -> Iterator[Batch]:
        odd: deque[tuple[int, str]] = deque()
        last = 0
        for block in self._blocks(odd):
            rows, skipped = _number_rows(last, block.num_rows, odd)
            last += block.num_rows + len(skipped)
            yield self._batch(rows, block.columns, skipped)
        if odd:
            yield self._batch(np.arange(0), [pa.array([], pa.binary())] * self.width, list(odd))

    def _blocks(self, odd: deque[tuple[int, str]]) -> Iterator[pa.RecordBatch]:
        def set_aside(row: arrow_csv.InvalidRow) -> str:
            odd.append((row.number, row.text))
            return "skip"

        names = list(map(str, range(self.width)))
        try:
            reader = arrow_csv.open_csv(
                open_bytes(self.source),
                # Only the serial reader tells the handler a row's number.
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=BLOCK_BYTES,
                    column_names=names,
                    encoding=self.source.file.encoding or "utf8",
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.binary())),
            )
            with reader, ThreadPoolExecutor(1) as parser:
                ahead = parser.submit(next, reader, None)
                while (block := ahead.result()) is not None:
                    ahead = parser.submit(next, reader, None)
                    yield block
        except pa.ArrowInvalid as error:
            if "straddl" in str(error):
                raise Unreadable(f"a row is over {BLOCK_BYTES >> 20} MB long. Most likely {_OPEN_QUOTE}") from None
            raise

    def _batch(self, rows: Integers, columns: list[pa.Array], odd: list[tuple[int, str]]) -> Batch:
        above = int(np.searchsorted(rows, self.header_row, side="right"))
        for column in columns:
            if (np.frombuffer(column.buffers()[2] or b"", np.uint8) < 14).any():
                for index in np.flatnonzero(matches(column[above:], r"[\r\n]")) + above:
                    self._refuse_swallowed_rows(as_text(column[index : index + 1])[0].as_py(), rows[index])
        rows, columns = rows[above:], [column[above:] for column in columns]
        mended, ragged = self._mend([(row, text) for row, text in odd if row > self.header_row])
        batch = Batch(rows, dict(enumerate(columns)))
        if mended:
            rows = np.concatenate([rows, list(mended)])
            added = [pa.array(cells, pa.binary()) for cells in zip(*mended.values(), strict=True)]
            cells = {at: pa.concat_arrays(pair) for at, pair in enumerate(zip(columns, added, strict=True))}
            batch = Batch(rows, cells).take(np.argsort(rows))
        batch.ragged = ragged
        return batch

    def _mend(self, odd: list[tuple[int, str]]) -> tuple[dict[int, list[str]], list[tuple[int, int]]]:
        """Rows of another width are kept where no cell can have slipped: blank tails, totals and notes."""
        mended, ragged = {}, []
        for row, text in odd:
            self._refuse_swallowed_rows(text, row)
            cells = next(iter(_split(text, self.delimiter, 1)), [])
            filled = [cell for cell in cells if cell.strip()]
            whole = len(cells) >= self.named and not "".join(cells[self.named :]).strip()
            if whole or not filled or is_totals_label(filled[0]):
                mended[row] = (cells + [""] * self.width)[: self.width]
            elif text.lstrip().startswith("#") or (len(cells) == 1 and " " in text.strip() and self.named > 2):
                mended[row] = [text] + [""] * (self.width - 1)
            else:
                ragged.append((row, len(cells)))
        return mended, ragged

    def _refuse_swallowed_rows(self, text: str, row: int) -> None:
        lines = sum(bool(line.strip()) for line in text.splitlines())
        if lines > 1 and text.count(self.delimiter) >= (lines - 1) * max(self.named - 1, 1):
            raise Unreadable(f"in row {row}, {_OPEN_QUOTE}")


def _number_rows(last: int, size: int, odd: deque[tuple[int, str]]) -> tuple[Integers, list[tuple[int, str]]]:
    """The numbers of a block's rows, and the odd rows that stood among them."""
    skipped: list[tuple[int, str]] = []
    while odd and odd[0][0] <= last + size + len(skipped) + 1:
        skipped.append(odd.popleft())
    rows = np.arange(last + 1, last + size + len(skipped) + 1)
    return (np.delete(rows, [row - last - 1 for row, _ in skipped]) if skipped else rows), skipped
