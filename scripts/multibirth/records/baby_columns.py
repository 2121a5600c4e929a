"""A baby's own outcome, read as 1, 0 or unknown."""

import re
from collections.abc import Callable

import numpy as np

from multibirth.records.levels import OutcomeReader
from multibirth.records.numbers import NumberReader
from multibirth.records.problems import Fault, extended, quoted
from multibirth.records.reading import Reading, leniently
from multibirth.records.table import Column
from multibirth.study.births import BabyOutcome
from multibirth.study.variable import Variable

MEASURES_FROM = 20  # a threshold this high is of grams, ounces or weeks, of which no baby has none


def outcome_reader(
    name: str, outcome: BabyOutcome, numbers: Callable[[str, Variable], NumberReader]
) -> Callable[[Column], Reading]:
    key, threshold = f"babies.outcomes.{name}", outcome.threshold
    worded = OutcomeReader(outcome.as_outcome(), "", False, key) if threshold is None else None
    measured = numbers(key, outcome.as_variable())

    def read(column: Column) -> Reading:
        reading = worded(column) if worded else measured(column)
        if threshold is not None:
            if not outcome.range:
                _refuse_codes(reading, column, key, outcome, threshold)
            is_case = (reading.values < threshold) == (outcome.below is not None)
            reading.values = np.where(np.isnan(reading.values), np.nan, is_case)
        return reading

    return leniently(read) if outcome.stray_values == "unknown" else read


def _refuse_codes(reading: Reading, column: Column, key: str, outcome: BabyOutcome, threshold: float) -> None:
    """Else 9999 would be a healthy weight, and 3.2 kg a very low one."""
    values = reading.values
    is_tiny = (values < threshold / 100) & (threshold >= MEASURES_FROM)
    is_code = (values > 2 * threshold) & np.isin(values, [99, 999, 9996, 9997, 9998, 9999, 99_999])

    def fault(word: str) -> Fault:
        unknown = f"if it means unknown, add to the study file:  {extended(f'{key}.missing', outcome.missing, word)}"
        if re.fullmatch(r"\s*(9+\d|0+)([.,]0*)?\s*", word):
            return Fault(f"{quoted(word)} seems to be a code, and no measure.", f"Correct the cell or, {unknown}")
        reason = f"{quoted(word)} is under a hundredth of {threshold:g}, so it seems to be in another unit."
        return Fault(reason, f"Put the threshold in the column's unit. Or correct the cell or, {unknown}")

    reading.read_each(column, np.flatnonzero(is_tiny | is_code), fault)
