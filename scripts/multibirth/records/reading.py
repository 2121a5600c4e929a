"""What a column's distinct cells were read as."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from multibirth.arrays import Floats, Integers
from multibirth.records.formats.text import ENCODING_REMEDY
from multibirth.records.problems import MAX_PER_COLUMN, Fault, quoted
from multibirth.records.table import Column

_TOO_MANY = Fault("further values that cannot be read.", "Check that this is the column you mean.")


@dataclass
class Reading:
    values: Floats  # one for each of the column's words: NaN where unknown or at fault
    faults: dict[int, Fault] = field(default_factory=dict)

    def read_each(self, column: Column, codes: Integers, read: Callable[[str], float | Fault]) -> "Reading":
        """Read these words one at a time."""
        for code, word in zip(codes.tolist(), column.words.take(codes).to_pylist(), strict=True):
            if len(self.faults) > 10 * MAX_PER_COLUMN:
                result: float | Fault = _TOO_MANY
            else:
                result = undecodable(word) if "\ufffd" in word else read(word)
            self.values[code] = np.nan if isinstance(result, Fault) else result
            if isinstance(result, Fault):
                self.faults[code] = result
        return self


def read_words(column: Column, read: Callable[[str], float | Fault]) -> Reading:
    return Reading(np.empty(len(column.words))).read_each(column, np.arange(len(column.words)), read)


def undecodable(word: str) -> Fault:
    return Fault(f"{quoted(word)} has a letter that is not in the file's encoding (UTF-8 by default).", ENCODING_REMEDY)
