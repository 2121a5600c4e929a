"""Rows among the records that are not records: empty ones, totals, repeated headings and notes."""

import re

import numpy as np

from multibirth.arrays import Flags, Integers
from multibirth.records.table import BLANK, Batch, matches, words_match
from multibirth.study.spelling import fold_heading

RECORD, EMPTY, TOTALS, HEADINGS, NOTE = range(5)
STEPS = {
    TOTALS: "after removing totals rows",
    HEADINGS: "after removing repeated headings",
    NOTE: "after removing notes between the rows",
}

_TOTAL = r"(grand|sub|overall|monthly|annual)?[- ]?tota(l|ls|ux)"
_PLAIN_TOTALS = rf"^\W*{_TOTAL}( (for )?\d{{4}}| births| deliveries)?\W*$"
# "Total" also begins clinical phrases, so these count only in a row that has no outcome.
_LIKELY_TOTALS = rf"\b{_TOTAL}\b|^\W*(sum|summe|gesamt|mean|average|median|count|overall|all)\W*$"
_UNIT = r"[(\[]\D*[)\]]|years|yrs|weeks|wks|days|k?g|grams|cm|number|count|[dmy]+[-/][dmy]+[-/][dmy]+"
_UNITS = rf"^[^\pL\pN]*$|^\s*({_UNIT})\s*$"
_SENTENCE = r"^\s*#|\pL.*(:|\s\S+\s)"


def is_totals_label(cell: str) -> bool:
    return bool(re.search(_LIKELY_TOTALS, cell, re.IGNORECASE))


def classify(batch: Batch, headings: list[str], used: list[int], no_outcome: Flags, grouped: bool) -> Integers:
    """What each row is. Only rows with no outcome, or that start oddly, are looked at in full."""
    kinds = np.full(len(batch.rows), RECORD, np.int8)
    first = next(at for at in sorted(batch.cells) if at in used or headings[at].strip())
    start = rf"tota|^\W*({re.sub(r'[^a-zA-Z0-9]+', '.*', headings[first][:100])})?\W*$"
    column, match = batch.identifiers(first), matches if headings[first].strip().isdecimal() else words_match
    starts_oddly = match(column.words, start).take(column.codes)
    doubted = np.flatnonzero(no_outcome | starts_oddly | grouped)
    if len(doubted):
        positions = [at for at in sorted(batch.cells) if at < len(headings)]
        kinds[doubted] = _kinds(batch.take(doubted, positions), headings, used, no_outcome[doubted], grouped)
    return kinds


def _kinds(batch: Batch, headings: list[str], used: list[int], no_outcome: Flags, grouped: bool) -> Integers:
    filled = np.zeros(len(batch.rows), int)
    totals, wordy = np.zeros((2, len(filled)), bool)
    repeated, units = np.ones((2, len(filled)), bool)
    for position in batch.cells:
        column = batch.column(position)
        present = ~column.matches(BLANK)
        leading = present & (filled == 0)
        totals |= column.matches(_PLAIN_TOTALS) & (leading | no_outcome | grouped)
        if leading.any():
            totals |= column.matches(_LIKELY_TOTALS) & leading & (no_outcome | grouped)
            wordy |= leading & column.matches(_SENTENCE if position in used else r"\pL{3}")
        if position in used and repeated.any():
            codes = np.unique(column.codes[repeated])
            words = column.words.take(codes).to_pylist()
            same = [fold_heading(word) == fold_heading(headings[position]) for word in words]
            repeated &= np.isin(column.codes, codes[same])
        units &= column.matches(_UNITS)
        filled += present
    note = no_outcome & (units | (filled == 1) & wordy & (len(batch.cells) > 2))
    return np.select([filled == 0, repeated, totals, note], [EMPTY, HEADINGS, TOTALS, NOTE], RECORD)
