"""Words and codes read as the levels of a variable, or as the outcome."""

import difflib
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from multibirth.records.problems import Fault, as_yaml, extended, quoted
from multibirth.records.reading import Reading, read_words, spreadsheet_error
from multibirth.records.table import Column
from multibirth.study import vocabulary
from multibirth.study.outcome import Outcome
from multibirth.study.spelling import fold, tidy
from multibirth.study.variable import MAX_LEVELS, Variable

MISSPELT = 0.82  # this like a declared level, a word is more likely a slip than a level of its own
_CODE = re.compile(r"-?\d+(\.\d+)?")


def meanings(groups: Mapping[float, list[str]], missing: list[str]) -> dict[str, float]:
    """What each folded spelling stands for. A blank is unknown unless it is listed."""
    unknown = {fold(word): np.nan for word in ["", *missing]}
    return unknown | {fold(word): meaning for meaning, words in groups.items() for word in words}


def look_up(known: Mapping[str, float], word: str, column: Column) -> float | None:
    """A value label outranks its code, since 1 may be labelled either `single` or `twins`."""
    label = column.labels.get(word)
    if label and fold(label) in known:
        return known[fold(label)]
    return known.get(fold(word), np.nan if word in column.unknown else None)


def level_number(name: str) -> float:
    """A number for a level that is the same in every file, whichever others that file holds."""
    return float(int.from_bytes(hashlib.blake2s(fold(name).encode(), digest_size=6).digest()))


def nearest_level(word: str, levels: Mapping[str, list[str]], likeness: float) -> str | None:
    spelled = {fold(text): level for level, spellings in levels.items() for text in [level, *spellings]}
    close = difflib.get_close_matches(fold(word), spelled, n=1, cutoff=likeness)
    return spelled[close[0]] if close else None


def best_spelling(spellings: list[str]) -> str:
    return min(spellings, key=lambda word: (word.isupper() or word.islower(), word.isupper(), word))


@dataclass
class LevelReader:
    name: str
    variable: Variable
    found: dict[str, str] = field(default_factory=dict)  # open levels: the best spelling of each folded form
    block: str = "variables"  # in the study file, for remedies

    def __post_init__(self) -> None:
        self._levels = self.variable.levels or {}
        groups = {level_number(level): [level, *spellings] for level, spellings in self._levels.items()}
        self._known = meanings(groups, self.variable.missing)

    def __call__(self, column: Column) -> Reading:
        return read_words(column, lambda word: self._read(word, column))

    def _read(self, word: str, column: Column) -> float | Fault:
        if self.variable.is_open:
            is_unknown = word in column.unknown or np.isnan(self._known.get(fold(word), 0))
            word = "" if is_unknown else column.labels.get(word, word)
        if (level := look_up(self._known, word, column)) is not None:
            return level
        if not self.variable.is_open and column.is_lenient:
            return np.nan  # to word a remedy takes a hundred times as long
        if not self.variable.is_open:
            reason = f"{_shown(word, column)} is not a level of {self.name} ({', '.join(self._levels)})."
            return Fault(reason, self._remedy(word))
        folded = fold(word)
        if folded not in self.found:
            if vocabulary.is_unknown(word) and not self.variable.source:
                return np.nan
            if fault := self._unfit_for_a_level(word):
                return fault
        self.found[folded] = best_spelling([tidy(word), self.found.get(folded, tidy(word))])
        return level_number(word)

    def _unfit_for_a_level(self, word: str) -> Fault | None:
        unknown = extended(f"variables.{self.name}.missing", self.variable.missing, word)
        if error := spreadsheet_error(word, f" or, to take it for unknown, add to the study file:  {unknown}"):
            return error
        if len(self.found) >= MAX_LEVELS:
            return too_many_levels(self.name)
        if self._levels and _CODE.fullmatch(fold(word)):
            first, *others = map(as_yaml, self._levels)
            codes = ", ".join(f"{level}: [...]" for level in [first, *others])
            return Fault(
                f"{quoted(word)} is a code, and the records do not say which level it stands for.",
                f"Give every level's code in the study file:  variables.{self.name}.levels: {{{codes}}}",
            )
        if near := nearest_level(word, self._levels, MISSPELT):
            return Fault(f"{quoted(word)} may be a misspelling of {quoted(near)}.", self._remedy(word))
        return None

    def _remedy(self, word: str) -> str:
        key = f"{self.block}.{self.name}"
        lines = [extended(f"{key}.missing", self.variable.missing, word)]
        if near := nearest_level(word, self._levels, 0.6):
            lines.insert(0, extended(f"{key}.levels.{near}", self._levels[near], word))
        elif not vocabulary.is_unknown(word):
            lines.insert(0, f"{key}.levels.{as_yaml(word[:60])}: []")
        return f"Correct the cell, or add it to the study file:  {'  or  '.join(lines)}"


def too_many_levels(name: str) -> Fault:
    return Fault(
        f"{name} has over the limit of {MAX_LEVELS} levels.",
        f"Check its column, or merge its values under variables.{name}.levels.",
    )


@dataclass
class OutcomeReader:
    outcome: Outcome
    heading: str
    is_plurality: bool
    key: str = "outcome"  # in the study file, for remedies

    def __post_init__(self) -> None:
        self._known = meanings({1.0: self.outcome.event, 0.0: self.outcome.nonevent}, self.outcome.missing)
        counts_babies = vocabulary.is_heading(self.heading, vocabulary.NUMBER_BORN_HEADINGS)
        if counts_babies and self.outcome.numbers_born:
            self._known.pop("0", None)
            self._known |= {str(born): float(born > 1) for born in range(1, vocabulary.MAX_BORN + 1)}
        elif self.outcome.numbers_born and vocabulary.is_heading(self.heading, vocabulary.VAGUE_OUTCOME_HEADINGS):
            codes = {"0", "1", *vocabulary.YES, *vocabulary.NO}
            self._known = {word: event for word, event in self._known.items() if word not in codes}
        self.counts_babies = counts_babies and self._known.get("1") == 0

    def __call__(self, column: Column) -> Reading:
        return read_words(column, lambda word: self._read(word, column))

    def _read(self, word: str, column: Column) -> float | Fault:
        if self.outcome.numbers_born and word in column.unknown:
            return np.nan
        if self.outcome.numbers_born and not self.counts_babies:
            word = column.labels.get(word, word)  # these codes are assumed, so they never outrank a label
        if (event := look_up(self._known, word, column)) is not None:
            return event
        if self.outcome.numbers_born and (born := vocabulary.number_born(word) or 2 * vocabulary.birth_order(word)):
            return float(born > 1)
        classes = "a single nor a multiple birth" if self.is_plurality else "an event nor a nonevent"
        reason = f"{_shown(word, column)} is neither {classes}."
        if self.outcome.numbers_born and _CODE.fullmatch(fold(word)):
            return Fault(
                f"{reason} The records do not say which way these codes run.",
                "Give the codes in the study file, as in:  outcome.event: [2]  and  outcome.nonevent: [1]",
            )
        lists = {key: getattr(self.outcome, key) for key in ("event", "nonevent", "missing")}
        near = "missing" if vocabulary.is_unknown(word) else nearest_level(word, lists, 0.7)
        keys = [near] if near else list(lists)
        lines = "  or  ".join(extended(f"{self.key}.{key}", lists[key], word) for key in keys)
        return Fault(reason, f"Correct the cell, or add it to the study file:  {lines}")


def _shown(word: str, column: Column) -> str:
    return quoted(word) + (f" (labelled {quoted(column.labels[word])})" if word in column.labels else "")
