"""Code the rows of one table as the study says, and note every cell that cannot be."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from multibirth.arrays import Flags, Floats, Integers
from multibirth.counts.table import (
    BABIES,
    BOYS,
    ELIGIBLE,
    EVENT,
    GIRLS,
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
from multibirth.records.batch_reader import BatchReader, Read
from multibirth.records.delivery_key import DeliveryKey
from multibirth.records.levels import LevelReader, OutcomeReader, level_number, look_up, meanings
from multibirth.records.number_born import BornReader, read_named_order, read_order_in_set
from multibirth.records.numbers import MAX_MAGNITUDE, NumberReader
from multibirth.records.problems import Fault, Problems, extended, quoted
from multibirth.records.reading import leniently, read_words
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
        self._delivery_key = DeliveryKey(coding.records.delivery, key, self._dates)
        self._dated_order: list[str] = []

    def heading(self, column: str | None) -> str:
        return self.table.headings[self.positions[column]].strip() if column else ""

    @property
    def identifier_positions(self) -> set[int]:
        records, design = self.coding.records, self.coding.design
        return {self.positions[column] for column in (*records.delivery, records.mother, design.unit) if column}

    def lacks_outcome(self, batch: Batch) -> Flags:
        outcome = self.coding.outcome
        column = batch.column(self.positions[outcome.column or outcome.trials or ""])
        return np.isnan(self._outcome(column).values)[column.codes] if outcome.column else ~column.matches(r"\d")

    def code(self, batch: Batch, repeats: Integers, rows_like: Callable[[Integers], Integers]) -> dict[str, np.ndarray]:
        """Code distinct rows, each standing for `repeats` rows whose numbers `rows_like` gives."""
        self._rows = BatchReader(
            batch, repeats, rows_like, self.place, self.positions, self.heading, self.findings.problems
        )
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
            coded[name] = np.where(eligible, coded[name], np.nan) if name in coded else self._variable(name, eligible)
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
            coded |= self._delivery_key.of(self._rows, in_design)
        coded[RECORDS] = repeats
        if size := coding.records.count or coding.outcome.trials:
            counts = np.where(uncounted, 1, self._whole_numbers(size, ~uncounted))
            coded[RECORDS] = repeats * counts
            if coding.outcome.events:
                events = self._whole_numbers(coding.outcome.events, eligible)
                self._rows.refuse(coding.outcome.events, events > counts, "there are more events than trials.")
                coded[EVENTS] = repeats * np.minimum(events, counts)
        return coded | {ELIGIBLE: eligible, FILTER: removed_by}

    @contextmanager
    def _unreported(self, may_give_up: bool = False) -> Iterator[None]:
        reported, self._rows = self._rows, replace(self._rows, problems=Problems() if may_give_up else None)
        yield
        self._rows = reported

    def _reader(self, name: str, variable: Variable) -> Read:
        read: Read = self._number_reader(f"variables.{name}", variable, variable.is_parity(name))
        if variable.has_levels:
            read = LevelReader(name, variable, self.findings.levels.setdefault(name, {}))
        return _lenient(read, variable)

    def _number_reader(self, key: str, variable: Variable, is_parity: bool = False) -> NumberReader:
        return NumberReader(
            key, variable, self.source.file.decimal, self.table.semicolons, is_parity, self.findings.notes
        )

    def _passes(self, rule: Filter, among: Flags, coded: dict[str, Floats]) -> Flags:
        if rule.range:
            if rule.variable and rule.variable not in coded:
                coded[rule.variable] = self._variable(rule.variable, among)
            values = coded[rule.variable] if rule.variable else self._numbers(rule.column or "", among)
            return (values >= rule.range[0]) & (values <= rule.range[1])
        known = meanings({1.0: rule.keep, 0.0: rule.drop}, [])

        def verdict(column: Column, word: str) -> float | Fault:
            listed = look_up(known, word, column)
            if listed is not None and not np.isnan(listed):
                return listed
            if not (rule.keep and rule.drop):
                return float(not rule.keep)
            lines = f"{extended('keep', rule.keep, word)}  or  {extended('drop', rule.drop, word)}"
            return Fault(f"{quoted(word)} is neither kept nor dropped.", f"Correct it, or add to its filter:  {lines}")

        verdicts = self._rows.values(rule.column or "", lambda cells: read_words(cells, partial(verdict, cells)), among)
        return verdicts == 1

    def _numbers(self, column: str, among: Flags, for_formula: str = "") -> Floats:
        """A column that is also a variable is read with that variable's missing codes and notation."""
        variables = self.coding.variables
        plain = (name for name, each in variables.items() if each.columns(name) == [column] and not each.formula)
        name = next((name for name in plain if not variables[name].has_levels), "")
        if not name and not for_formula:
            return self._rows.values(column, self._amount_reader(column), among)
        own = variables[name] if name else Variable()
        missing = own.missing + (variables[for_formula].missing if for_formula else [])
        unbounded = own.model_copy(update={"range": (-np.inf, np.inf), "missing": missing})
        reader = self._number_reader(f"variables.{name or for_formula}", unbounded, bool(name) and own.is_parity(name))
        return self._rows.values(column, reader, among)

    def _variable(self, name: str, among: Flags) -> Floats:
        variable, read = self.coding.variables[name], self._readers[name]
        if variable.source:
            origin = self.table.sheet if variable.source == "sheet" and self.table.sheet else self.source.name
            return self._rows.spread(Column.of(pa.repeat(origin, among.sum())), "", read, among)
        if variable.formula:
            return self._computed(name, Arithmetic.parse(variable.formula), among)
        columns = variable.columns(name)
        if not variable.reads_dates:
            return self._rows.values(columns[0], read, among)

        read_dates = _lenient(lambda cells: self._dates.read(cells, variable.missing, bool(variable.year_of)), variable)
        days = [self._rows.values(column, read_dates, among) for column in columns]
        if variable.between:
            self._rows.refuse(
                columns[0], days[0] > days[1], f"this date is after that in {quoted(self.heading(columns[1]))}."
            )
            days[0][days[0] > days[1]] = np.nan
        values = (
            dates.completed_years(*days)
            if variable.between
            else (dates.years if variable.year_of else dates.months)(*days)
        )
        return self._rows.spread(
            Column.of(pa.array(values[among])), " to ".join(map(self.heading, columns)), read, among
        )

    def _computed(self, name: str, formula: Arithmetic, among: Flags) -> Floats:
        variable = self.coding.variables[name]
        inputs = {column: self._numbers(column, among, name) for column in formula.columns}
        known = np.all([~np.isnan(values) for values in inputs.values()], axis=0)
        with np.errstate(all="ignore"):
            values = np.where(known, formula.value(inputs, np.float64), np.nan)
        low, high = variable.range or (-MAX_MAGNITUDE, MAX_MAGNITUDE)
        unknown = f"Correct the row, or list the code for an unknown value under variables.{name}.missing"
        self._rows.refuse(
            formula.columns[0], known & ~np.isfinite(values), f"the formula of {name} gives no number.", unknown + "."
        )
        outside = np.isfinite(values) & ((values < low) | (values > high))
        reason = f"the formula of {name} gives a value outside the possible range, {low:g} to {high:g}."
        self._rows.refuse(
            formula.columns[0],
            outside & (variable.stray_values == "refused"),
            reason,
            f"{unknown}, or widen its range.",
        )
        return np.where(np.isfinite(values) & ~outside, values, np.nan)

    def _of_the_mother(self, eligible: Flags, event: Floats) -> dict[str, Floats]:
        """A row that a filter removes is still in her history, so it is read too, though never refused."""

        def read(among: Flags) -> dict[str, Floats]:
            coded = {WOMAN: self._rows.identifiers(self.coding.records.mother or "", self.key, "mother", among)}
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
        if self._dated_order or dates.holds_dates(self._rows.column(column), self.heading(column)):
            self._dated_order = [column]
            missing = [
                code
                for name, each in self.coding.variables.items()
                if column in each.columns(name)
                for code in each.missing
            ]
            return self._rows.values(column, lambda cells: self._dates.read(cells, missing), among)
        if self.coding.records.time:
            return self._numbers(column, among)
        with self._unreported(may_give_up=True):  # a key that we chose may be no number, and then orders nothing
            return self._numbers(column, among)

    def _of_the_baby(self, babies: Babies, eligible: Flags) -> dict[str, np.ndarray]:
        coded: dict[str, Flags] = {}
        for name, outcome in babies.outcomes.items():
            values = self._rows.values(outcome.column, outcome_reader(name, outcome, self._number_reader), eligible)
            coded |= {known_of(name): ~np.isnan(values), cases_of(name): values == 1}
        if babies.sex and self.coding.records.delivery:
            read = _lenient(LevelReader("sex", babies.sex, block="babies"), babies.sex)
            sex = self._rows.values(babies.sex.column or "sex", read, eligible)
            coded |= zip((BOYS, GIRLS), (sex == level_number(level) for level in babies.sex.levels or {}), strict=True)
        return {name: values.astype(np.int8) for name, values in coded.items()}

    def _order_in_set(self, among: Flags) -> Floats:
        if column := self.coding.records.order_in_set:
            return self._rows.values(column, read_order_in_set, among)
        with self._unreported():
            return self._rows.values(self.coding.outcome.column or "", read_named_order, among)

    def _date_columns(self) -> Iterator[Column]:
        variables = self.coding.variables
        named = [column for name, v in variables.items() if v.reads_dates for column in v.columns(name)]
        positions = [self.positions[column] for column in named + (self._delivery_key.dated or []) + self._dated_order]
        for batch in self.table.batches(positions):
            yield from map(batch.column, positions)

    def _outcome_columns(self, eligible: Flags) -> dict[str, np.ndarray]:
        column, born_column = self.coding.outcome.column, self.coding.born_column
        if not column:
            return {EVENT: np.full(len(eligible), np.nan), BABIES: np.zeros(len(eligible), np.int64)}
        event = self._rows.values(column, self._outcome, eligible)
        known = ~np.isnan(event)
        babies = np.nan_to_num(
            self._rows.values(column, lambda cells: self._born.stated(cells, self._outcome.counts_babies), known)
        )
        if self.coding.event_is_multiple_birth:
            babies[event == 0] = 1
        records = self.coding.records
        if born_column:
            born = self._rows.values(born_column, self._born.required, known)
            is_called_multiple = (event == 1) & self.coding.event_is_multiple_birth
            contradicts = ((babies > 0) & (born != babies)) | (is_called_multiple & (born == 1))
            reason = f"the number born disagrees with {quoted(self.heading(column))}."
            self._rows.refuse(born_column, contradicts & ~np.isnan(born), reason)
            babies = np.where(np.isnan(born), babies, born)
        if records.weights_babies:
            unstated = known & (babies == 0)
            if records.assume_twins and self.coding.event_is_multiple_birth:
                babies[unstated] = 2
            elif born_column:
                cells = self._rows.column(born_column)
                is_refused = np.isin(cells.codes, list(self._born.required(cells).faults))
                reason = "the number born is blank or unknown, so the baby's share of a delivery is unknown."
                remedy = "Fill it in or, if the outcome is a multiple birth, add:  records.assume_twins: true"
                self._rows.refuse(born_column, unstated & ~is_refused, reason, remedy)
        return {EVENT: event, BABIES: babies.astype(np.int64)}

    def _amount_reader(self, column: str) -> NumberReader:
        if column not in self._amounts:
            self._amounts[column] = self._number_reader(column, Variable())
        return self._amounts[column]

    def _amounts_in(self, column: str, among: Flags) -> Floats:
        """Counts and weights, which are never blank or negative."""
        values = self._rows.values(column, self._amount_reader(column), among)
        blank = self._rows.column(column).is_blank
        self._rows.refuse(column, blank & among, "the cell is blank, but every row needs this number.", "Fill it in.")
        self._rows.refuse(column, values < 0, "the number is negative.")
        return np.fmax(values, 0)

    def _whole_numbers(self, column: str, among: Flags) -> Integers:
        values = self._amounts_in(column, among)
        unfit = (values != np.round(values)) | (values > MAX_COUNT)
        self._rows.refuse(column, unfit, f"a count must be a whole number, up to {MAX_COUNT:,}.")
        return np.where(unfit, 0, values).astype(np.int64)

    def _design(self, among: Flags) -> dict[str, Floats]:
        design, coded = self.coding.design, {}
        if design.weights:
            coded[WEIGHT] = self._amounts_in(design.weights, among)
        if design.strata:
            coded[STRATUM] = self._rows.identifiers(design.strata, self.key, "stratum", among)
        if design.unit:
            coded[UNIT] = self._rows.identifiers(design.unit, self.key, design.unit_name, among)
        return coded


def _lenient(read: Read, variable: Variable) -> Read:
    return leniently(read) if variable.stray_values == "unknown" else read


def place_of(source: Source, table: RecordTable) -> str:
    return f"{source.file.path}, sheet {table.sheet}" if table.sheet else source.file.path
