"""CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from multibirth.arrays import Integers
from multibirth.records.formats.content import ENCODING_REMEDY, Content
from multibirth.records.header import HEAD_ROWS, find_header, headings_named, trimmed
from multibirth.records.non_records import is_totals_label
from multibirth.records.problems import Unreadable
from multibirth.records.table import Batch, RecordTable, matches

DELIMITERS = "\t;|,"
BLOCK_CHARACTERS = 6_000_000
MAX_ROW_CHARACTERS = 1_000_000
HEAD_CHARACTERS = 1 << 20
FOOTER_RULE = "---"
_OPEN_QUOTE = 'a quotation mark (") opens a cell and is not closed, so it swallows the rows below. Remove it.'


def tables(content: Content, sought: set[str]) -> Iterator[RecordTable]:
    with content.text() as file:
        text = file.read(HEAD_CHARACTERS)
    if text[:1000].count("\0") > 10:
        raise Unreadable(
            f"this is not text in the encoding that was used, which is UTF-8 by default.\n{ENCODING_REMEDY}"
        )
    if not re.search(r"\w", text):
        raise Unreadable("the file is empty. Export it again.")
    depth = HEAD_ROWS + (content.options.header_row or 0)
    heads = {mark: _split(text, mark, depth) for mark in content.options.delimiter or DELIMITERS}
    delimiter = max(heads, key=lambda mark: _fit(heads[mark], sought))
    head = heads[delimiter]
    if not head:
        raise Unreadable(f"in the first row, {_OPEN_QUOTE}")
    header = find_header(head, sought, content.options.header_row)
    headings = trimmed(head[header])
    # Rows may all end in a delimiter that the headings lack, or the reverse.
    widths = Counter(len(row) for row in head[header + 1 :] if len(row) >= len(headings))
    width = max(widths, key=widths.__getitem__, default=len(headings))
    unnamed_values = any(cell.strip() for row in head[header + 1 :] for cell in row[len(headings) : width])
    if unnamed_values and width > len(head[header]):
        width = len(headings)
    is_spaced = any(heading.startswith(" ") for heading in headings[1:])
    layout = _Layout(content, delimiter, header + 1, len(headings), max(width, 1), is_spaced)
    yield RecordTable(headings, layout.batches, semicolons=delimiter == ";", reopens=True)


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
    content: Content
    delimiter: str
    header_row: int
    named: int  # columns up to the last with a heading
    width: int  # cells in a usual row
    is_spaced: bool  # whether a space follows the delimiter

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        # Arrow's own streaming reader is not used: with Python callbacks it can hang when it is stopped early.
        last = 0
        with self.content.text() as file:
            while text := file.read(BLOCK_CHARACTERS) + file.readline(MAX_ROW_CHARACTERS):
                if len(text) >= BLOCK_CHARACTERS + MAX_ROW_CHARACTERS:
                    raise Unreadable(f"a row has over the limit of {MAX_ROW_CHARACTERS:,} characters. Export it again.")
                table, odd, height = self._parse(text, positions)
                while odd.pop(height, None) != self._end_mark:
                    if not (rest := _rest_of_cell(file)):
                        raise Unreadable(f"in row {last + height}, {_OPEN_QUOTE}")
                    text += rest
                    table, odd, height = self._parse(text, positions)
                rows = np.delete(np.arange(last + 1, last + height), [number - 1 for number in odd])
                cells = {int(name): _whole(table[name]) for name in table.column_names}
                odd = {last + number: line for number, line in odd.items() if last + number > self.header_row}
                yield self._batch(rows, cells, odd, has_quotes='"' in text)
                last += height - 1

    @property
    def _end_mark(self) -> str:
        """A row one cell too wide. Put after a block, it stands alone unless the block ends inside quotes."""
        return self.delimiter * self.width

    def _parse(self, text: str, positions: list[int]) -> tuple[pa.Table, dict[int, str], int]:
        """The rows of the usual width, the text of each other row by its number, and the number of rows in all."""
        odd = {}

        def set_aside(row: arrow_csv.InvalidRow) -> str:
            odd[row.number] = row.text
            return "skip"

        line_end = "" if text[-1] in "\r\n" else "\n"
        block = f"{text}{line_end}{self._end_mark}".encode()
        names = list(map(str, range(self.width)))
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            # Only the serial reader tells the handler a row's number.
            arrow_csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                # A stray quotation mark may be in any column.
                include_columns=names if '"' in text else [names[at] for at in sorted(set(positions))],
            ),
        )
        return table, odd, table.num_rows + len(odd)

    def _batch(self, rows: Integers, cells: dict[int, pa.Array], odd: dict[int, str], has_quotes: bool) -> Batch:
        above = int(np.searchsorted(rows, self.header_row, side="right"))
        batch = Batch(rows[above:], {at: column[above:] for at, column in cells.items()})
        for column in batch.cells.values() if has_quotes else []:
            if (np.frombuffer(column.buffers()[2] or b"", np.uint8) < ord(" ")).any():
                for index in np.flatnonzero(matches(column, r"[\r\n]")):
                    self._refuse_swallowed_rows(column[index].as_py(), batch.rows[index])
        mended, ragged = self._mend(odd)
        if mended:
            rows = np.concatenate([batch.rows, list(mended)])
            added = {at: pa.array([row[at] for row in mended.values()], pa.string()) for at in cells}
            cells = {at: pa.concat_arrays([column, added[at]]) for at, column in batch.cells.items()}
            batch = Batch(rows, cells).take(np.argsort(rows))
        batch.ragged = ragged
        return batch

    def _mend(self, odd: dict[int, str]) -> tuple[dict[int, list[str]], list[tuple[int, int]]]:
        """Rows of another width are kept where no cell can have slipped: blank tails, totals and notes."""
        mended, ragged, in_footer = {}, [], False
        for row, text in odd.items():
            self._refuse_swallowed_rows(text, row)
            cells = next(iter(_split(text.rstrip("\x1a"), self.delimiter, 1)), [])
            filled = [cell for cell in cells if cell.strip()]
            whole = len(cells) >= self.named and not "".join(cells[self.named :]).strip()
            in_footer |= cells == [FOOTER_RULE]
            is_note = len(cells) == 1 and self.named > 2 and (in_footer or _is_prose(text))
            if whole or not filled or is_totals_label(filled[0]):
                mended[row] = (cells + [""] * self.width)[: self.width]
            elif text.startswith("# ") or is_note:
                mended[row] = [text] + [""] * (self.width - 1)
            else:
                ragged.append((row, len(cells)))
        return mended, ragged

    def _refuse_swallowed_rows(self, text: str, row: int) -> None:
        """A cell of several lines is a note unless they hold a record's delimiters. In prose, a space follows each."""
        further = sum(bool(line.strip()) for line in text.splitlines()[1:])
        delimiters = text.count(self.delimiter) - (0 if self.is_spaced else text.count(f"{self.delimiter} "))
        if further and delimiters >= further * max(self.named - 1, 1):
            raise Unreadable(f"in row {row}, {_OPEN_QUOTE}")


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # which would copy even one


def _is_prose(text: str) -> bool:
    """Words, as against a record pasted in with another delimiter."""
    is_worded = " " in text.strip() or bool(re.search(r':"?$|://|^"?[-=_*]{3,}"?$', text.strip()))
    return is_worded and len(re.findall(rf"[{DELIMITERS}]\S", text)) < 2


def _rest_of_cell(file: TextIO) -> str:
    """The lines up to the one that closes an open quotation mark, or nothing if none does."""
    lines, size, quotes = [], 0, 0
    while size < MAX_ROW_CHARACTERS and (line := file.readline(MAX_ROW_CHARACTERS)):
        lines.append(line)
        size, quotes = size + len(line), quotes + line.count('"')
        if quotes % 2:
            return "".join(lines)
    return ""
