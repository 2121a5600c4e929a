"""Notice a table of counts that the study takes for one record a row."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.arrays import Floats
from multibirth.records.table import Batch, Column, matches
from multibirth.study.vocabulary import BIRTHS_HEADINGS, COUNT_HEADINGS, is_heading

SAMPLE = 2_000  # rows of each outcome class
LOPSIDED = 4  # a population has over this many single births for each multiple one, be they babies or deliveries


@dataclass
class CountRows:
    headings: list[str]
    used: list[int]
    of_births: bool  # whether the outcome is a multiple birth
    _numbers: dict[int, list[Floats]] = field(default_factory=dict)  # by column
    _events: list[Floats] = field(default_factory=list)

    def observe(self, batch: Batch, event: Floats) -> None:
        seen = np.concatenate([[], *self._events])
        rooms = (np.flatnonzero(event == outcome)[: SAMPLE - (seen == outcome).sum()] for outcome in (0, 1))
        if len(chosen := np.sort(np.concatenate(list(rooms)))):
            sample = batch.take(chosen, [at for at in batch.cells if at not in self.used])
            self._events.append(event[chosen])
            for at in sample.cells:
                self._numbers.setdefault(at, []).append(_whole_numbers(sample.column(at)))

    def heading(self, unit_is_stated: bool) -> str | None:
        """Of the column that seems to count records. A stated unit overrules a heading alone, or a pattern alone."""
        event, found = np.concatenate([[], *self._events]), {}
        for at, parts in self._numbers.items():
            numbers, heading = np.concatenate(parts), self.headings[at]
            if _may_be_counts(numbers):
                is_named = is_heading(heading, COUNT_HEADINGS + (BIRTHS_HEADINGS if self.of_births else []))
                is_lopsided = self.of_births and _is_lopsided(numbers, event)
                # Each combination has one row, so multiple births have about as many rows as single ones.
                is_tabulated = is_lopsided and event.mean() > 1 / LOPSIDED and (event == 0).sum() < SAMPLE
                found[heading] = is_named + is_lopsided + is_tabulated
        best = max(found, key=found.__getitem__, default=None)
        return best if best and found[best] > unit_is_stated else None


def _whole_numbers(column: Column) -> Floats:
    words = pc.replace_substring_regex(pc.utf8_trim_whitespace(column.words), r"[,. ](\d{3})\b|\.0$", r"\1")
    return pc.if_else(matches(words, r"^\d{1,12}$"), words, None).cast(pa.float64()).to_numpy(False)[column.codes]


def _may_be_counts(numbers: Floats) -> bool:
    known = numbers[~np.isnan(numbers)]
    if 2 * len(known) <= len(numbers) or known.max() < 2:
        return False
    # A column that only rises, or that fills its range without repeating, numbers the rows.
    is_serial = len(np.unique(known)) == len(known) and (np.ptp(known) < 2 * len(known) or len(known) > 200)
    steps = np.diff(known)
    is_serial |= len(known) > 20 and np.isin(steps, (0, 1)).all() and steps.mean() > 0.5  # twins share their number
    return not is_serial and not (len(known) > 3 and (steps > 0).all())


def _is_lopsided(numbers: Floats, event: Floats) -> bool:
    singles, multiples = (numbers[(event == outcome) & (numbers > 0)] for outcome in (0, 1))
    if min(len(singles), len(multiples)) < 1 or len(singles) < 0.5 * (event == 0).sum():
        return False
    # The median too, so that a few codes such as 999 do not make it so.
    return bool(singles.mean() > LOPSIDED * multiples.mean() and np.median(singles) > 2 * np.median(multiples))
