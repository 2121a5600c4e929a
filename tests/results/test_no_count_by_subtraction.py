"""A reader who knows how the variables nest, and solves every linear relation among the printed numbers."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from multibirth.report.blocks import Table
from pages import document_of
from registers import write_plain_study

REGION_OF = {"d1": "north", "d2": "north", "d3": "north", "d4": "south", "d5": "south", "d6": "west", "d7": "west"}
FAITHS, AGES = ["f1", "f2", "f3"], range(20, 40)
OUTCOMES = {"All": (0, 1), "Without the outcome": (0,), "With the outcome": (1,)}


def described(rows):
    return rows.assign(region=rows["district"].map(REGION_OF), stage=np.where(rows["age"] < 27, "younger", "older"))


KINDS = described(pd.DataFrame(product(REGION_OF, FAITHS, AGES, (0, 1)), columns=["district", "faith", "age", "y"]))


def register(seed):
    random = np.random.default_rng(seed)
    size = random.choice([60, 200, 500, 1500])
    drawn = {
        name: random.choice(values, size, p=random.dirichlet(np.full(len(values), evenness)))
        for name, values, evenness in (("district", list(REGION_OF), 1.5), ("faith", FAITHS, 1), ("age", AGES, 3))
    }
    return described(pd.DataFrame(drawn | {"y": (random.random(size) < random.choice([0.1, 0.3])).astype(int)}))


def holds(rows, variable, label):
    if variable != "age":
        return rows[variable] == label
    ends = list(map(int, re.findall(r"\d+", label)))
    low, high = {"<": (0, ends[0] - 1), "≥": (ends[0], 99)}.get(label[0], (ends[0], ends[-1]))
    return rows["age"].between(low, high)


def printed_sums(document, rows):
    """The weight on each kind of record in each number printed. A mean or a rate is taken as known in full."""
    tables = {table.caption.split()[0]: table for table in document.blocks(Table)}
    sums, variable = [], None
    for label, *cells in tables["Characteristics"].rows:
        variable = variable if cells else label.split()[0].lower()
        for cell, outcomes in zip(cells, OUTCOMES.values(), strict=False):
            among = KINDS["y"].isin(outcomes)
            if label.startswith("mean") and cell:
                sums += [among * KINDS["age"], among * KINDS["age"] ** 2]
            elif cell[:1].isdigit() and not label.startswith("median"):
                sums.append(among & (holds(KINDS, variable, label) if variable else True))
                own = rows["y"].isin(outcomes) & (holds(rows, variable, label) if variable else True)
                assert int(cell.split()[0].replace(",", "")) == own.sum() >= 5
    for first, second, rate in tables["Rates"].rows if "Rates" in tables else []:
        pair = holds(KINDS, *first.split(": ")) & holds(KINDS, *second.split(": "))
        sums += [pair & (KINDS["y"] == y) for y in (0, 1) if rate != "hidden"]
    return np.array(sums, dtype=float)


def fixed_small_counts(folder, seed):
    rows = register(seed)
    study = write_plain_study(folder, rows, "age + faith + district", survey={}, links=["identity"], selection=False)
    sums = printed_sums(document_of(study), rows)
    counts = KINDS.merge(rows.value_counts().reset_index(), how="left")["count"].fillna(0).to_numpy()
    cuts = [[name] for name in ("district", "region", "faith", "stage")] + [["faith", "district"]]
    groups = [KINDS.index.isin(at) for names in cuts for at in KINDS.groupby(names).indices.values()]
    groups += [KINDS["age"].between(low, high).to_numpy() for low, high in ((25, 26), (27, 29), (26, 26), (27, 27))]
    small = [
        group & KINDS["y"].isin(outcomes).to_numpy()
        for group in groups
        for outcomes in OUTCOMES.values()
        if counts[group].any() and counts[group & KINDS["y"].isin(outcomes)].sum() < 5
    ]
    # Kinds that no number tells apart are one unknown, which makes the programs small.
    distinct = np.unique(np.vstack([sums, *small]), axis=1)
    known = {"A_eq": distinct[: len(sums)], "b_eq": sums @ counts}
    ranges = [-linprog(-each, **known).fun - linprog(each, **known).fun for each in distinct[len(sums) :]]
    return sum(width < 1 - 1e-6 for width in ranges), len(ranges)


@pytest.mark.parametrize("seed", range(16))
def test_no_small_count_is_fixed_by_the_numbers_printed(tmp_path, seed):
    fixed, small = fixed_small_counts(tmp_path, seed)
    assert small and not fixed
