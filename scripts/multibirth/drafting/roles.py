"""Which column plays which part in the study."""

from multibirth.drafting.profile import FileProfile, Profile
from multibirth.records.dates import holds_dates
from multibirth.study import vocabulary as words
from multibirth.study.spelling import fold

_BY_HEADING = {
    "age": words.AGE_HEADINGS,
    "religion": words.RELIGION_HEADINGS,
    "parity": words.PARITY_HEADINGS,
    "tribe": words.TRIBE_HEADINGS,
    "born": words.NUMBER_BORN_HEADINGS,
    "mother": words.MOTHER_HEADINGS,
    "count": words.COUNT_HEADINGS,
}


def find_roles(file: FileProfile) -> dict[str, Profile]:
    candidates = {role: file.headed(headings) for role, headings in _BY_HEADING.items()}
    candidates["outcome"] = _outcomes(file)
    candidates["date"] = _dated(file.headed(words.DELIVERY_DATE_HEADINGS))
    births = _dated(file.headed(words.MOTHER_BIRTH_DATE_HEADINGS))
    candidates["mother_born"] = [column for column in births if [column] != candidates["date"][:1]]
    filled = {role: [column for column in columns if column.values] for role, columns in candidates.items()}
    return {role: columns[0] for role, columns in filled.items() if columns}


def is_multiple(value: str) -> bool:
    return fold(value) in map(fold, words.MULTIPLE) or bool(words.birth_order(value))


def is_single(value: str) -> bool:
    return words.number_born(value) == 1


def _outcomes(file: FileProfile) -> list[Profile]:
    """Columns of words such as `twins` come first, then those known only by their heading."""
    headed = file.headed(words.OUTCOME_HEADINGS)
    worded = [
        column
        for column in headed + file.columns
        if len(column.values) < 100
        and any(map(is_single, column.distinct))
        and column.share(lambda value: is_single(value) or is_multiple(value)) > 0.5
    ]
    coded = [
        column
        for column in headed
        if column.share(lambda value: fold(value).isdecimal() or fold(value) in words.YES + words.NO) > 0.5
    ]
    return worded + coded + headed


def _dated(columns: list[Profile]) -> list[Profile]:
    return [column for column in columns if holds_dates(column.column, column.heading)]
