"""Levels in the order that a reader expects. The model puts its reference first, wherever that belongs."""

import re

import numpy as np
import pandas as pd

from multibirth.results.terms import RARE, UNKNOWN
from multibirth.study.variable import Variable

NUMBER = re.compile(r"(?<![\d.])-?\d+(?:\.\d+)?")
BELOW = re.compile(r"(?i)^\s*(?:<|under|below|less)")


def in_order(variable: Variable | None, levels: list[str]) -> list[str]:
    named = [level for level in levels if level not in (RARE, UNKNOWN)]
    if variable and variable.levels and not variable.is_open and not all(map(NUMBER.search, named)):
        named.sort(key=list(variable.levels).index)
    elif variable and variable.is_categorical and all(map(NUMBER.search, named)):
        named.sort(key=lambda level: (float(NUMBER.findall(level)[0]), not BELOW.match(level)))
    return named + [level for level in levels if level in (RARE, UNKNOWN)]


def with_levels_in_order(table: pd.DataFrame, variables: dict[str, Variable]) -> pd.DataFrame:
    """Each variable keeps its place in the table."""
    if not len(table):
        return table
    rows = np.arange(len(table))
    for name, own in table.groupby("variable", sort=False).indices.items():
        levels = table["level"].to_numpy()[own]
        places = {level: at for at, level in enumerate(in_order(variables.get(str(name)), list(pd.unique(levels))))}
        rows[own] = np.take(own, np.argsort([places[level] for level in levels], kind="stable"))
    return table.take(rows).reset_index(drop=True)
