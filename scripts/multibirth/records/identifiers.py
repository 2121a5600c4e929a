"""Identifiers, replaced by keyed hashes as they are read."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multibirth.arrays import hashes_as_floats
from multibirth.records.problems import Fault, quoted
from multibirth.records.reading import SPREADSHEET_ERROR, Reading
from multibirth.records.table import SPACE, Column, words_match
from multibirth.study.spelling import tidy
from multibirth.study.vocabulary import UNKNOWN

_PLACEHOLDERS = pa.array(["", *(word.lower() for word in UNKNOWN if word not in ("NK", "NR", "DK"))])


def read_identifiers(column: Column, key: str, role: str) -> Reading:
    """Case and stray spaces do not count, nor does the .0 of 7.0. Leading zeros do: 007 is not 7."""
    words = pc.utf8_lower(column.words)
    untidy = words_match(words, rf"{SPACE}|[^!-~]|[\"']|[.,]0+$")
    if untidy.any():
        tidied = pc.replace_substring_regex(
            pa.array(map(tidy, words.filter(untidy).to_pylist()), pa.string()), r"^(\d+)(\.0+|,00?)$", r"\1"
        )
        words = pc.replace_with_mask(words, untidy, tidied)
    encoded = words.cast(pa.binary()).to_numpy(zero_copy_only=False)
    reading = Reading(hashes_as_floats(pd.util.hash_array(encoded, hash_key=key, categorize=False)))
    absent = pc.is_in(words, _PLACEHOLDERS).to_numpy(zero_copy_only=False) | column.among(column.unknown)
    absent |= words_match(words, SPREADSHEET_ERROR)

    def refuse(word: str) -> Fault:
        if "e+" in word.lower():
            return Fault(
                f"{quoted(word)} is an identifier that a spreadsheet has rounded.", "Export it again, as text."
            )
        shown = f"{quoted(word)} names nothing" if word.strip() else "the cell is blank"
        return Fault(
            f"{shown}, so the row's {role} is unknown.", "Fill it in, or leave the row out with records.filters."
        )

    return reading.read_each(column, np.flatnonzero(absent | words_match(words, r"^\d[.,]\d+e\+\d+$|\x{fffd}")), refuse)
