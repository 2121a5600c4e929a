"""Notice rows that are babies where the study takes them for deliveries. That would double the twin rate."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers
from multibirth.counts.table import EVENT, RECORDS
from multibirth.numbering import combine
from multibirth.records.dates import without_times
from multibirth.records.problems import quoted
from multibirth.records.table import Batch, matches
from multibirth.study import vocabulary
from multibirth.study.column_kinds import is_order_in_set
from multibirth.study.spelling import bare_heading, fold

SAMPLE = 5_000  # rows of each outcome class whose other columns are looked at
NEARLY_ALL = 0.8
MANY = 10
MOST_LEFT_OUT = 12


class Sign(NamedTuple):
    text: str
    rows: list[int]
    overwhelming: bool


def first_headed(headings: list[str], known: list[str]) -> int | None:
    """The position of the heading that comes first among the known ones."""
    bare = [vocabulary.heading_key(heading) for heading in headings]
    return next((bare.index(name) for name in map(bare_heading, known) if name in bare), None)


def may_show_babies(heading: str) -> bool:
    keys = vocabulary.MOTHER_HEADINGS + vocabulary.DELIVERY_DATE_HEADINGS
    return is_order_in_set(heading) or vocabulary.is_heading(heading, keys)


@dataclass
class BabyRows:
    headings: list[str]
    _sampled: Counter[int] = field(default_factory=Counter)
    _orders: dict[int, dict[int, int]] = field(default_factory=dict)  # by column, the birth order in each row
    _keys: dict[int, dict[tuple[object, ...], list[int]]] = field(default_factory=lambda: {0: {}, 1: {}})
    _runs: dict[int, Counter[tuple[int, int]]] = field(default_factory=dict)  # for each pattern, by outcome and length
    _ranks: dict[int, Counter[tuple[int, str]]] = field(default_factory=dict)  # by column: each outcome's values
    _first_pairs: dict[int, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._mother = first_headed(self.headings, vocabulary.MOTHER_HEADINGS)
        self._date = first_headed(self.headings, vocabulary.DELIVERY_DATE_HEADINGS)

    @property
    def has_seen_enough(self) -> bool:
        return self._sampled[0] == self._sampled[1] == SAMPLE

    def observe(self, batch: Batch, event: Floats, values: list[Floats]) -> None:
        """Take in rows in file order, with each one's outcome and those of its values that may be the mother's."""
        hashes: list[Integers] = [
            combine([each, np.full(len(event), float(at))]).view(np.uint64) for at, each in enumerate(values)
        ]
        pattern = sum(hashes, combine([event]).view(np.uint64))
        if self._sampled[1] < SAMPLE:
            # Twins may differ in one variable whose name does not tell us so.
            for at, each in enumerate([pattern, *(pattern - left_out for left_out in hashes[:MOST_LEFT_OUT])]):
                self._observe_runs(at, batch.rows, event, each)
        for outcome in (0, 1):
            if room := SAMPLE - self._sampled[outcome]:
                chosen = np.flatnonzero(event == outcome)[:room]
                self._sampled[outcome] += len(chosen)
                sample = batch.take(chosen)
                self._observe_keys(sample, pattern[chosen], outcome)
                self._observe_ranks(sample, outcome)
                if outcome:
                    self._observe_orders(sample)

    def sign(self, declared_deliveries: bool, cells: pd.DataFrame | None) -> Sign | None:
        """`cells` has the outcome and the number of rows for each pattern, where even numbers would be a sign."""
        signs = [self._named_babies(), self._ranked_babies(), self._repeated_mothers()]
        signs += [*map(self._adjacent_pairs, self._runs), _even_counts(cells)]
        found = sorted(filter(None, signs), key=lambda sign: not sign.overwhelming)
        return next((sign for sign in found if sign.overwhelming or not declared_deliveries), None)

    @property
    def key(self) -> list[str]:
        """The headings that may identify a delivery."""
        return (
            [] if self._mother is None else [self.headings[at] for at in (self._mother, self._date) if at is not None]
        )

    def _observe_orders(self, sample: Batch) -> None:
        for position in sample.cells:
            column = sample.column(position)
            likely = np.flatnonzero(matches(column.words, "twin|trip|quad|mult") | bool(column.labels))
            orders = np.zeros(len(column.words), int)
            texts = column.words.take(likely).to_pylist()
            orders[likely] = [vocabulary.birth_order(column.labels.get(text, text)) for text in texts]
            if len(named := np.flatnonzero(orders[column.codes])):
                found = zip(sample.rows[named].tolist(), orders[column.codes[named]].tolist(), strict=True)
                self._orders.setdefault(position, {}).update(found)

    def _observe_ranks(self, sample: Batch, outcome: int) -> None:
        for position in filter(lambda at: is_order_in_set(self.headings[at]), sample.cells):
            column = sample.column(position)
            ranks = self._ranks.setdefault(position, Counter())
            for word, rows in zip(column.words.to_pylist(), np.bincount(column.codes).tolist(), strict=True):
                ranks[outcome, fold(word)] += rows

    def _observe_keys(self, sample: Batch, pattern: Floats, outcome: int) -> None:
        if self._mother is None:
            return
        mothers = sample.column(self._mother)
        names = np.array(["" if vocabulary.is_unknown(w) else fold(w) for w in mothers.words.to_pylist()], object)
        when: Integers | Floats = pattern
        if self._date is not None:
            dates = sample.column(self._date)
            days = without_times(dates)
            when = days.words.to_numpy(zero_copy_only=False)[days.codes][dates.codes]
        for row, mother, day in zip(sample.rows.tolist(), names[mothers.codes], when.tolist(), strict=True):
            if mother:
                self._keys[outcome].setdefault((mother, day), []).append(row)

    def _observe_runs(self, at: int, rows: Integers, event: Floats, pattern: Floats) -> None:
        starts = np.flatnonzero(np.concatenate([[True], pattern[1:] != pattern[:-1]]))
        lengths = np.minimum(np.diff(starts, append=len(pattern)), 4)
        for outcome in (0, 1):
            for length, runs in enumerate(np.bincount(lengths[event[starts] == outcome]).tolist()):
                self._runs.setdefault(at, Counter())[outcome, length] += runs
        if at not in self._first_pairs and len(pairs := starts[(event[starts] == 1) & (lengths == 2)]):
            self._first_pairs[at] = rows[pairs[0] : pairs[0] + 2].tolist()

    def _named_babies(self) -> Sign | None:
        for position, orders in self._orders.items():
            ranks = Counter(orders.values())
            usual = len(orders) >= 0.5 * self._sampled[1] and min(ranks[1], ranks[2]) >= 0.25 * len(orders)
            in_turn = [row for row, order in orders.items() if order == 1 and orders.get(row + 1) == 2]
            # Some registers mark only the second twin.
            seconds_alone = not ranks[1] and 0.4 <= ranks[2] / self._sampled[1] <= 0.6 and ranks[2] >= 3
            if usual or in_turn or seconds_alone:
                heading = quoted(self.headings[position])
                rows = [in_turn[0], in_turn[0] + 1] if in_turn else list(orders)[:2]
                return Sign(f"column {heading} names a first or second twin", rows, usual and len(orders) >= MANY)
        return None

    def _ranked_babies(self) -> Sign | None:
        """A column that is 1 for half of the multiple births and 2 for the rest, and never 2 for a single one."""
        for (position, ranks), (one, two) in product(self._ranks.items(), [("1", "2"), ("a", "b"), ("i", "ii")]):
            fewer, more = sorted([ranks[1, one], ranks[1, two]])
            in_pairs = fewer >= max(NEARLY_ALL * more, 2) and fewer + more >= NEARLY_ALL * self._sampled[1]
            if in_pairs and ranks[0, two] <= 0.01 * self._sampled[0]:
                return Sign(
                    f"column {quoted(self.headings[position])} numbers first and second twins", [], fewer >= MANY
                )
        return None

    def _repeated_mothers(self) -> Sign | None:
        repeats = {outcome: [rows for rows in keys.values() if len(rows) > 1] for outcome, keys in self._keys.items()}
        single, multiple = (sum(map(len, repeats[outcome])) / max(self._sampled[outcome], 1) for outcome in (0, 1))
        if multiple < max(0.05, 3 * single):
            return None
        columns = " and ".join(quoted(self.headings[at]) for at in (self._mother, self._date) if at is not None)
        overwhelming = multiple >= NEARLY_ALL and self._sampled[1] >= MANY
        return Sign(f"multiple births repeat the same {columns}", repeats[1][0], overwhelming)

    def _adjacent_pairs(self, at: int) -> Sign | None:
        singles, multiples = ([self._runs[at][outcome, length] for length in (1, 2, 3, 4)] for outcome in (0, 1))
        paired = multiples[1] + multiples[2] if multiples[1] > multiples[2] else multiples[1]
        chance = _chance(paired, sum(multiples), max((sum(singles[1:]) + 1) / (sum(singles) + 2), 0.1))
        if chance > 1e-3:
            return None
        text = "nearly all multiple births come as like neighbouring rows, while single births do not"
        return Sign(text, self._first_pairs.get(at, []), chance < 1e-9 and paired >= MANY)


def _even_counts(cells: pd.DataFrame | None) -> Sign | None:
    """This sign survives sorting and shuffling."""
    if cells is None:
        return None
    singles, multiples = (cells[RECORDS][cells[EVENT] == outcome] % 2 == 0 for outcome in (0, 1))
    if _chance(multiples.sum(), len(multiples), max((singles.sum() + 1) / (len(singles) + 2), 0.5)) > 1e-5:
        return None
    return Sign("nearly every multiple birth has an identical row elsewhere, while single births do not", [], False)


def _chance(hits: int, tries: int, rate: float) -> float:
    """Chernoff's bound on the chance of so many hits at the single births' rate, or 1 unless nearly all are hits."""
    if not tries or hits < NEARLY_ALL * tries or rate > 0.7:
        return 1.0
    pairs = [(hits, rate), (tries - hits, 1 - rate)]
    return math.exp(-sum(count * math.log(count / tries / expected) for count, expected in pairs if count))
