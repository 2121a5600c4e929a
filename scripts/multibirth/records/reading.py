"""What a column's distinct cells were read as."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from multibirth.arrays import Floats, Integers
from multibirth.records.formats.content import ENCODING_REMEDY
from multibirth.records.problems import MAX_PER_COLUMN, Fault, quoted
from multibirth.records.table import UNSAVED_FORMULA, Column

# Excel's in any language, LibreOffice's, and the marks of a column too narrow to print. #N/A means unknown.
SPREADSHEET_ERROR = r"^\s*(#[¡¿]?[A-ZÀ-Ü/0]{3,12}[!?]|Err:5\d\d|#{3,})\s*$"
_TOO_MANY = Fault("further values that cannot be read.", "Check that this is the column you mean.")


@dataclass
class Reading:
    values: Floats  # one for each of the column's words: NaN where unknown or at fault
    faults: dict[int, Fault] = field(default_factory=dict)

    def read_each(self, column: Column, codes: Integers, read: Callable[[str], float | Fault]) -> "Reading":
        """Read these words one at a time. A column that is going to be refused is not read to its end."""
        kinds = set(self.faults.values())
        for code, word in zip(codes.tolist(), column.words.take(codes).to_pylist(), strict=True):
            if len(kinds) > 10 * MAX_PER_COLUMN and not column.is_lenient:
                result: float | Fault = _TOO_MANY
            else:
                result = unreadable(word) or read(word)
            self.values[code] = np.nan if isinstance(result, Fault) else result
            if isinstance(result, Fault):
                self.faults[code] = result
                kinds.add(result)
        return self


def read_words(column: Column, read: Callable[[str], float | Fault]) -> Reading:
    return Reading(np.empty(len(column.words))).read_each(column, np.arange(len(column.words)), read)


def leniently(read: Callable[[Column], Reading]) -> Callable[[Column], Reading]:
    """What would be a fault is unknown."""
    return lambda column: Reading(read(replace(column, is_lenient=True)).values)


def unreadable(word: str) -> Fault | None:
    if "\ufffd" in word:
        reason = f"{quoted(word)} has a letter that is not in the file's encoding (UTF-8 by default)."
        return Fault(reason, ENCODING_REMEDY)
    if word == UNSAVED_FORMULA:
        remedy = "Open the workbook in Excel or LibreOffice and save it, which stores the values."
        return Fault("the cell holds a formula with no saved value.", remedy)
    return None


def spreadsheet_error(word: str, remedy: str) -> Fault | None:
    """For readers that would otherwise take any word."""
    if re.match(SPREADSHEET_ERROR, word):
        return Fault(f"{quoted(word)} is a spreadsheet's error, and no value.", f"Mend the cell's formula{remedy}")
    return None
