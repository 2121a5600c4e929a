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
    {"matched": "unit", "links": ["logit"]},
    {"method": "exact", "links": ["logit"]},
    {"method": "minimum_chi_square"},
    {"case_control": {"prevalence": 0.01}, "links": ["logit"]},
    {"imputation": {"imputations": 2}, "links": ["logit"]},
    {"bootstrap": {"replicates": 20}, "links": ["probit"]},
    {"splines": {"a": 2}},
]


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
    return write_plain_study(folder, table, str(random.choice(MODELS)), **keys)


@pytest.mark.parametrize("seed", [*range(48), 94])
def test_an_awkward_study_gets_a_clean_report_or_a_refusal(seed, tmp_path):
    try:
        text = text_of(awkward_study(tmp_path, seed), figures=seed % 5 == 0)
    except Refusal as refusal:
        text = str(refusal)
    assert len(text) > 40 and not re.search(r"\b(nan|None|inf)\b|p = –", text)
