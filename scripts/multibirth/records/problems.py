"""What is wrong with the records, gathered so that one message can list it all."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

ROWS_SHOWN = 5
REMEDIES_SHOWN = 10  # for one column; by then the rest are more of the same
MAX_PER_COLUMN = 30
MAX_BAD_ROWS = 100_000


class Unreadable(Exception):
    """A file or sheet that cannot be read on. The message gives the cause and the remedy, but not the place."""


class Fault(NamedTuple):
    reason: str
    remedy: str


@dataclass
class Problem:
    place: str  # the file and sheet
    column: str
    reason: str
    remedy: str = ""
    rows: list[int] = field(default_factory=list)  # the first few, numbered as the user sees them
    count: int = 0

    def where(self) -> str:
        rows = ", ".join(map(str, self.rows))
        if self.count > len(self.rows):
            rows += f" and {self.count - len(self.rows):,} more"
        rows = rows and ("row " if self.count == 1 else "rows ") + rows
        return ", ".join(filter(None, [self.place, rows, self.column and f"column {quoted(self.column)}"]))


class Problems:
    """One problem for each place, column and reason, with the rows that have it."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str, str], Problem] = {}
        self._kinds: Counter[tuple[str, str]] = Counter()
        self._bad_rows = 0

    def add(self, place: str, column: str, fault: Fault, rows: Iterable[int] = (), count: int | None = None) -> None:
        rows = [int(row) for row in rows]
        if (place, column, fault.reason) not in self._found:
            self._kinds[place, column] += 1
            if self._kinds[place, column] > MAX_PER_COLUMN:
                fault = Fault(f"further faults, beyond the {MAX_PER_COLUMN} listed.", "Mend those and run again.")
        problem = self._found.setdefault((place, column, fault.reason), Problem(place, column, *fault))
        problem.rows = sorted({*problem.rows, *rows})[:ROWS_SHOWN]
        problem.count += len(rows) if count is None else count
        self._bad_rows += len(rows) if count is None else count

    @property
    def is_hopeless(self) -> bool:
        """Whether reading on would only delay the refusal."""
        return self._bad_rows > MAX_BAD_ROWS

    def listed(self) -> list[Problem]:
        return list(self._found.values())


def describe(problems: list[Problem]) -> str:
    """The problems in order, with a remedy that several share given once, after the last of them."""
    lines = []
    remedies: Counter[tuple[str, str]] = Counter()
    for problem, following in zip(problems, [*problems[1:], None], strict=True):
        lines.append(f"{problem.where()}: {problem.reason}" if problem.place else problem.reason)
        if problem.remedy and (following is None or following.remedy != problem.remedy):
            remedies[problem.place, problem.column] += bool(problem.column)
            if remedies[problem.place, problem.column] <= REMEDIES_SHOWN:
                lines.append(problem.remedy)
    return "\n".join(lines)


def describe_for_log(problems: list[Problem]) -> str:
    """Without the remedies or anything else that quotes a cell."""
    unquoted = (re.sub(r'(?s)".*"', '"..."', problem.reason) for problem in problems)
    return describe([replace(each, reason=text, remedy="") for each, text in zip(problems, unquoted, strict=True)])


def quoted(value: str) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in value[:200]).strip()
    return f'"{text[:60]}..."' if len(text) > 60 else f'"{text}"'


def as_yaml(value: str) -> str:
    """The value as it would be typed in a study file."""
    plain = re.fullmatch(r"-?\w([\w ./+'-]*\w)?", value) and value.lower() not in ("yes", "no", "true", "false", "null")
    return value if plain else json.dumps(value, ensure_ascii=False)


def as_yaml_list(values: Iterable[str]) -> str:
    return f"[{', '.join(map(as_yaml, values))}]"


def extended(key: str, declared: list[str], value: str) -> str:
    """The study-file line that adds a value to a list."""
    return f"{key}: {as_yaml_list([*(declared if len(declared) < 12 else declared[:2]), value[:60].strip()])}"
