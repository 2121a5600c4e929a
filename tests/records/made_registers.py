"""Made-up registers, and the path from files to counts."""

import csv
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from multibirth.counts.merge import merge_parts
from multibirth.counts.table import ELIGIBLE, EVENT, RECORDS
from multibirth.counts.tally import tally_file
from multibirth.records.sources import find_sources
from multibirth.refusal import Refusal
from multibirth.study.coding import Coding
from multibirth.study.ordinary import ordinary_study
from multibirth.study.schema import Study
from multibirth.study.yaml_file import validate

KEY = "0123456789abcdef"
HEADINGS = ["type", "age", "religion", "parity", "tribe"]
OUTCOME = {"column": "type", "event": ["multiple"], "nonevent": ["single"]}
VARIABLES = {
    "age": {"range": [10, 60]},
    "religion": {"levels": ["Islam", "Christianity"]},
    "parity": {},
    "tribe": {"levels": ["Ogbomoso", "Igbo-Ora"]},
}


def deliveries(size=120, seed=1):
    """Rows under HEADINGS."""
    random = np.random.default_rng(seed)
    columns = [
        random.choice(["single", "multiple"], size, p=[0.8, 0.2]),
        random.integers(16, 45, size),
        random.choice(["Islam", "Christianity"], size),
        random.integers(0, 6, size),
        random.choice(["Ogbomoso", "Igbo-Ora"], size),
    ]
    return [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def babies(rows):
    """A row for each baby, under the mother, the date, the number born and HEADINGS."""
    born = {"single": 1, "multiple": 2}
    return [
        [f"H{index:05}", date(2014, 1, 1) + timedelta(index), born[row[0]], *row]
        for index, row in enumerate(rows)
        for _ in range(born[row[0]])
    ]


def write_csv(path, rows, headings=HEADINGS, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([headings, *rows] if headings else rows)
    return path


def coding_of(*files, records=None, **keys):
    listed = [str(file) if isinstance(file, Path) else file for file in files]
    content = {"records": {"files": listed, **(records or {})}, "outcome": OUTCOME, "variables": VARIABLES}
    return validate(Coding, content | keys, "study.yaml")


def study_counts_of(coding, base=Path(), key=KEY, has_study_file=True):
    parts = [tally_file(source, coding, key) for source in find_sources(coding, base)]
    return merge_parts(parts, coding, has_study_file)


def counts_of(*arguments, **keys):
    return study_counts_of(*arguments, **keys).deliveries


def count(*files, **keys):
    return counts_of(coding_of(*files, **keys))


def count_ordinary(path):
    return counts_of(validate(Study, ordinary_study(path), "study"), has_study_file=False)


def refusal(read, *arguments, **keys):
    with pytest.raises(Refusal) as refused:
        read(*arguments, **keys)
    return str(refused.value)


def tallied(counts, names=HEADINGS[1:]):
    """Records by outcome and values, with None for unknown: comparable with `expected`."""
    cells = counts.cells[counts.cells[ELIGIBLE]]
    values = cells[[EVENT, *names]].astype(object)
    found = Counter()
    for pattern, records in zip(values.where(values.notna(), None).values.tolist(), cells[RECORDS], strict=True):
        found[tuple(pattern)] += records
    return found


def expected(rows):
    return Counter((float(row[0] == "multiple"), *row[1:]) for row in rows)


def read_column(folder, cells, variable, name="x", delimiter=",", **records):
    """The values that these cells are read as, one for each."""
    rows = [[["single", "multiple"][index % 2], index, cell] for index, cell in enumerate([*cells, *cells])]
    path = write_csv(folder / "column.csv", rows, ["type", "index", name], delimiter=delimiter)
    values = (
        count(path, variables={"index": {}, name: variable}, records=records | {"row": "delivery"})
        .cells[name]
        .astype(object)
    )
    return values.where(values.notna(), None).tolist()[: len(cells)]
