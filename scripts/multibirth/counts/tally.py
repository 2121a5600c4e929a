"""Stream one file into its part of the counts."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from multibirth import second_process
from multibirth.arrays import Floats, Integers
from multibirth.counts.cells import Cells, Gatherer
from multibirth.counts.part import Part, TableRead
from multibirth.counts.table import DAY, ELIGIBLE, EVENT, MOTHER, PLACE, RECORDS, ROW, TABLE_STEP, WOMAN
from multibirth.numbering import combine
from multibirth.progress import progress_bar
from multibirth.records import non_records
from multibirth.records.baby_rows import may_show_babies
from multibirth.records.coder import EVENTS, FILTER, Coder, Findings
from multibirth.records.problems import Fault, Unreadable
from multibirth.records.sheets import READ_ERRORS, record_tables, why_unreadable
from multibirth.records.sources import Source
from multibirth.records.table import Batch
from multibirth.records.unit_of_rows import UnitOfRows
from multibirth.study.coding import Coding

CONTEXT_COLUMNS = 40  # leading columns that are looked at, used or not, for totals rows and signs of baby rows
MANY_CELLS = 500_000  # from here on threads keep the cores busy, and a second process would only take memory
MAX_CELLS = 30_000_000
MAX_MEMBERS = 100_000_000
_HASH_SPAN = 1 << 64
VALUES = ".values"  # a hash of the variables that are read from columns


def tally_file(source: Source, coding: Coding, key: str) -> Part:
    """Bad input raises nothing here: it is kept in the part, so that one refusal can list every file's problems."""
    tally = _Tally(coding)
    findings = tally.findings
    cells = Cells()
    try:
        with tally.keeper, progress_bar(source.path.name, "rows") as advance:
            for table, positions in record_tables(source, coding, findings):
                tally.add_table(Coder(coding, source, table, positions, key, findings), advance)
        cells = tally.gatherer.cells()
    except READ_ERRORS as error:
        findings.problems.add(source.file.path, "", why_unreadable(error))
    return Part(
        lambda: cells,
        source.file.path,
        tally.tables,
        tally.rows_read,
        {step: tally.kinds[kind] for kind, step in non_records.STEPS.items()},
        [tally.filtered[number] for number in range(len(coding.records.filters) + 1)],
        {name: sorted(found.values()) for name, found in findings.levels.items()},
        sorted(findings.notes),
        findings.problems.listed(),
    )


