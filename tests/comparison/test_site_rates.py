import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import multibirth
from multibirth.comparison.pooling import pool
from multibirth.comparison.site_export import site_export
from pages import results_of
from records.made_registers import refusal
from registers import ward, write_study
from shared_material import ROOT

AGE = {"variables": {"age": {}}, "model": "age", "links": ["logit"]}


def exported(folder, name, rows, **keys):
    study = write_study(folder, rows, name, **AGE | keys)
    study.with_suffix(".site.json").write_text(site_export(results_of(study)).model_dump_json())
    return study.with_suffix(".site.json")


def compared(folder, *exports):
    page = multibirth.compare(*exports, out=folder).read_text()
    return page, {path.stem: pd.read_csv(path) for path in (folder / "results/comparison").glob("*.csv")}


def hospital(older, rate=1.0, seed=1):
    random = np.random.default_rng(seed)
    age = random.normal(25 + 7 * older, 6, 40_000).round().clip(15, 45)
    return pd.DataFrame(
        {
            "type": np.where(random.random(len(age)) < rate * np.where(age < 30, 0.01, 0.03), "multiple", "single"),
            "age": age,
        }
    )


@pytest.mark.parametrize("model", ["age", None])
def test_the_page_leads_with_rates_that_differ_and_says_when_age_explains_it(tmp_path, model):
    sites = {"young": hospital(0), "old": hospital(1, seed=2)}
    page, tables = compared(tmp_path, *(exported(tmp_path, name, rows, model=model) for name, rows in sites.items()))
    counts = [rows["type"].value_counts() for rows in sites.values()]
    assert list(tables["site_rates"]["rate"]) == pytest.approx([each["multiple"] / 40_000 for each in counts], rel=1e-3)
    assert tables["site_tests"]["statistic"][0] == pytest.approx(
        chi2_contingency(counts, correction=False).statistic, rel=5e-3
    )
    assert list(tables["site_rates"]["standardised"]) == pytest.approx([0.65 * 0.01 + 0.35 * 0.03] * 2, rel=0.1)
    findings = page[page.index("<li>", page.index("Summary</h2>")) :].replace("&#39;", "'")
    assert findings.startswith("<li>The sites' rates differ by more than chance")
    assert "ages, they do not clearly differ" in findings and "Funnel plot" in page
    assert multibirth.verify(tmp_path) == {"comparison": []}


@pytest.mark.parametrize(
    ("times", "keys"),
    [
        (1, {"divide_by": 10}),
        (1, {"subtract": 30, "divide_by": 10, "unit": "decade"}),
        (12, {}),
        (12, {"divide_by": 12}),
        (0.1, {}),
    ],
)
def test_age_in_another_unit_is_converted(tmp_path, times, keys):
    first, rows = exported(tmp_path, "a", hospital(0), variables={"age": {"unit": "year"}}), hospital(1, seed=2)
    right = compared(tmp_path / "same", first, exported(tmp_path, "b", rows))[1]["pooled"]
    other = exported(tmp_path, "c", rows.assign(age=rows["age"] * times), variables={"age": keys})
    page, tables = compared(tmp_path, first, other)
    np.testing.assert_allclose(tables["pooled"]["estimate"], right["estimate"], rtol=1e-3)
    assert ("were multiplied by" in page) == (keys != {"divide_by": 12})


@pytest.mark.parametrize(
    ("times", "variables", "cause"),
    [
        (1, {"parity": {"divide_by": 2}}, "different scales"),
        (1000, {}, "different scales"),
        (1, {"age": {"subtract": 30}}, "centre age differently"),
    ],
)
def test_a_scale_that_cannot_be_converted_is_refused(tmp_path, times, variables, cause):
    plain = {"age": {}, "parity": {}, "town": {"levels": ["West", "East"]}}
    first = exported(tmp_path, "a", ward(), variables=plain, model="age * town + parity")
    rows = ward(seed=2).assign(parity=lambda table: table["parity"] * times)
    variables = plain | {"parity": {"range": [0, 9999]}} | variables
    assert cause in refusal(
        compared, tmp_path, first, exported(tmp_path, "b", rows, variables=variables, model="age * town + parity")
    )


def test_a_first_format_export_gives_its_crude_rate_and_the_page_says_what_it_lacks(tmp_path):
    stored = json.loads((old := ROOT / "tests/released/ward.site.json").read_text())
    other = stored | {
        "site": "annex",
        "events": 20,
        "estimates": [each | {"estimate": 0.1} for each in stored["estimates"]],
    }
    (tmp_path / "annex.site.json").write_text(json.dumps(other))
    page, tables = compared(tmp_path, old, tmp_path / "annex.site.json")
    assert list(tables["site_rates"]["rate"]) == pytest.approx([stored["events"] / stored["n"], 20 / stored["n"]])
    assert "is of format 1. It has no standardised rate" in page and tables["site_rates"]["standardised"].isna().all()


def test_a_site_with_too_few_twins_shares_no_rate(tmp_path):
    rows = ward().assign(type=["multiple"] * 3 + ["single"] * 597)
    assert json.loads(exported(tmp_path, "a", rows).read_text())["rates"] is None


def test_pooled_intervals_of_three_sites_that_differ_cover():
    random, covered = np.random.default_rng(1), []
    for errors in random.uniform(0.1, 0.2, (1000, 3)):
        row = pool(random.normal(0, np.hypot(errors, 0.3)), errors).iloc[1]
        covered.append(row["conf_low"] < 0 < row["conf_high"])
    assert np.mean(covered) > 0.93


def test_what_is_clear_at_both_of_two_sites_is_not_called_unclear(tmp_path):
    page, tables = compared(tmp_path, *(exported(tmp_path, f"s{n}", hospital(n, seed=n)) for n in (0, 1)))
    assert (tables["sites"]["p_value"] < 0.001).all() and tables["pooled"]["p_value"].iloc[-1] > 0.05
    assert "On average over these sites, the association is clear for age (positive)" in page
    assert "No pooled association" not in page


def test_sites_whose_variables_differ_compare_their_rates_without_a_model(tmp_path):
    years = exported(tmp_path, "a", ward(3000), model=None, variables={"age": {}, "parity": {"unit": "birth"}})
    other = exported(tmp_path, "b", ward(3000, 2), model=None, variables={"age": {}, "parity": {"unit": "child"}})
    assert len(compared(tmp_path, years, other)[1]["site_rates"]) == 2
