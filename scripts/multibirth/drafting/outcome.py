"""Draft the outcome. A value left unlisted stops the run, so nothing undecided is counted."""

from multibirth.drafting.profile import Profile
from multibirth.drafting.roles import is_multiple, is_single
from multibirth.drafting.wording import CHECK, DECIDE, missing_line, undecided
from multibirth.records.problems import as_yaml, as_yaml_list
from multibirth.study import vocabulary as words
from multibirth.study.spelling import fold


def outcome_lines(column: Profile | None, others: list[Profile]) -> list[str]:
    if column is None:
        binary = [other.heading for other in others if len(other.known) == 2 and not words.may_identify(other.heading)]
        likely = f" These have two values: {as_yaml_list(binary[:10])}" if binary else ""
        return [
            f"{DECIDE} No column was recognised as the type of birth.{likely}",
            "column:",
            "event: []  # the values that mean a multiple birth",
            "nonevent: []  # and those that mean a single one",
            "# multiple_birth: true  # if that is what the event is",
        ]
    codes = _codes(column)
    classes = {value: _class_of(value, codes) for value in sorted(column.known, key=fold)}
    lines = [f"column: {as_yaml(column.heading)}"]
    if unread := [value for value, event in classes.items() if event is None]:
        lines.append(undecided(column, unread, "Put each under event (a multiple birth), nonevent or missing."))
    elif len(set(classes.values())) < 2:
        lines.append(f'{DECIDE} Only one kind of birth was found. If a blank means a single one, write nonevent: [""].')
    elif "0" in codes and "0" in column.spellings:
        lines.append(f"{CHECK} 1 is taken for a multiple birth and 0 for a single one. Swap them if that is wrong.")
    for key, wanted in (("event", True), ("nonevent", False)):
        lines.append(f"{key}: {as_yaml_list(value for value, event in classes.items() if event is wanted)}")
    return [*lines, *missing_line(column), "multiple_birth: true", "label: multiple birth"]


def _codes(column: Profile) -> dict[str, bool]:
    """What numbers mean here, if that is beyond doubt."""
    numbers = {value for value in column.spellings if value.isdecimal()}
    if words.is_heading(column.heading, words.NUMBER_BORN_HEADINGS) and "0" not in numbers:
        return {str(born): born > 1 for born in range(1, words.MAX_BORN + 1)}
    return {"0": False, "1": True} if "0" in numbers and "2" not in numbers else {}


def _class_of(value: str, codes: dict[str, bool]) -> bool | None:
    if is_single(value) or fold(value) in words.NO:
        return False
    # A longer text that names a twin may name the mother too.
    if (is_multiple(value) and len(value.split()) <= 3) or fold(value) in words.YES:
        return True
    return codes.get(fold(value))
