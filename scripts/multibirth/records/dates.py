"""Dates as registers hold them, read as days since 1970."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from multibirth.arrays import Floats
from multibirth.records.problems import Fault, quoted
from multibirth.records.reading import Reading, read_words
from multibirth.records.table import SPREADSHEET_DAY_ZERO, Column
from multibirth.study.spelling import fold, heading_words, tidy
from multibirth.study.vocabulary import MONTHS

ORDERS = ("day_first", "month_first")
_TIME = r"(?i)[T\s,:]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?)?\s*(Z|UTC|[-+]\d\d(:?\d\d)?)?\s*$"
_EPOCH = date(1970, 1, 1).toordinal()
_ORDER_REMEDY = "State the order in the study file:  records.dates: day_first  or  records.dates: month_first"
_DAY_ZERO_REMEDY = (
    "Say in the study file what they count from:  records.day_zero: 1899-12-30  (a spreadsheet's)  or  "
    "records.day_zero: 1960-01-01  (Stata's and SAS's)"
)
_YEAR_2050 = date(2050, 1, 1).toordinal() - _EPOCH


@dataclass
class DateReader:
    order: str | None
    day_zero: date | None  # as the study or the file says
    scan: Callable[[], Iterator[Column]]  # the table's date columns from the top, for evidence of the order
    notes: set[str] = field(default_factory=set)
    _scanned: bool = False

    def read(self, column: Column, missing: list[str], for_its_year: bool = False) -> Reading:
        days = without_times(column)
        unknown = {"", *map(fold, [*missing, *column.unknown])}

        def read(word: str) -> float | Fault:
            if fold(word) in unknown:
                return np.nan
            return self._counted_day(word, for_its_year) if _is_serial(tidy(word)) else self._day(word)

        reading = read_words(days, read)
        at_fault = np.flatnonzero(np.isin(days.codes, list(reading.faults)))
        return Reading(reading.values[days.codes], {int(code): reading.faults[days.codes[code]] for code in at_fault})

    def _counted_day(self, word: str, for_its_year: bool) -> float | Fault:
        day_zero = self.day_zero or SPREADSHEET_DAY_ZERO
        day = int(tidy(word)[:5]) + day_zero.toordinal() - _EPOCH
        # Stata's number for a day of 2014 is a spreadsheet's for one of 1954, and the reverse gives 2074.
        if day >= _YEAR_2050 or (day < 0 and for_its_year and not self.day_zero):
            return Fault("the dates are numbers of days, and it is in doubt from which day.", _DAY_ZERO_REMEDY)
        self.notes.add(f"Dates held as five-digit numbers were read as days from {day_zero}.")
        return day

    def _day(self, word: str) -> float | Fault:
        day_first, month_first = readings = possible_days(word)
        if day_first == month_first:
            if day_first is None:
                return Fault(f"{quoted(word)} is not a date.", "Correct the cell. The surest form is 2014-03-27.")
            return day_first
        if not self.order and not self._scanned:
            self._scanned, self.order = True, evident_order(self.scan())
        if not self.order:
            return Fault("the dates do not settle whether the day or the month comes first.", _ORDER_REMEDY)
        order = self.order.replace("_", " ")
        self.notes.add(f"Dates written in numbers were read with the {order}.")
        day = readings[ORDERS.index(self.order)]
        return Fault(f"{quoted(word)} is not a date with the {order}.", "Correct the cell.") if day is None else day


def without_times(column: Column) -> Column:
    """A column whose rows are the given one's words."""
    return replace(Column.of(pc.replace_substring_regex(column.words, _TIME, "")), is_lenient=column.is_lenient)


def evident_order(columns: Iterator[Column]) -> str | None:
    """The order that the dates themselves show. One stray date does not outvote a file of the other order."""
    votes = dict.fromkeys(ORDERS, 0)
    for column in columns:
        for readings in map(possible_days, without_times(column).words.to_pylist()):
            if readings.count(None) == 1:
                votes[ORDERS[readings[0] is None]] += 1
        if max(votes.values()) >= 50:
            break
    fewer, more = sorted(votes, key=votes.__getitem__)
    return more if votes[more] > 5 * votes[fewer] else None


def holds_dates(column: Column, heading: str) -> bool:
    """Whether most cells are dates. A number, or 1-2-14, is more likely an identifier unless the heading says date."""
    named = not {"date", "dob", "datetime"}.isdisjoint(heading_words(heading))
    words = [tidy(word) for word in without_times(column).words[:500].to_pylist() if word.strip()]
    shaped = [word for word in words if named or re.search(r"\D\d{4}$|^\d{4}\D|[a-zA-Z]{3}|^\d\d/\d\d/\d\d$", word)]
    return 2 * sum(possible_days(word) != (None, None) for word in shaped) > len(words)


@lru_cache(maxsize=65_536)
def possible_days(word: str) -> tuple[int | None, int | None]:
    """The day that the text names if days come first, and if months do."""
    text = tidy(word).casefold()
    if _is_serial(text):
        return (int(text[:5]) + SPREADSHEET_DAY_ZERO.toordinal() - _EPOCH,) * 2
    if compact := re.fullmatch(r"((?:19|20)\d\d)([01]\d)(?<!19)(\d\d)", text):
        return (_day_number(*compact.groups()),) * 2
    # As a number, 03012014 has lost its first digit.
    text = re.sub(r"^(\d\d?)(\d\d)((?:19|20)\d\d)$", r"\1/\2/\3", text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "", text)
    parts = re.findall(r"[a-z]+|[0-9]+", text)
    if len(parts) != 3 or re.search(r"[^-a-z0-9/., ]", text):
        return None, None
    first, second, third = parts
    if len(first) == 4 and first.isdecimal():
        return (_day_number(first, second, third),) * 2
    if second.isalpha() or first.isalpha():
        return (_day_number(third, *((second, first) if second.isalpha() else (first, second))),) * 2
    return _day_number(third, second, first), _day_number(third, first, second)


def years(days: Floats) -> Floats:
    return _calendar(days)[0]


def months(days: Floats) -> Floats:
    return np.where(np.isnan(days), np.nan, _calendar(days)[1] // 32 + 1)


def completed_years(start: Floats, end: Floats) -> Floats:
    (start_year, start_day), (end_year, end_day) = _calendar(start), _calendar(end)
    return end_year - start_year - (end_day < start_day)


def _calendar(days: Floats) -> tuple[Floats, Floats]:
    """The year, and a number that orders the days within any year."""
    dates = np.nan_to_num(days).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    return np.where(np.isnan(days), np.nan, year + 1970), month * 32.0 + (dates - months).astype(np.int64)


def _is_serial(text: str) -> bool:
    return bool(re.fullmatch(r"[1-6][0-9]{4}([.,][0-9]+)?", text))


def _day_number(year: str, month: str, day: str) -> int | None:
    if month.isalpha():
        month = next(
            (str(at) for at, name in enumerate(MONTHS, 1) if len(month) > 2 and name.lower().startswith(month)), ""
        )
    if len(year) == 2 and year.isdecimal():
        year = ("20" if year < "50" else "19") + year
    try:
        return date(int(year), int(month), int(day)).toordinal() - _EPOCH if 1500 <= int(year) < 2200 else None
    except (ValueError, OverflowError):
        return None