@dataclass
class _Tally:
    coding: Coding
    findings: Findings = field(default_factory=Findings)
    tables: list[TableRead] = field(default_factory=list)
    rows_read: int = 0
    kinds: Counter[int] = field(default_factory=Counter)
    filtered: Counter[int] = field(default_factory=Counter)
    gatherer: Gatherer = field(default_factory=Gatherer)
    keeper: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))  # gathers while more are coded
    keeping: Future[None] | None = None
    members: int = 0
    rows_repeat: bool = True

    def add_table(self, coder: Coder, advance: Callable[[int], object]) -> None:
        headings, problems = coder.table.headings, self.findings.problems
        self.tables.append(TableRead(coder.place, {column: coder.heading(column) for column in coder.positions}))
        used = sorted(set(coder.positions.values()))
        context = [at for at, heading in enumerate(headings) if at < CONTEXT_COLUMNS or may_show_babies(heading)]
        unit = UnitOfRows(self.coding, headings, coder.positions)
        wanted = sorted({*used, *context})
        for batch in coder.table.read_ahead(wanted, sorted(set(used) - coder.identifier_positions)):
            for row, width in batch.ragged:
                reason = f"the row is ragged: its cells number {width} and the headings {len(headings)}."
                remedy = "Give it one cell for each heading, and put quotes around a cell that holds the delimiter."
                problems.add(coder.place, "", Fault(reason, remedy), [row])
            batch.cells = {at: batch.cells[at] for at in wanted}
            batch, positions = self._records_in(batch, coder, used)
            if len(positions):
                self._add_records(batch, positions, coder, used, unit)
            advance(len(positions))
            if problems.is_hopeless:
                raise Unreadable(f"reading stopped after {self.rows_read:,} rows, as so many are at fault.")
        self.finish_keeping()
        if self.tables[-1].records and (found := unit.fault(self._rows_by_pattern(unit))):
            problems.add(coder.place, *found)

    def _records_in(self, batch: Batch, coder: Coder, used: list[int]) -> tuple[Batch, Integers]:
        """The rows that are records, and their positions among the rows read."""
        kinds = non_records.classify(
            batch, coder.table.headings, used, coder.lacks_outcome(batch), self.coding.is_grouped
        )
        if kinds.any():
            self.kinds.update(dict(enumerate(np.bincount(kinds).tolist())))
            counted = kinds != non_records.EMPTY
            chosen = np.flatnonzero(kinds == non_records.RECORD)
            batch, positions, read = batch.take(chosen), np.cumsum(counted)[chosen], int(counted.sum())
        else:
            positions, read = np.arange(1, len(kinds) + 1), len(kinds)
        self.rows_read += read
        return batch, positions + (self.rows_read - read)

    def _add_records(self, batch: Batch, positions: Integers, coder: Coder, used: list[int], unit: UnitOfRows) -> None:
        groups: Integers | slice = slice(None)
        distinct, first, repeats = batch, groups, np.ones(len(positions), np.int64)
        # Each baby stays apart until its delivery is whole, which may take another file.
        if self.rows_repeat and not self.coding.records.delivery:
            distinct, groups, first = batch.without_repeats(used)
            repeats = np.bincount(groups)
            # To find the repeats costs about as much as to code a third of the rows.
            self.rows_repeat = len(positions) < 10_000 or len(repeats) < 0.7 * len(positions)
        coded = coder.code(
            distinct, repeats, lambda chosen: batch.rows[np.isin(np.arange(len(repeats))[groups], chosen)]
        )
        removed_by = coded.pop(FILTER)
        for number in range(len(self.coding.records.filters) + 1):
            self.filtered[number] += int(coded[RECORDS] @ (removed_by == number))
        coded[VALUES] = combine([coded[name] for name in self._from_columns] or [np.zeros(len(repeats))])
        pattern = combine(coded[name] for name in (VALUES, EVENT, EVENTS, MOTHER, DAY) if name in coded)
        self._fingerprint(pattern[groups], (coded[RECORDS] // repeats)[groups])
        unit.observe(batch, lambda name: np.where(coded[ELIGIBLE], coded[name], np.nan)[groups])
        place = (len(self.tables) - 1) * TABLE_STEP + distinct.rows
        self.finish_keeping()
        self.keeping = self.keeper.submit(self._keep, coded | {ROW: positions[first], PLACE: place})

    def finish_keeping(self) -> None:
        if self.keeping:
            self.keeping.result()

    @property
    def _from_columns(self) -> list[str]:
        return [name for name, variable in self.coding.variables.items() if not (variable.source or variable.history)]

    def _fingerprint(self, pattern: Floats, records: Integers) -> None:
        table = self.tables[-1]
        hashes = pattern.view(np.uint64) * records.astype(np.uint64)
        order = np.arange(table.records + 1, table.records + len(hashes) + 1, dtype=np.uint64)
        table.content = (table.content + int(hashes.sum())) % _HASH_SPAN
        table.sequence = (table.sequence + int((hashes * order * order).sum())) % _HASH_SPAN
        table.records += len(hashes)

    def _keep(self, coded: dict[str, np.ndarray]) -> None:
        cells = pd.DataFrame(coded, copy=False)
        if EVENTS in cells:
            events = cells.pop(EVENTS)
            halves = [{EVENT: 1.0, RECORDS: events}, {EVENT: 0.0, RECORDS: cells[RECORDS] - events}]
            cells = pd.concat([cells.assign(**half) for half in halves]).sort_values(ROW, kind="stable")
        wanted = cells[ELIGIBLE] | self.coding.design.is_survey
        if MOTHER in cells:
            wanted = cells[MOTHER].notna()
        if WOMAN in cells:
            wanted |= cells[WOMAN].notna() & (MOTHER not in cells)
        wanted &= cells[RECORDS] > 0
        cells = cells if wanted.all() else cells[wanted]
        hashes = cells.pop(VALUES).to_numpy()
        self.gatherer.add(kept := Cells.of(cells), self._from_columns, hashes)
        self.members += len(kept.members)
        if len(self.gatherer) > MANY_CELLS:
            second_process.dismiss()
        if len(self.gatherer) > MAX_CELLS:
            raise Unreadable(f"it has over the limit of {MAX_CELLS:,} distinct rows. Round a variable, or split it.")
        if self.members > MAX_MEMBERS:
            raise Unreadable(f"it has over the limit of {MAX_MEMBERS:,} rows with an identifier. Analyse it in parts.")

    def _rows_by_pattern(self, unit: UnitOfRows) -> pd.DataFrame | None:
        if not (self.coding.event_is_multiple_birth and unit.looks_for_babies and len(cells := self.gatherer.cells())):
            return None
        own = cells.values[cells.values[PLACE] // TABLE_STEP == len(self.tables) - 1]
        own = Cells(own[own[ELIGIBLE]][[EVENT, RECORDS, *unit.mothers_variables]]).merged()
        return own.values if len(own) else None
