"""Draft the variables: the paper's where the records have them, and the other likely ones switched off."""

import re
from statistics import median

from multibirth.drafting.profile import Profile
from multibirth.drafting.wording import CHECK, DECIDE, indented, missing_line, switched_off, undecided
from multibirth.records.dates import holds_dates
from multibirth.records.levels import MISSPELT, nearest_level
from multibirth.records.numbers import obstetric_parity
from multibirth.records.problems import as_yaml, as_yaml_list
from multibirth.study import vocabulary as words
from multibirth.study.coding import MAX_LEVELS
from multibirth.study.ordinary import AGE_RANGE, PARITY_RANGE, RELIGIONS, TOWNS
from multibirth.study.spelling import fold, heading_words

MOST_LEVELS_SUGGESTED = 20
_UNKNOWN_CODES = {-999, -99, -9, -1, 0, 88, 97, 98, 99, 888, 998, 999, 9998, 9999}
# The words of any other column might be people's names, so they are not copied.
_IMPERSONAL = re.compile(
    r"educ|school|marital|married|\bsex\b|gender|residence|occupation|\bmode\b|booking|booked|smok|race|region"
    r"|district|\bstate\b|status|outcome|conception|blood|season|wealth|\bsite\b|\bward\b"
)


def papers_variables(roles: dict[str, Profile]) -> dict[str, list[str]]:
    drafted = {}
    if "age" in roles:
        drafted["age"] = _age(roles["age"])
    elif "mother_born" in roles and "date" in roles:
        dates = as_yaml_list(roles[role].heading for role in ("mother_born", "date"))
        drafted["age"] = [f"between: {dates}", "unit: year", f"range: {AGE_RANGE}", *missing_line(roles["mother_born"])]
    if "religion" in roles:
        drafted["religion"] = _levels(roles["religion"], RELIGIONS)
    if "parity" in roles:
        drafted["parity"] = _parity(roles["parity"])
    if "tribe" in roles and len(roles["tribe"].known) <= MAX_LEVELS:
        drafted["tribe"] = _levels(roles["tribe"], TOWNS)
    return drafted


def other_variables(columns: list[Profile], taken: set[str]) -> list[str]:
    lines = []
    for column in columns:
        name = "_".join(re.findall(r"[^\W_]+", column.heading.lower().replace("'", "")))
        name = name if name[:1].isalpha() else f"column_{name}"
        if name not in taken and (keys := _other(column)):
            taken = taken | {name}
            lines += switched_off([f"{name}:", *indented(keys)])
    return lines


def _other(column: Profile) -> list[str]:
    if words.may_identify(column.heading) or len(column.known) < 2 or holds_dates(column.column, column.heading):
        return []
    if column.share(lambda value: value in column.numbers) > 0.9:
        highest, *lower = sorted(set(column.numbers.values()), reverse=True)
        stands_apart = highest in _UNKNOWN_CODES and lower and highest > 1.5 * lower[0] > 0
        return [_heading(column), *missing_line(column, [f"{highest:g}"] if stands_apart else [])]
    if len(column.known) > min(MOST_LEVELS_SUGGESTED, column.values.total() / 3):
        return []
    if _IMPERSONAL.search(" ".join(heading_words(column.heading))):
        return _levels(column, {})
    return [_heading(column), "open_levels: true"]


def _heading(column: Profile) -> str:
    return f"column: {as_yaml(column.heading)}"


def _age(column: Profile) -> list[str]:
    lines = _numeric(column, column.numbers, AGE_RANGE)
    if column.numbers and 12 * AGE_RANGE[0] <= median(column.numbers.values()) <= 12 * AGE_RANGE[1]:
        advice = f"{DECIDE} These look like months. If so, write range: [120, 720] and divide_by: 12."
        lines = [_heading(column), advice, f"range: {AGE_RANGE}", *missing_line(column)]
    return [*lines, "unit: year"]


def _parity(column: Profile) -> list[str]:
    written = {value: obstetric_parity(value.casefold()) for value in column.values}
    numbers = column.numbers | {value: births for value, births in written.items() if births is not None}
    lines = _numeric(column, numbers, PARITY_RANGE)
    if 0 in numbers.values():
        return [*lines, f"parity: before  {CHECK} some mothers have 0, so it seems to count only earlier births."]
    return [
        *lines,
        f"{CHECK} No mother has parity 0. Does it count this delivery? Switch on the line that is true.",
        "# Until then it is used as recorded, and the report says that the study does not say.",
        *switched_off(
            [
                "parity: before  # only earlier births",
                "parity: includes_delivery  # 1 is subtracted",
                "parity: includes_babies  # twins add 2, so the number born is subtracted",
            ]
        ),
    ]


def _numeric(column: Profile, numbers: dict[str, float], bounds: list[int]) -> list[str]:
    outside = {word: value for word, value in numbers.items() if not bounds[0] <= value <= bounds[1]}
    codes = {f"{value:g}" for value in outside.values() if value in _UNKNOWN_CODES}
    settled = {fold(column.labels.get(word, word)) for word in numbers if word not in outside} | codes
    lines = [_heading(column), f"range: {bounds}", *missing_line(column, sorted(codes))]
    if unread := [value for value in column.known if fold(value) not in settled]:
        lines.append(undecided(column, unread, "Correct the cells, widen the range, or list them under missing."))
    return lines


def _levels(column: Profile, expected: dict[str, list[str]]) -> list[str]:
    lines = [_heading(column)]
    codes = sorted(value for value in column.spellings if value.isdecimal())
    if expected and codes == ["0", "1"]:
        expected = {level: [*spellings, str(code)] for code, (level, spellings) in enumerate(expected.items())}
        lines.append(f"{CHECK} 0 and 1 are taken for the paper's codes. Rename the levels if yours differ.")
    meaning = {fold(text): level for level, spellings in expected.items() for text in [level, *spellings]}
    levels: dict[str, list[str]] = {level: [] for level in expected if level in map(meaning.get, column.spellings)}
    unread, rare = [], False
    for value in sorted(column.known, key=fold) if levels else column.known:
        if level := meaning.get(fold(value)):
            if fold(value) != fold(level):
                levels[level].append(value)
        elif expected and (fold(value) in codes or nearest_level(value, expected, MISSPELT)):
            unread.append(value)
        elif column.recurs(value):
            levels[value] = []
        else:
            rare = True
    if unread:
        lines.append(undecided(column, unread, "Put each in its level's brackets, or under missing."))
        levels = levels or {"first": [], "second": []}
    elif rare:
        lines.append(f"open_levels: true  {CHECK} values met only once are not listed. Each becomes a level.")
    if levels:
        lines.append("levels:  # the first is the reference; other spellings go in the brackets")
        lines += indented(f"{as_yaml(level)}: {as_yaml_list(spellings)}" for level, spellings in levels.items())
    return [*lines, *missing_line(column)]
