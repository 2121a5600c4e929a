"""Identifiers, replaced by keyed hashes as they are read."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.numbering import hashes_as_floats
from multibirth.records.problems import Fault, quoted
from multibirth.records.reading import SPREADSHEET_ERROR, Reading
from multibirth.records.table import SPACE, Column, matches
from multibirth.study.spelling import tidy
from multibirth.study.vocabulary import UNKNOWN

_PLACEHOLDERS = pa.array(["", *(word.lower() for word in UNKNOWN if word not in ("NK", "NR", "DK"))])
_MANGLED = rf"{SPREADSHEET_ERROR}|^\d[.,]\d+e\+\d+$|\x{{fffd}}"


def read_identifiers(column: Column, key: str, role: str) -> Reading:
    """Case and stray spaces do not count, nor does the .0 of 7.0. Leading zeros do: 007 is not 7."""
    words, is_faulty = column.words, np.zeros(len(column.words), bool)
    # Most identifiers are runs of digits, which need no tidying and cannot be at fault.
    is_worded = ~pc.ascii_is_decimal(words).to_numpy(zero_copy_only=False)
    if is_worded.any():
        worded = _tidied(words.filter(is_worded))
        is_placeholder = pc.is_in(worded, _PLACEHOLDERS).to_numpy(zero_copy_only=False)
        is_faulty[is_worded] = is_placeholder | matches(worded, _MANGLED)
        words = pc.replace_with_mask(words, is_worded, worded)
    if column.unknown:
        is_faulty |= column.among(column.unknown)
    encoded = words.cast(pa.binary()).to_numpy(zero_copy_only=False)
    reading = Reading(hashes_as_floats(pd.util.hash_array(encoded, hash_key=key, categorize=False)))

    def refuse(word: str) -> Fault:
        if "e+" in word.lower():
            return Fault(
                f"{quoted(word)} is an identifier that a spreadsheet has rounded.", "Export it again, as text."
            )
        shown = f"{quoted(word)} names nothing" if word.strip() else "the cell is blank"
        return Fault(
            f"{shown}, so the row's {role} is unknown.", "Fill it in, or leave the row out with records.filters."
        )

    return reading.read_each(column, np.flatnonzero(is_faulty), refuse)


def _tidied(words: pa.Array) -> pa.Array:
    words = pc.utf8_lower(words)
    untidy = matches(words, rf"{SPACE}|[^!-~]|[\"']|[.,]0+$")
    if not untidy.any():
        return words
    tidied = pa.array(map(tidy, words.filter(untidy).to_pylist()), pa.string())
    return pc.replace_with_mask(words, untidy, pc.replace_substring_regex(tidied, r"^(\d+)(\.0+|,00?)$", r"\1"))
