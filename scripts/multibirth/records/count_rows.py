"""Notice a table of counts that the study takes for one record a row."""

import numpy as np

from multibirth.records.baby_rows import first_headed
from multibirth.records.numbers import NumberReader
from multibirth.records.problems import Fault, as_yaml, quoted
from multibirth.records.table import Batch
from multibirth.study.vocabulary import COUNT_HEADINGS

COUNTS_REASON = "so the rows look like counts of records"


def counts_fault(batch: Batch, headings: list[str], used: list[int]) -> Fault | None:
    position = first_headed(headings, COUNT_HEADINGS)
    if position is None or position in used or position not in batch.cells:
        return None
    column = batch.column(position)
    counts = NumberReader("")(column).values[column.codes]
    # A column that only rises, or never repeats in a long file, numbers the rows.
    numbers_the_rows = (np.diff(counts) > 0).all() or len(column.words) == len(counts) > 200
    if numbers_the_rows or not (counts == np.round(counts)).all() or counts.max() < 2:
        return None
    heading = headings[position]
    return Fault(
        f"column {quoted(heading)} holds whole numbers, {COUNTS_REASON}.",
        f"Add to the study file:  records.count: {as_yaml(heading)}  or, if each row is one:  records.row: delivery",
    )
