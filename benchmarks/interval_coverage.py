"""How often each 95% interval covers the truth, in seeded registers of every unit, design and method.

By default, every pair of a unit, a design and a method that a study may combine occurs in some case. `--all` takes
every triple. The exit status is 1 if any interval covers less often than the goal.
"""

import argparse
import os
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import combinations, product
from pathlib import Path

import coverage_of_models
import coverage_of_twinning
import numpy as np
import pandas as pd
import yaml
from coverage_of_twinning import TwinCase
from known_truth import DESIGNS, METHODS, UNITS, Case
from pydantic import ValidationError

from multibirth.pipeline.inputs import Inputs
from multibirth.refusal import Refusal
from multibirth.study.schema import Study

GOAL = 0.92
SMALL = [
    *(Case("deliveries", "independent", each, True) for each in ("logit", "log", "identity", "firth", "noise")),
    *(Case("deliveries", "independent", each, True) for each in ("imputation", "minimum chi-square")),
    *(Case("deliveries", each, "logit", True) for each in ("6 clusters", "survey with no PSU", "case-control")),
]


def allowed() -> Iterator[Case]:
    for unit, design, method in product(UNITS, DESIGNS, METHODS):
        with suppress(ValidationError):
            Study.model_validate((case := Case(unit, design, method)).study)
            if method != "noise" or design in ("independent", "mothers"):
                yield case


def pairwise(cases: list[Case]) -> Iterator[Case]:
    """Few cases that hold every pair between them."""
    left = {case: set(combinations((case.unit, case.design, case.method), 2)) for case in cases}
    while any(left.values()):
        best = max(left, key=lambda case: len(left[case]))
        yield best
        left = {case: pairs - left[best] for case, pairs in left.items()}


def coverage(case: Case | TwinCase, runs: int, truth_from: int = 2_000_000) -> pd.DataFrame:
    """For each interval, in how many runs it was given, and in how many of those it covered."""
    found: dict[str, list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "study.yaml").write_text(yaml.safe_dump(case.study))
        Path(name, "register.parquet").touch()
        inputs = Inputs.load(Path(name, "study.yaml"))
        if isinstance(case, TwinCase):
            truths = {name: each[0] for name, each in coverage_of_twinning.figures(case, inputs, 0, truth_from)}
            draw = partial(coverage_of_twinning.intervals, case, inputs, truths)
        else:
            draw = partial(coverage_of_models.intervals, case, inputs)
        for seed in range(1, runs + 1):
            with suppress(Refusal):  # as of separated data under a design, where no interval is given
                for interval, low, high, truth in draw(seed):
                    found[interval] += [] if np.isnan([low, high]).any() else [low <= truth <= high]
    rows = [(str(case), interval, len(each), sum(each)) for interval, each in found.items()]
    return pd.DataFrame(rows, columns=["case", "interval", "given", "covered"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--out", type=Path, help="a CSV file for every interval's counts")
    asked = parser.parse_args()
    twinning = [TwinCase(*each) for each in product(coverage_of_twinning.DESIGNS, (False, True))]
    cases = [*SMALL, *twinning, *(allowed() if asked.all else pairwise(list(allowed())))]
    cases = [case for case in cases if re.search(asked.only, str(case))]
    tables = []
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        for case, table in zip(cases, pool.map(partial(coverage, runs=asked.runs), cases), strict=True):
            tables.append(table.assign(coverage=table["covered"] / table["given"]))
            short = tables[-1].query("coverage < @GOAL")
            named = "".join(f"\n    {row.interval}: {row.covered} of {row.given}" for row in short.itertuples())
            print(
                f"{case}: {tables[-1]['coverage'].min():.1%} to {tables[-1]['coverage'].max():.1%}{named}", flush=True
            )
            if asked.out:
                pd.concat(tables).to_csv(asked.out, index=False)
    return int((pd.concat(tables)["coverage"] < GOAL).any())


if __name__ == "__main__":
    sys.exit(main())
