"""Number the rows that are alike, in order of appearance."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from multibirth.arrays import MANY_ROWS, Floats, Integers
from multibirth.parallel import blocks

FREE = -1  # a slot that holds no number


def numbered(values: NDArray | pd.Series) -> Integers:
    """Codes from 0, with one for NaN too."""
    # Without the hint, the table is made for as many codes as there are rows.
    return pd.factorize(values, use_na_sentinel=False, size_hint=1024)[0]


class Numbering:
    """Numbers well-mixed hashes as they arrive. pandas has no public table that can be added to."""

    def __init__(self, expected: int = 0) -> None:
        self._count = 0
        self._hashes = np.empty(0, np.int64)  # by number
        self._make_room(expected)

    def __len__(self) -> int:
        return self._count

    def __call__(self, hashes: NDArray) -> Integers:
        hashes, numbers = hashes.view(np.int64), np.empty(len(hashes), np.int32)
        for block in blocks(len(hashes), 65_536):
            found = self._look_up(hashes[block])
            unseen = np.flatnonzero(found == FREE)
            place, new = pd.factorize(hashes[block].take(unseen))
            found[unseen] = self._count + place
            numbers[block] = found
            self._add(new)
        return numbers

    def _look_up(self, hashes: Integers) -> Integers:
        """A hash lies in its own slot, or in the first after it that was free."""
        found, rows, step = np.empty(len(hashes), np.int32), np.arange(len(hashes)), 0
        while len(rows):
            found[rows] = held = self._slots.take(self._slot(hashes, step))
            further = np.flatnonzero((held != FREE) & (self._hashes.take(held) != hashes))
            rows, hashes, step = rows.take(further), hashes.take(further), step + 1
        return found

    def _add(self, new: Integers) -> None:
        if self._count + len(new) > len(self._hashes):
            self._make_room(2 * (self._count + len(new)))
        start, self._count = self._count, self._count + len(new)
        self._hashes[start : self._count] = new
        self._place(start, self._count)

    def _make_room(self, hashes: int) -> None:
        """At least half of the slots stay free, so that a search is short."""
        known, size = self._hashes[: self._count], 1 << max(hashes, 512).bit_length()
        self._hashes, self._slots = np.zeros(size, np.int64), np.full(2 * size, FREE, np.int32)
        self._hashes[: self._count] = known
        for block in blocks(self._count):
            self._place(block.start, min(block.stop, self._count))

    def _place(self, start: int, stop: int) -> None:
        numbers, hashes, step = np.arange(start, stop, dtype=np.int32), self._hashes[start:stop], 0
        while len(numbers):
            slot = self._slot(hashes, step)
            held = self._slots.take(slot)
            self._slots[slot] = np.where(held == FREE, numbers, held)  # of two that want one slot, one gets it
            further = np.flatnonzero(self._slots.take(slot) != numbers)
            numbers, hashes, step = numbers.take(further), hashes.take(further), step + 1

    def _slot(self, hashes: Integers, step: int) -> Integers:
        return (hashes + step) & (len(self._slots) - 1)


def numbered_hashes(hashes: NDArray) -> Integers:
    """As `numbered`, for 64-bit hashes."""
    return numbered(hashes.view(np.int64)) if len(hashes) < MANY_ROWS else Numbering(len(hashes))(hashes)


def group_rows(columns: Iterable[NDArray]) -> tuple[Integers, Integers]:
    """Each row's group of equal rows, numbered in order of appearance, and each group's first row."""
    key, span = np.zeros(1, np.int64), 1
    for column in columns:
        is_coded = column.dtype.kind in "ib" and 0 <= column.min(initial=0) <= column.max(initial=0) < len(column)
        if span > 1 and not is_coded and (column == column[:1]).all():
            continue
        codes = column if is_coded else numbered(column)
        size = int(codes.max(initial=0)) + 1
        if span * size >= 1 << 62:
            key, span = numbered(key), len(key)
        key *= size
        key, span = np.add(key, codes, out=key if len(key) == len(codes) else None), span * size
    if span > 16 * len(key):
        group = numbered_hashes(pd.util.hash_array(key)).astype(np.intp, copy=False)
        return group, first_of_each(group)
    # Few enough keys are possible for each to have a place in a table.
    table = np.full(span, -1, np.int32)
    table[key[::-1]] = np.arange(len(key) - 1, -1, -1, dtype=np.int32)  # the last written is kept
    first = np.sort(table[table >= 0]).astype(np.intp)
    table[key[first]] = np.arange(len(first), dtype=np.int32)
    return table.take(key).astype(np.intp), first


def first_of_each(group: Integers) -> Integers:
    """The first row of each group, where they are numbered in order of appearance."""
    highest, is_first = np.maximum.accumulate(group), np.ones(len(group), bool)
    is_first[1:] = highest[1:] != highest[:-1]
    return np.flatnonzero(is_first)


def renumbered(codes: Integers) -> tuple[Integers, Integers]:
    """The codes that occur, and each row's place among them: `np.unique` for small numbers, without its sort."""
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), codes if occurs.all() else (np.cumsum(occurs) - 1)[codes]


def combine(columns: Iterable[NDArray]) -> Floats:
    """One hash for each row of several."""
    columns = list(columns)

    def of_block(block: slice) -> Floats:
        mixed: Any = np.uint64(0)
        for column in columns:
            values = np.add(column[block], 0.0, dtype=float)  # which makes -0 into 0
            values[np.isnan(values)] = np.pi
            bits = values.view(np.uint64)
            bits += mixed * np.uint64(3)
            mixed = pd.util.hash_array(bits)
        return hashes_as_floats(mixed)

    return np.concatenate([of_block(block) for block in blocks(len(columns[0]), 65_536)])


def hashes_as_floats(hashes: np.ndarray) -> Floats:
    # Hashes travel beside the other values as floats. Clearing one exponent bit rules out NaN and leaves 63 bits.
    return (hashes & ~np.uint64(1 << 62)).view(np.float64)
