import re

import numpy as np
import pandas as pd
import pytest

from multibirth import Refusal
from pages import text_of
from registers import write_plain_study

MODELS = ["a", "g", "a + g", "a * g", "g * h", "a * b + h", "a * g * h", "b + g + h"]
OPTIONS = [
    {},
    {"links": ["cloglog", "identity"]},
    {"method": "firth"},
    {"cluster": "unit"},
    {"survey": {"weights": "weight", "psu": "unit", "strata": "h"}},
    {"matched": "unit", "links": ["logit"], "models": {"crude": "b"}},
    {"method": "exact", "links": ["logit"]},
    {"method": "minimum_chi_square"},
    {"case_control": {"prevalence": 0.01}, "links": ["logit"]},
    {"imputation": {"imputations": 2}, "links": ["logit"]},
    {"bootstrap": {"replicates": 20}, "links": ["probit"]},
    {"splines": {"a": 2}},
]
TOO_THIN = (
    "only one outcome class|do not hold both outcomes|data are separated|rank-deficient|degrees of freedom|"
    "No predictor varies|too few distinct values|needs grouped data|exact distribution|up to 3 decimals|No matched set"
)


def awkward_study(folder, seed):
    """Few records, rare levels, missing values and strong effects: where arithmetic breaks."""
    random = np.random.default_rng(seed)
    rows = random.choice([6, 15, 40, 200])
    table = pd.DataFrame(
        {
            "a": random.normal(size=rows).round(random.integers(2)) * random.choice([1, 1e-3, 1e4]),
            "b": random.integers(0, 3, rows),
            "g": random.choice(["x", "y:z", "w, h=1"], rows, p=[0.6, 0.35, 0.05]),
            "h": random.choice(["p", "q"], rows),
        }
    )
    table["y"] = (random.logistic(size=rows) < random.choice([0, 5]) * (table["b"] - 1) - random.integers(3)).astype(
        int
    )
    table = table.assign(unit=np.arange(rows) // 3, weight=random.integers(0, 5, rows))
    table[["a", "g"]] = table[["a", "g"]].mask(random.random((rows, 2)) < 0.05)
    keys = OPTIONS[seed % len(OPTIONS)] | {"hide_below": int(random.choice([1, 5]))}
    model = str(random.choice(MODELS))
    if "splines" in keys and "a" not in model:
        model += " + a"
    # The design's own columns are no variables.
    variables = {"a": {}, "b": {}, "g": {"levels": ["x", "y:z", "w, h=1"]}, "h": {"levels": ["p", "q"]}}
    return write_plain_study(folder, table, model, variables=variables, **keys)


def assert_clean(text):
    assert "Regression of" in text and not re.search(r"\b(nan|None|inf)\b|p = –", text)


@pytest.mark.parametrize("option", range(len(OPTIONS)))
def test_an_awkward_study_gets_a_clean_report_unless_its_records_cannot_bear_the_model(option, tmp_path):
    reports = 0
    for seed in range(option, 40 * len(OPTIONS), len(OPTIONS)):
        try:
            for exact in (False, True):
                assert_clean(text_of(awkward_study(tmp_path, seed), not reports, exact))
            reports += 1
        except Refusal as refusal:
            assert re.search(TOO_THIN, str(refusal)), seed
        if reports == 3:
            break
    assert reports == 3
