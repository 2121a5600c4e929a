"""A slice of benchmarks/interval_coverage.py. So few runs can show only a gross fault, which each of these once was."""

import pytest
from coverage_of_twinning import TwinCase
from interval_coverage import allowed, coverage, pairwise
from known_truth import DESIGNS, METHODS, UNITS, Case

CASES = [
    Case("weighted babies", "survey with no PSU", "logit"),
    Case("deliveries", "40 clusters, 2 in a level", "probit"),
    Case("deliveries", "survey, 3 of 60 PSUs in a level", "logit"),
    Case("deliveries", "random intercept, 6 groups", "logit"),
    Case("deliveries", "independent", "imputed spline"),
    Case("deliveries", "independent", "noise", is_small=True),
    *map(TwinCase, ["joined babies", "weighted babies", "6 clusters"]),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_intervals_cover(case):
    found = coverage(case, 50, truth_from=400_000).query("given >= 40")
    assert len(found) >= (2 if "noise" in str(case) else 6) and (found["covered"] / found["given"]).min() >= 0.84, found
    assert found["covered"].sum() / found["given"].sum() >= 0.925, found


def test_the_benchmark_has_every_unit_design_and_method():
    cases = list(pairwise(list(allowed())))
    assert [{getattr(case, part) for case in cases} for part in ("unit", "design", "method")] == [
        set(each) for each in (UNITS, DESIGNS, METHODS)
    ]
