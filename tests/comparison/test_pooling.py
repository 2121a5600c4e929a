import numpy as np
import pandas as pd
import pytest

import multibirth
from answers_from_r import assert_equal_to_r
from multibirth.comparison.pooling import pool
from multibirth.comparison.site_export import site_export
from pages import results_of
from registers import ward, write_plain_study, write_study
from shared_material import SHARED, needs_shared


def exported(study, exact=False):
    study.with_suffix(".site.json").write_text(site_export(results_of(study, exact)).model_dump_json())
    return study.with_suffix(".site.json")


@needs_shared
def test_pooled_parishes_equal_metafor(tmp_path):
    parish = pd.read_csv(SHARED / "data/parish.csv").dropna()
    parish = parish.assign(y=parish["twin"].astype(int), age=parish["maternal_age"], year=parish["birth_year"])
    studies = [
        write_plain_study(tmp_path, rows[["y", "age", "year"]], "age + year", name=name, links=["logit"])
        for name, rows in parish.groupby("pop")
    ]
    pooled = []
    for exact in (True, False):
        page = multibirth.compare(*(exported(study, exact) for study in studies), out=tmp_path).read_text()
        pooled.append(pd.read_csv(tmp_path / "results/comparison/pooled.csv"))
    assert_equal_to_r("sites", {"pooled": pooled[0]})
    # The rounding of shared exports moves no estimate by a hundredth of its error.
    assert ((pooled[1]["estimate"] - pooled[0]["estimate"]).abs() < pooled[0]["std_error"] / 100).all()
    assert "Comparison of 8 sites" in page and page.count("<figure") == 3
    assert multibirth.verify(tmp_path) == {"comparison": []}


def test_sites_that_agree_closely_get_no_negative_variance():
    fixed, random = pool(np.array([0.50, 0.51]), np.array([0.2, 0.2])).itertuples()
    assert (random.tau_squared, random.i_squared) == (0, 0)
    assert fixed.std_error == pytest.approx(0.2 / np.sqrt(2))
    assert random.conf_high == pytest.approx(0.505 + 12.7062 * fixed.std_error)  # Student's t on one degree of freedom


@pytest.mark.parametrize(
    ("seed", "keys", "reason"),
    [
        (2, {"model": "age + town"}, "different models"),
        (2, {"variables": {"age": {}, "town": {"levels": ["East", "West"]}}}, "different references"),
        (1, {}, "count twice"),
    ],
)
def test_sites_whose_estimates_mean_different_things_are_refused(seed, keys, reason, tmp_path):
    first = exported(write_study(tmp_path, ward(), "a", model="age * town"))
    second = exported(write_study(tmp_path, ward(seed=seed), "b", **{"model": "age * town"} | keys))
    with pytest.raises(multibirth.Refusal, match=reason):
        multibirth.compare(first, second, out=tmp_path)


def test_one_synthetic_site_labels_the_whole_comparison(tmp_path):
    exports = [exported(write_study(tmp_path / str(n), ward(seed=n), synthetic=n == 1)) for n in (1, 2)]
    assert "The records of ward (1) are synthetic" in multibirth.compare(*exports, out=tmp_path).read_text()


def test_a_file_that_is_no_export_is_refused(tmp_path):
    study = write_study(tmp_path, ward())
    with pytest.raises(multibirth.Refusal, match="not a site's export"):
        multibirth.compare(study, study, out=tmp_path)


def test_the_interval_over_three_unlike_sites_covers():
    random = np.random.default_rng(1)
    errors = 0.2 * np.exp(0.5 * random.normal(size=(300, 3)))
    pooled = [pool(random.normal(0, np.hypot(each, 0.3)), each).iloc[1] for each in errors]
    assert np.mean([row["conf_low"] < 0 < row["conf_high"] for row in pooled]) >= 0.92
