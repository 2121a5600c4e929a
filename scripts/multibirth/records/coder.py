"""Code the rows of one table as the study says, and note every cell that cannot be."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from multibirth.arrays import Flags, Floats, Integers, combine
from multibirth.counts.table import (
    BABIES,
    BOYS,
    DAY,
    ELIGIBLE,
    EVENT,
    GIRLS,
    MOTHER,
    ORDER,
    RECORDS,
    STRATUM,
    UNIT,
    WEIGHT,
    WHEN,
    WOMAN,
    cases_of,
    known_of,
)
from multibirth.records import dates
from multibirth.records.baby_columns import outcome_reader
from multibirth.records.identifiers import read_identifiers
from multibirth.records.levels import LevelReader, OutcomeReader, level_number, look_up, meanings
from multibirth.records.number_born import BornReader, read_named_order, read_order_in_set
from multibirth.records.numbers import MAX_MAGNITUDE, NumberReader
from multibirth.records.personal_text import without_personal_text
from multibirth.records.problems import ROWS_SHOWN, Fault, Problems, extended, quoted
from multibirth.records.reading import Reading, read_words
from multibirth.records.sources import Source
from multibirth.records.table import Batch, Column, RecordTable
from multibirth.study.arithmetic import Arithmetic
from multibirth.study.births import Babies
from multibirth.study.coding import Coding
from multibirth.study.records import Filter
from multibirth.study.variable import Variable

EVENTS = ".events"  # how many of a grouped row's records are events
FILTER = ".filter"  # the number, from 1, of the filter that removed the row, or 0
MAX_COUNT = 10**12


@dataclass
class Findings:
    """What the reading of a file turns up beside its rows."""

    problems: Problems = field(default_factory=Problems)
    notes: set[str] = field(default_factory=set)
    levels: dict[str, dict[str, str]] = field(default_factory=dict)


class Coder:
    def __init__(
        self,
        coding: Coding,
        source: Source,
        table: RecordTable,
        positions: dict[str, int],
        key: str,
        findings: Findings,
    ) -> None:
        self.coding, self.source, self.table, self.positions = coding, source, table, positions
        self.key, self.findings = key, findings
        self.place = place_of(source, table)
        self._outcome = OutcomeReader(
            coding.outcome, self.heading(coding.outcome.column), coding.event_is_multiple_birth
        )
        self._readers = {name: self._reader(name, variable) for name, variable in coding.variables.items()}
        self._born = BornReader(coding.records)
        self._amounts: dict[str, NumberReader] = {}
        self._dates = dates.DateReader(
            source.file.dates, source.file.day_zero or table.day_zero, self._date_columns, findings.notes
        )
        self._dated_keys: list[str] | None = None
        self._dated_order: list[str] = []

    def heading(self, column: str | None) -> str:
        return self.table.headings[self.positions[column]].strip() if column else ""

    def lacks_outcome(self, batch: Batch) -> Flags:
        outcome = self.coding.outcome
        column = batch.column(self.positions[outcome.column or outcome.trials or ""])
        return np.isnan(self._outcome(column).values)[column.codes] if outcome.column else ~column.matches(r"\d")

    def code(self, batch: Batch, repeats: Integers, rows_like: Callable[[Integers], Integers]) -> dict[str, np.ndarray]:
        """Code distinct rows, each standing for `repeats` rows whose numbers `rows_like` gives."""
        self._batch, self._repeats, self._rows_like = batch, repeats, rows_like
        coding = self.coding
        everything = np.ones(len(repeats), bool)
        removed_by = np.zeros(len(repeats), np.int64)
        coded: dict[str, np.ndarray] = {}
        uncounted = np.zeros(len(repeats), bool)
        for number, rule in enumerate(coding.records.filters, 1):
            if coding.records.removes_uncounted_rows(rule):
                removed_by[~uncounted & ~self._passes(rule, ~uncounted, coded)] = number
                uncounted = removed_by > 0
        for number, rule in enumerate(coding.records.filters, 1):
            kept = removed_by == 0
            removed_by[kept & ~self._passes(rule, kept, coded)] = number
        eligible = removed_by == 0
        for name, variable in ((name, each) for name, each in coding.variables.items() if not each.history):
            coded[name] = np.where(eligible, coded[name] if name in coded else self._variable(name, eligible), np.nan)
            if variable.counts_a_co_twin and coding.records.delivery and not eligible.all():
                # A first twin that a filter removes still holds its delivery's lowest value.
                with self._unreported():
                    coded[name] = np.where(eligible, coded[name], self._variable(name, ~eligible))
        coded |= self._outcome_columns(eligible)
        if coding.follows_mothers:
            coded |= self._of_the_mother(eligible, coded[EVENT])
        if coding.babies:
            coded |= self._of_the_baby(coding.babies, eligible)
        if coding.needs_order_in_set:
            coded[ORDER] = self._order_in_set(eligible & (coded[BABIES] != 1))
        in_design = everything if coding.design.is_survey else eligible
        coded |= self._design(in_design)
        if coding.records.delivery:
            coded |= self._delivery_key(in_design)
        coded[RECORDS] = repeats
        if size := coding.records.count or coding.outcome.trials:
            counts = np.where(uncounted, 1, self._whole_numbers(size, ~uncounted))
            coded[RECORDS] = repeats * counts
            if coding.outcome.events:
                events = self._whole_numbers(coding.outcome.events, eligible)
                self._refuse(coding.outcome.events, events > counts, "there are more events than trials.")
                coded[EVENTS] = repeats * np.minimum(events, counts)
        return coded | {ELIGIBLE: eligible, FILTER: removed_by}

    @contextmanager
    def _unreported(self) -> Iterator[None]:
        problems, self.findings.problems = self.findings.problems, Problems()
        yield
        self.findings.problems = problems

    def _reader(self, name: str, variable: Variable) -> Callable[[Column], Reading]:
        read: Callable[[Column], Reading] = self._number_reader(f"variables.{name}", variable, variable.is_parity(name))
        if variable.has_levels:
            read = LevelReader(name, variable, self.findings.levels.setdefault(name, {}))
        return _lenient(read, variable)

    def _number_reader(self, key: str, variable: Variable, is_parity: bool = False) -> NumberReader:
        return NumberReader(
            key, variable, self.source.file.decimal, self.table.semicolons, is_parity, self.findings.notes
        )

    def _read(self, column: str, read: Callable[[Column], Reading], among: Flags) -> Floats:
        """A column's values in the rows `among`, and NaN in the others."""
        position = self.positions[column]
        batch = self._batch if among.all() else self._batch.take(np.flatnonzero(among), [position])
        return self._spread(batch.column(position), self.heading(column), read, among)

    def _spread(self, cells: Column, heading: str, read: Callable[[Column], Reading], among: Flags) -> Floats:
        reading = read(cells)
        codes_at_fault: dict[Fault, list[int]] = {}
        if reading.faults:
            rows = np.bincount(cells.codes, self._repeats[among], len(cells.words))
            for code, fault in reading.faults.items():
                shown = without_personal_text(fault, cells.words[code].as_py(), rows[code], len(reading.faults))
                codes_at_fault.setdefault(shown, []).append(code)
        for fault, codes in codes_at_fault.items():
            self._report(heading, np.flatnonzero(among)[np.isin(cells.codes, codes)], fault)
        if among.all():
            return reading.values[cells.codes]
        values = np.full(len(among), np.nan)
        values[among] = reading.values[cells.codes]
        return values

    def _report(self, heading: str, indices: Integers, fault: Fault) -> None:
        rows = self._rows_like(indices[:ROWS_SHOWN])[:ROWS_SHOWN]
        self.findings.problems.add(self.place, heading, fault, rows, int(self._repeats[indices].sum()))

    def _refuse(self, column: str, at_fault: Flags, reason: str, remedy: str = "Correct the row.") -> None:
        if at_fault.any():
            self._report(self.heading(column), np.flatnonzero(at_fault), Fault(reason, remedy))

    def _passes(self, rule: Filter, among: Flags, coded: dict[str, Floats]) -> Flags:
        if rule.range:
            if rule.variable and rule.variable not in coded:
                coded[rule.variable] = self._variable(rule.variable, among)
            values = coded[rule.variable] if rule.variable else self._numbers(rule.column or "", among)
            return (values >= rule.range[0]) & (values <= rule.range[1])
        known = meanings({1.0: rule.keep, 0.0: rule.drop}, [])

        def verdict(word: str, column: Column) -> float | Fault:
            listed = look_up(known, word, column)
            if listed is not None and not np.isnan(listed):
                return listed
            if not (rule.keep and rule.drop):
                return float(not rule.keep)
            lines = f"{extended('keep', rule.keep, word)}  or  {extended('drop', rule.drop, word)}"
            return Fault(f"{quoted(word)} is neither kept nor dropped.", f"Correct it, or add to its filter:  {lines}")

        return self._read(rule.column or "", lambda cells: read_words(cells, lambda w: verdict(w, cells)), among) == 1

    def _numbers(self, column: str, among: Flags, for_formula: str = "") -> Floats:
        """A column that is also a variable is read with that variable's missing codes and notation."""
        variables = self.coding.variables
        plain = (name for name, each in variables.items() if each.columns(name) == [column] and not each.formula)
        name = next((name for name in plain if not variables[name].has_levels), "")
        if not name and not for_formula:
            return self._read(column, self._amount_reader(column), among)
        own = variables[name] if name else Variable()
        missing = own.missing + (variables[for_formula].missing if for_formula else [])
        unbounded = own.model_copy(update={"range": (-np.inf, np.inf), "missing": missing})
        reader = self._number_reader(f"variables.{name or for_formula}", unbounded, bool(name) and own.is_parity(name))
        return self._read(column, reader, among)

    def _variable(self, name: str, among: Flags) -> Floats:
        variable, read = self.coding.variables[name], self._readers[name]
        if variable.source:
            origin = self.table.sheet if variable.source == "sheet" and self.table.sheet else self.source.name
            return self._spread(Column.of(pa.repeat(origin, among.sum())), "", read, among)
        if variable.formula:
            return self._computed(name, Arithmetic.parse(variable.formula), among)
        columns = variable.columns(name)
        if not variable.reads_dates:
            return self._read(columns[0], read, among)

        def read_dates(cells: Column) -> Reading:
            reading = self._dates.read(cells, variable.missing, bool(variable.year_of))
            return Reading(reading.values) if variable.stray_values == "unknown" else reading

        days = [self._read(column, read_dates, among) for column in columns]
        if variable.between:
            self._refuse(
                columns[0], days[0] > days[1], f"this date is after that in {quoted(self.heading(columns[1]))}."
            )
            days[0][days[0] > days[1]] = np.nan
        values = (
            dates.completed_years(*days)
            if variable.between
            else (dates.years if variable.year_of else dates.months)(*days)
        )
        return self._spread(Column.of(pa.array(values[among])), " to ".join(map(self.heading, columns)), read, among)

    def _computed(self, name: str, formula: Arithmetic, among: Flags) -> Floats:
        variable = self.coding.variables[name]
        inputs = {column: self._numbers(column, among, name) for column in formula.columns}
        known = np.all([~np.isnan(values) for values in inputs.values()], axis=0)
        with np.errstate(all="ignore"):
            values = np.where(known, formula.value(inputs, np.float64), np.nan)
        low, high = variable.range or (-MAX_MAGNITUDE, MAX_MAGNITUDE)
        unknown = f"Correct the row, or list the code for an unknown value under variables.{name}.missing"
        self._refuse(
            formula.columns[0], known & ~np.isfinite(values), f"the formula of {name} gives no number.", unknown + "."
        )
        outside = np.isfinite(values) & ((values < low) | (values > high))
        reason = f"the formula of {name} gives a value outside the possible range, {low:g} to {high:g}."
        self._refuse(
            formula.columns[0],
            outside & (variable.stray_values == "refused"),
            reason,
            f"{unknown}, or widen its range.",
        )
        return np.where(np.isfinite(values) & ~outside, values, np.nan)

    def _of_the_mother(self, eligible: Flags, event: Floats) -> dict[str, Floats]:
        """A row that a filter removes is still in her history, so it is read too, though never refused."""

        def read(among: Flags) -> dict[str, Floats]:
            coded = {WOMAN: self._identifiers(self.coding.records.mother or "", "mother", among)}
            if column := self.coding.order_of_deliveries:
                # Shifted by a secret amount for each mother, so that no date is kept.
                coded[WHEN] = self._time(column, among) + coded[WOMAN].view(np.uint64) % 1_000_000
            return coded

        coded = read(eligible) | {EVENT: event}
        if eligible.all():
            return coded
        with self._unreported():
            removed = read(~eligible) | {EVENT: self._outcome_columns(~eligible)[EVENT]}
        return {name: np.where(eligible, values, removed[name]) for name, values in coded.items()}

    def _time(self, column: str, among: Flags) -> Floats:
        if self._dated_order or dates.holds_dates(self._batch.column(self.positions[column]), self.heading(column)):
            self._dated_order = [column]
            missing = [
                code
                for name, each in self.coding.variables.items()
                if column in each.columns(name)
                for code in each.missing
            ]
            return self._read(column, lambda cells: self._dates.read(cells, missing), among)
        if self.coding.records.time:
            return self._numbers(column, among)
        with self._unreported():  # a key that we chose may be no number, and then orders nothing
            return self._numbers(column, among)

    def _of_the_baby(self, babies: Babies, eligible: Flags) -> dict[str, np.ndarray]:
        coded: dict[str, Flags] = {}
        for name, outcome in babies.outcomes.items():
            values = self._read(outcome.column, outcome_reader(name, outcome, self._number_reader), eligible)
            coded |= {known_of(name): ~np.isnan(values), cases_of(name): values == 1}
        if babies.sex and self.coding.records.delivery:
            read = _lenient(LevelReader("sex", babies.sex, block="babies"), babies.sex)
            sex = self._read(babies.sex.column or "sex", read, eligible)
            coded |= zip((BOYS, GIRLS), (sex == level_number(level) for level in babies.sex.levels or {}), strict=True)
        return {name: values.astype(np.int8) for name, values in coded.items()}

    def _order_in_set(self, among: Flags) -> Floats:
        if column := self.coding.records.order_in_set:
            return self._read(column, read_order_in_set, among)
        with self._unreported():
            return self._read(self.coding.outcome.column or "", read_named_order, among)

    def _date_columns(self) -> Iterator[Column]:
        variables = self.coding.variables
        named = [column for name, v in variables.items() if v.reads_dates for column in v.columns(name)]
        positions = [self.positions[column] for column in named + (self._dated_keys or []) + self._dated_order]
        for batch in self.table.batches(positions):
            yield from map(batch.column, positions)

    def _outcome_columns(self, eligible: Flags) -> dict[str, np.ndarray]:
        column, born_column = self.coding.outcome.column, self.coding.born_column
        if not column:
            return {EVENT: np.full(len(eligible), np.nan), BABIES: np.zeros(len(eligible), np.int64)}
        event = self._read(column, self._outcome, eligible)
        known = ~np.isnan(event)
        babies = np.nan_to_num(
            self._read(column, lambda cells: self._born.stated(cells, self._outcome.counts_babies), known)
        )
        if self.coding.event_is_multiple_birth:
            babies[event == 0] = 1
        records = self.coding.records
        if born_column:
            born = self._read(born_column, self._born.required, known)
            is_called_multiple = (event == 1) & self.coding.event_is_multiple_birth
            contradicts = ((babies > 0) & (born != babies)) | (is_called_multiple & (born == 1))
            reason = f"the number born disagrees with {quoted(self.heading(column))}."
            self._refuse(born_column, contradicts & ~np.isnan(born), reason)
            babies = np.where(np.isnan(born), babies, born)
        if records.weights_babies:
            unstated = known & (babies == 0)
            if records.assume_twins and self.coding.event_is_multiple_birth:
                babies[unstated] = 2
            elif born_column:
                cells = self._batch.column(self.positions[born_column])
                is_refused = np.isin(cells.codes, list(self._born.required(cells).faults))
                reason = "the number born is blank or unknown, so the baby's share of a delivery is unknown."
                remedy = "Fill it in or, if the outcome is a multiple birth, add:  records.assume_twins: true"
                self._refuse(born_column, unstated & ~is_refused, reason, remedy)
        return {EVENT: event, BABIES: babies.astype(np.int64)}

    def _amount_reader(self, column: str) -> NumberReader:
        if column not in self._amounts:
            self._amounts[column] = self._number_reader(column, Variable())
        return self._amounts[column]

    def _amounts_in(self, column: str, among: Flags) -> Floats:
        """Counts and weights, which are never blank or negative."""
        values = self._read(column, self._amount_reader(column), among)
        blank = self._batch.column(self.positions[column]).is_blank
        self._refuse(column, blank & among, "the cell is blank, but every row needs this number.", "Fill it in.")
        self._refuse(column, values < 0, "the number is negative.")
        return np.fmax(values, 0)

    def _whole_numbers(self, column: str, among: Flags) -> Integers:
        values = self._amounts_in(column, among)
        unfit = (values != np.round(values)) | (values > MAX_COUNT)
        self._refuse(column, unfit, f"a count must be a whole number, up to {MAX_COUNT:,}.")
        return np.where(unfit, 0, values).astype(np.int64)

    def _identifiers(self, column: str, role: str, among: Flags) -> Floats:
        return self._read(column, lambda cells: read_identifiers(cells, self.key, role), among)

    def _design(self, among: Flags) -> dict[str, Floats]:
        design, coded = self.coding.design, {}
        if design.weights:
            coded[WEIGHT] = self._amounts_in(design.weights, among)
        if design.strata:
            coded[STRATUM] = self._identifiers(design.strata, "stratum", among)
        if design.unit:
            coded[UNIT] = self._identifiers(design.unit, design.unit_name, among)
        return coded

    def _delivery_key(self, needed: Flags) -> dict[str, Floats]:
        columns = self.coding.records.delivery
        cells = {column: self._batch.column(self.positions[column]) for column in columns}
        if self._dated_keys is None:
            self._dated_keys = [column for column in columns if dates.holds_dates(cells[column], self.heading(column))]
        # A filtered-out baby still shows its delivery's size, so its key is read too, though never refused.
        parts = {column: self._key_part(column, cells[column], needed) for column in columns}
        incomplete = np.any([np.isnan(part) for part in parts.values()], axis=0)
        # Of a mother's date of birth and a date of delivery, the later is the one that midnight can split.
        latest = max(self._dated_keys, key=lambda column: np.nan_to_num(parts[column]).mean(), default=None)
        day = parts.pop(latest) if latest and len(parts) > 1 else np.zeros(len(needed))
        secret = np.repeat(read_identifiers(Column.of(pa.array(["day"])), self.key, "").values, len(needed))
        mother = combine([secret, *parts.values()])
        shift = combine([mother, secret]).view(np.uint64) % 1_000_000
        return {
            MOTHER: np.where(incomplete, np.nan, mother),
            DAY: (day + shift).astype(np.float32),
        }  # exact, to 16 million

    def _key_part(self, column: str, cells: Column, needed: Flags) -> Floats:
        dated = column in (self._dated_keys or [])
        reading = self._dates.read(cells, []) if dated else read_identifiers(cells, self.key, "delivery")
        if dated:
            reason = "the cell is blank, so the row's delivery is unknown."
            self._refuse(column, cells.is_blank & needed, reason, "Fill it in.")
        used = set(np.unique(cells.codes[needed]).tolist()) if reading.faults else set()
        faults = {code: fault for code, fault in reading.faults.items() if code in used}
        among_needed = Column(cells.words, cells.codes[needed])
        self._spread(among_needed, self.heading(column), lambda _: Reading(reading.values, faults), needed)
        return reading.values[cells.codes]


def _lenient(read: Callable[[Column], Reading], variable: Variable) -> Callable[[Column], Reading]:
    return (lambda column: Reading(read(column).values)) if variable.stray_values == "unknown" else read


def place_of(source: Source, table: RecordTable) -> str:
    return f"{source.file.path}, sheet {table.sheet}" if table.sheet else source.file.path
