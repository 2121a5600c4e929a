"""What every file format is read into: headings, and batches of rows whose cells are text."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.arrays import Flags, Integers
from multibirth.numbering import group_rows
from multibirth.parallel import ahead
from multibirth.records.problems import Unreadable, as_yaml_list, quoted
from multibirth.study.spelling import fold

MAX_COLUMNS = 20_000
BATCH_ROWS = 100_000
SAMPLED_IDENTIFIERS = 1000
SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
UNSAVED_FORMULA = "#UNSAVED!"  # stands in a cell whose formula has no saved value
SPACE = r"[\s\pZ\x{200b}\x{feff}]"
BLANK = f"^{SPACE}*$"
# 1.234 may be a thousand or a fraction. A stored number is neither in doubt nor subject to `decimal`: it gains a 0.
_LIKE_THOUSANDS = r"^(-?[1-9]\d{0,2}\.\d{3})$"


@dataclass(frozen=True)
class Column:
    """Each distinct cell once, so that it is read once."""

    words: pa.Array
    codes: Integers  # for each row, its place in `words`
    labels: Mapping[str, str] = field(default_factory=dict)  # the value labels of Stata, SPSS and SAS
    unknown: frozenset[str] = frozenset()  # the codes that such a file declares to be missing
    is_lenient: bool = False  # whether a fault in it only makes the value unknown

    @classmethod
    def of(
        cls, cells: pa.Array, labels: Mapping[str, str] | None = None, unknown: frozenset[str] = frozenset()
    ) -> Self:
        encoded = pc.dictionary_encode(cells, null_encoding="encode")
        return cls(as_text(encoded.dictionary), encoded.indices.to_numpy(), labels or {}, unknown)

    def matches(self, pattern: str) -> Flags:
        return matches(self.words, pattern)[self.codes]

    def among(self, words: Collection[str]) -> Flags:
        """For each of its words, whether it is one of these."""
        return pc.is_in(self.words, pa.array(list(words), pa.string())).to_numpy(zero_copy_only=False)

    @property
    def is_blank(self) -> Flags:
        return (matches(self.words, BLANK) | self.among(self.unknown))[self.codes]


@dataclass
class Batch:
    rows: Integers  # numbered as the user sees them
    cells: dict[int, pa.Array]  # by position among the headings
    labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)
    unknown: Mapping[int, frozenset[str]] = field(default_factory=dict)
    ragged: list[tuple[int, int]] = field(default_factory=list)  # rows left out, each with its number of cells
    _columns: dict[int, Column] = field(default_factory=dict)

    def column(self, position: int) -> Column:
        if position not in self._columns:
            self._columns[position] = Column.of(
                self.cells[position], self.labels.get(position), self.unknown.get(position, frozenset())
            )
        return self._columns[position]

    def identifiers(self, position: int) -> Column:
        """As `column`. But where few repeat, to find those costs more than to read them twice."""
        cells, first = self.cells[position], self.cells[position][:SAMPLED_IDENTIFIERS]
        is_long_text = len(cells) > len(first) and pa.types.is_string(cells.type) and not self.unknown
        if position in self._columns or not is_long_text or len(first.unique()) < 0.9 * len(first):
            return self.column(position)
        return Column(cells.fill_null(""), np.arange(len(cells)))

    def take(self, chosen: Integers, positions: list[int] | None = None) -> "Batch":
        indices = pa.array(chosen)
        cells = {at: self.cells[at].take(indices) for at in (self.cells if positions is None else positions)}
        return Batch(self.rows[chosen], cells, self.labels, self.unknown)

    def without_repeats(self, positions: list[int]) -> "tuple[Batch, Integers, Integers]":
        """The distinct rows of these columns, with `group_rows` of them."""
        columns = {at: self.column(at) for at in positions}
        groups, first = group_rows(column.codes for column in columns.values())
        distinct = self.take(first, positions)
        # Every word is still there, so none need be found again.
        distinct._columns = {at: replace(column, codes=column.codes[first]) for at, column in columns.items()}
        return distinct, groups, first


@dataclass(frozen=True)
class RecordTable:
    headings: list[str]
    batches: Callable[[list[int]], Iterator[Batch]]  # reads from the top, with at least the columns asked for
    sheet: str | None = None
    height: int = 0  # the rows of a sheet
    hidden: bool = False
    semicolons: bool = False  # where 1.234 may well be a thousand
    hidden_columns: Collection[int] = ()
    has_hidden_rows: bool = False
    day_zero: date | None = None  # what the file's own dates count from
    reopens: bool = False  # whether each reading has the file to itself. A search for the dates' order is another

    def read_ahead(self, wanted: list[int], worded: list[int]) -> Iterator[Batch]:
        """Where it is safe, the next batch is read, and the `worded` columns' words found, while this one is coded."""

        def prepared(batch: Batch) -> Batch:
            for position in worded:
                batch.column(position)
            return batch

        return ahead(map(prepared, ahead(self.batches(wanted)))) if self.reopens else self.batches(wanted)


def chosen_sheets(present: list[str], names: list[str]) -> list[str]:
    if absent := [name for name in names if fold(name) not in map(fold, present)]:
        raise Unreadable(
            f"there is no sheet {', '.join(map(quoted, absent))}.\n"
            f"Choose among its sheets:  records.sheets: {as_yaml_list(present)}"
        )
    return [sheet for sheet in present if not names or fold(sheet) in map(fold, names)]


def cells_of(values: Sequence[Any]) -> pa.Array:
    """Python's values as cells. A column of mixed types becomes text."""
    try:
        cells = pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array([None if value is None else str(value).removesuffix(".0") for value in values], pa.string())
    return cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells


def matches(words: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(words, pattern, ignore_case=True).to_numpy(zero_copy_only=False)


def words_match(words: pa.Array, pattern: str) -> Flags:
    """For a pattern that no run of digits matches. Most identifiers are such runs, and are passed over."""
    found = ~pc.ascii_is_decimal(words).to_numpy(zero_copy_only=False)
    if found.any():
        found[found] = matches(words.filter(found), pattern)
    return found


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as a person would type them, with nulls blank."""
    if pa.types.is_floating(cells.type):
        return _numbers_as_text(cells)
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        cells = pc.local_timestamp(cells)
    text = cells.cast(pa.string())
    if pa.types.is_decimal(cells.type):
        text = pc.replace_substring_regex(text, _LIKE_THOUSANDS, r"\10")
    return text.fill_null("")


def _numbers_as_text(cells: pa.Array) -> pa.Array:
    numbers = cells.to_numpy(zero_copy_only=False)
    whole = (numbers == np.round(numbers)) & (np.abs(numbers) < 2.0**63)
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
    fractions = pc.replace_substring_regex(cells.cast(pa.string()), _LIKE_THOUSANDS, r"\10")
    return pc.if_else(np.isnan(numbers), "", pc.if_else(whole, integers, fractions))
