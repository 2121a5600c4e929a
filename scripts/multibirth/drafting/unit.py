"""Draft what a row is, by trying the draft on the records."""

from collections.abc import Callable
from pathlib import Path

import yaml
from pydantic import ValidationError

from multibirth.counts.merge import merge_parts
from multibirth.counts.part import Part
from multibirth.counts.tally import tally_file
from multibirth.drafting.profile import Profile
from multibirth.drafting.wording import CHECK, DECIDE
from multibirth.records.baby_rows import BABIES_REASON
from multibirth.records.count_rows import COUNTS_REASON
from multibirth.records.problems import as_yaml, as_yaml_list
from multibirth.records.sources import find_sources
from multibirth.refusal import Refusal
from multibirth.study import vocabulary as words
from multibirth.study.coding import Coding

_TRIAL_KEY = "0" * 16  # the trial's parts never leave memory
_IF_BABIES = [
    "# If each baby has a row, write row: baby and one of these, or twins will count twice:",
    "#   delivery: [MOTHER, DATE]  # the columns that the babies of one delivery share",
    "#   plurality: COLUMN  # the number born",
]


def unit_lines(
    roles: dict[str, Profile], others: list[Profile], draft: Callable[[list[str]], str], base: Path
) -> list[str]:
    """`draft` gives the study's text with these lines under `records`."""
    trial = _tally(draft([]), base)
    if trial is None:
        return [f"{CHECK} Whether rows are babies is tested when the study runs.", *_IF_BABIES]
    reasons = " ".join(problem.reason for part in trial[1] for problem in part.problems)
    if COUNTS_REASON in reasons and "count" in roles:
        return [f"count: {as_yaml(roles['count'].heading)}  {CHECK} each row seems to stand for this many deliveries."]
    if BABIES_REASON not in reasons:
        return [f"{CHECK} Each row is taken as one delivery, as nothing shows otherwise.", *_IF_BABIES]
    ways = [["row: baby  # twins seem to have a row each", way] for way in _ways_to_count_once(roles, others)]
    undecided = [f"{DECIDE} Twins seem to have a row each. Say what joins them:", "row: baby", *_IF_BABIES[1:]]
    # Where no way runs, the records have faults, which a run of the likeliest way will list.
    weighted = [way for way in ways if way[1].startswith("plurality")]
    likeliest = ways[0] if {"mother", "date"} <= roles.keys() else [*weighted, undecided][0]
    return next((way for way in ways if _runs(draft(way), base)), likeliest)


def _ways_to_count_once(roles: dict[str, Profile], others: list[Profile]) -> list[str]:
    def keyed(*columns: Profile) -> str:
        key = as_yaml_list(column.heading for column in columns)
        return f"delivery: {key}  {CHECK} babies that share these count once."

    mother = roles.get("mother")
    ways = [keyed(mother, roles["date"])] if mother and "date" in roles else []
    stated = [roles["outcome"]] if all(map(words.number_born, roles["outcome"].known)) else []
    for column in [roles["born"]] if "born" in roles else stated:
        ways.append(f"plurality: {as_yaml(column.heading)}  {CHECK} each baby counts one over this number.")
    if mother and "date" not in roles:
        varied = [column for column in others if len(column.known) > 20 and len(column.numbers) > 20]
        ways = [keyed(mother), *ways, *(keyed(mother, column) for column in varied[:3])]
    return ways


def _tally(text: str, base: Path) -> tuple[Coding, list[Part]] | None:
    content = yaml.load(text, yaml.BaseLoader)
    try:
        coding = Coding.model_validate({key: content[key] or {} for key in ("records", "outcome", "variables")})
    except ValidationError:
        return None  # something is left to decide
    return coding, [tally_file(source, coding, _TRIAL_KEY) for source in find_sources(coding, base)]


def _runs(text: str, base: Path) -> bool:
    trial = _tally(text, base)
    try:
        return bool(trial and merge_parts(trial[1], trial[0]))
    except Refusal:
        return False
