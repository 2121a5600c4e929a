"""Assemble the commented study file that `multibirth init` writes."""

import os
import re
from pathlib import Path

from multibirth.drafting.outcome import outcome_lines
from multibirth.drafting.profile import FileProfile, Profile, pooled, profile_file
from multibirth.drafting.roles import find_roles, is_multiple, is_single
from multibirth.drafting.unit import unit_lines
from multibirth.drafting.variables import other_variables, papers_variables
from multibirth.drafting.wording import CHECK, DECIDE, indented, switched_off
from multibirth.progress import progress_bar
from multibirth.records.dates import evident_order, possible_days
from multibirth.records.problems import as_yaml, as_yaml_list, quoted
from multibirth.records.sheets import READ_ERRORS, why_unreadable
from multibirth.records.sources import Source, find_sources
from multibirth.refusal import Refusal
from multibirth.study.coding import Coding
from multibirth.study.ordinary import ordinary_study
from multibirth.study.spelling import fold_heading, heading_words

_PREAMBLE = [
    "# A study drafted by multibirth init. Read it through, then give it to multibirth run.",
    "# A line marked DECIDE stops the run until you settle it. One marked CHECK is a guess that will run as it stands.",
    "format: 1",
    "# title: Multiple births at ...",
]
_STILLBIRTH = re.compile(r"(fresh|macerated)? ?(still ?(birth|born)|[fm]?sb|iufd)", re.IGNORECASE)
_ASSISTED = re.compile(r"ivf|icsi|iui|assisted conception|ovulation induction", re.IGNORECASE)


def draft_study(records: list[Path], study_path: Path) -> str:
    base = study_path.resolve().parent
    sources = _sources(records)
    files = _profiles(sources)
    roles_by_file = [find_roles(file) for file in files]
    every_role = dict.fromkeys(role for own in roles_by_file for role in own)
    roles = {role: pooled([own[role] for own in roles_by_file if role in own]) for role in every_role}
    taken = {fold_heading(column.heading) for own in roles_by_file for column in own.values()}
    others = [column for column in files[0].columns if fold_heading(column.heading) not in taken]
    variables = papers_variables(roles)
    body = [
        "outcome:",
        *indented(outcome_lines(roles.get("outcome"), others)),
        "",
        "variables:",
        *indented(line for name, keys in variables.items() for line in [f"{name}:", *indented(keys)]),
        *indented(_further_variables(files, roles, others, set(variables))),
        "",
        *_model(variables, roles),
        "links: [logit, probit]",
    ]

    def assemble(unit: list[str], folder: Path = base) -> str:
        read = [line for line in [*unit, *body] if not line.lstrip().startswith("#")]
        entries = [_entry(source, own, roles, read, folder) for source, own in zip(sources, roles_by_file, strict=True)]
        settings = ["files:", *indented(entries), *_reading(files, roles, read), *unit, *_filters(others)]
        return "\n".join([*_PREAMBLE, "", "records:", *indented(settings), "", *body, ""])

    # The study's own folder may not exist yet, so the trials run from that of the records.
    here = sources[0].path.resolve().parent
    return assemble(unit_lines(roles, others, lambda unit: assemble(unit, here), here))


def _sources(records: list[Path]) -> list[Source]:
    study = ordinary_study(records[0]) | {"records": {"files": list(map(str, records))}}
    return find_sources(Coding.model_validate({key: study[key] for key in study.keys() & Coding.model_fields}), Path())


def _profiles(sources: list[Source]) -> list[FileProfile]:
    files, faults = [], []
    for source in sources:
        try:
            with progress_bar(source.path.name, "rows") as advance:
                files.append(profile_file(source, advance))
        except READ_ERRORS as error:
            faults.append(f"{source.file.path}: {' '.join(why_unreadable(error))}".strip())
            continue
        if _starts_with_a_record(files[-1]):
            faults.append(f"{source.file.path}: its first row looks like a record. Put a row of headings above it.")
    if faults:
        raise Refusal("\n".join(faults))
    return files


