"""Result tables checked against the registry, and as text."""

import json
from typing import Any

import pandas as pd

from multibirth.arrays import Tables
from multibirth.results.registry import REGISTRY, STEPS
from multibirth.results.terms import Factor, Formula, Product, Stratum

TYPED: dict[str, Any] = {kind.__name__: kind for kind in (Factor, Product, Stratum, Formula)}


def registered(step: str, tables: Tables) -> Tables:
    """All of the step's tables. One that does not apply has its columns and no rows."""
    for name, table in tables.items():
        entry = STEPS[step][name]
        columns = {column.split()[0] for column in table}
        stray = columns - set(entry.every_column)
        if len(table) and (faulty := stray | (set(entry.keys.split()) - columns)):
            raise KeyError(f"the table {name} differs from the registry in {sorted(faulty)}")
    return {
        name: tables[name] if len(tables.get(name, ())) else pd.DataFrame(columns=entry.columns)
        for name, entry in STEPS[step].items()
    }


def as_published(name: str, table: pd.DataFrame, synthetic: bool) -> pd.DataFrame:
    """As users get it: with terms as text, and labelled if synthetic."""
    entry = REGISTRY[name]
    table = table.drop(columns=f"{entry.unwritten} {entry.for_rule}".split(), errors="ignore")
    for column in table if len(table) else []:
        if type(table[column].iloc[0]).__name__ in TYPED:
            table[column] = table[column].map(str)
    return table.assign(synthetic=True) if synthetic else table


def as_csv(name: str, table: pd.DataFrame, synthetic: bool) -> str:
    table = as_published(name, table, synthetic)
    for column, cells in table.items():
        if cells.dtype.kind == "O" and any(_inert(cell) is not cell for cell in cells.tolist()):
            table[column] = pd.Series(map(_inert, cells), table.index, object)
    return table.to_csv(index=False, lineterminator="\n")


def as_json(tables: Tables) -> str:
    columns = {name: table.to_dict("list") for name, table in tables.items()}
    return json.dumps(columns, default=lambda term: {"of type": type(term).__name__, **vars(term)})


def from_json(text: str) -> Tables:
    return {name: pd.DataFrame(columns) for name, columns in json.loads(text, object_hook=_typed).items()}


def _typed(fields: dict[str, Any]) -> Any:
    if "of type" not in fields:
        return fields
    kind = TYPED[fields.pop("of type")]
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()})


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. A signed number does not."""
    if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell if cell[0] in "+-" and set(cell) <= set("0123456789+-−–.,eE to<>%()[]") else f"'{cell}"
    return cell
