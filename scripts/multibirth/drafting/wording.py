"""The marks and phrases that the parts of a draft share."""

from collections.abc import Iterable, Sequence

from multibirth.drafting.profile import Profile
from multibirth.records.problems import as_yaml_list
from multibirth.study.vocabulary import is_unknown

DECIDE = "# DECIDE:"
CHECK = "# CHECK:"
VALUES_SHOWN = 12


def undecided(column: Profile, values: list[str], advice: str) -> str:
    shown = [value for value in values if column.recurs(value)][:VALUES_SHOWN]
    listed = [as_yaml_list(shown)] if shown else []
    if others := len(values) - len(shown):
        listed.append(f"{others} rare value(s) that a run will list")
    return f"{DECIDE} Not understood: {' and '.join(listed)}. {advice}"


def missing_line(column: Profile, codes: Sequence[str] = ()) -> list[str]:
    missing = [*filter(is_unknown, column.distinct), *codes]
    remark = f"  {CHECK} {' and '.join(codes)} taken for unknown." if codes else ""
    return [f"missing: {as_yaml_list(missing)}{remark}"] if missing else []


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def switched_off(lines: Iterable[str]) -> list[str]:
    return [f"# {line}" for line in lines]