def _starts_with_a_record(file: FileProfile) -> bool:
    """Its cells would be copied into the draft as headings."""
    headings = [column.heading for column in file.columns]
    values = [text for text in headings if not re.search(r"[^\W\d]", text) or is_single(text) or is_multiple(text)]
    return any(not text[:1].isalpha() for text in values) and len(values) > 1 and len(find_roles(file)) < 2


def _entry(source: Source, own: dict[str, Profile], roles: dict[str, Profile], read: list[str], base: Path) -> str:
    path = as_yaml(Path(os.path.relpath(source.path.parent.resolve() / source.path.name, base)).as_posix())
    renamed = {
        as_yaml(roles[role].heading): as_yaml(column.heading)
        for role, column in own.items()
        if fold_heading(column.heading) != fold_heading(roles[role].heading) and _is_read(roles[role], read)
    }
    columns = ", ".join(f"{name}: {heading}" for name, heading in renamed.items())
    return f"- {{path: {path}, columns: {{{columns}}}}}" if renamed else f"- {path}"


def _is_read(column: Profile, lines: list[str]) -> bool:
    named = re.compile(
        rf"(column|plurality|count|delivery|between): (\[(.*, )?)?{re.escape(as_yaml(column.heading))}($|[],]|  #)"
    )
    return any(named.search(line) for line in lines)


def _reading(files: list[FileProfile], roles: dict[str, Profile], read: list[str]) -> list[str]:
    lines = []
    if len(sheets := files[0].sheets) > 1:
        lines.append(f"# sheets: {as_yaml_list(sheets)}  # left out: every sheet that has these columns")
    used = {role: column for role, column in roles.items() if _is_read(column, read)}
    if any("\ufffd" in value for column in used.values() for value in column.values):
        lines += [f"{DECIDE} The text is not UTF-8. Name its encoding, or save it as CSV UTF-8.", "# encoding: cp1252"]
    dated = [used[role] for role in ("date", "mother_born") if role in used]
    in_doubt = any(len(set(possible_days(value.split()[0]))) > 1 for column in dated for value in column.values)
    if in_doubt and not evident_order(column.column for column in dated):
        lines += [f"{DECIDE} Which comes first in the dates?", "# dates: day_first", "# dates: month_first"]
    return lines


def _filters(columns: list[Profile]) -> list[str]:
    rules = []
    for column in columns:
        values = list(filter(_STILLBIRTH.fullmatch, column.distinct)) or list(
            filter(_ASSISTED.fullmatch, column.distinct)
        )
        if {"ivf", "stillbirth", "stillborn", "assisted"} & set(heading_words(column.heading)):
            values += [value for value in column.distinct if value.casefold() in ("yes", "y", "true", "1")]
        if values:
            rules.append(f"- {{column: {as_yaml(column.heading)}, drop: {as_yaml_list(values)}}}")
    advice = f"{CHECK} Stillbirths and assisted conceptions are included. To leave them out, switch on:"
    return [advice, *switched_off(["filters:", *indented(rules)])] if rules else []


def _further_variables(
    files: list[FileProfile], roles: dict[str, Profile], others: list[Profile], taken: set[str]
) -> list[str]:
    made = {}
    if len(files) > 1:
        made["site"] = "source: file"
    if any(len(file.sheets) > 1 for file in files):
        made["sheet"] = "source: sheet"
    if "date" in roles:
        made["year"] = f"year_of: {as_yaml(roles['date'].heading)}"
    lines = switched_off(f"{name}: {{{keys}}}" for name, keys in made.items())
    lines += other_variables(others, taken | set(made))
    advice = "# Switch on any of these to see rates by it, and add it to the model to adjust for it."
    return [advice, *lines] if lines else []


def _model(variables: dict[str, list[str]], roles: dict[str, Profile]) -> list[str]:
    constant = [name for name in variables if name in roles and len(roles[name].known) < 2]
    lines = [f"# {quoted(roles[name].heading)} does not vary, so {name} is not in the model." for name in constant]
    model = " + ".join(name for name in variables if name not in constant).replace("age + religion", "age * religion")
    if not model:
        lines.append(f"{DECIDE} Switch on the predictors above, and list them here, as in age + parity.")
    return [*lines, f"model: {model}".strip()]
