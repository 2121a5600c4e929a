import numpy as np
import pandas as pd
import pytest

import multibirth
from answers_from_r import assert_equal_to_r
from multibirth.models.imputation import pool
from registers import analyse_plain, real_study
from shared_material import ROOT, SHARED, needs_shared

LOGIT = {"links": ["logit"]}
EVER = {"bands": [1]}
CASES = {
    "dhs": ("dhs", {"threshold": 0.02}),
    "splines": ("dhs", LOGIT | {"splines": {"age": 3}}),
    "identity": ("dhs", {"links": ["identity"]}),
    "case_control": ("dhs", LOGIT | {"case_control": {"prevalence": 0.004}}),
    "survey": ("dhs_survey", {}),
    "domain": (
        "dhs_survey",
        LOGIT | {"model": "age + parity", "records": {"filters": [{"column": "v130", "keep": ["religion 1"]}]}},
    ),
    "no_psu": ("dhs_survey", LOGIT | {"survey": {"weights": "v005", "strata": "v022"}}),
    "firth": ("endometrial", {"links": ["logit", "probit", "cloglog"]}),
    "exact_edge": ("endometrial", {"model": "NV", "method": "exact"}),
    "exact": ("infert", {"matched": "", "method": "exact", "variables": {"spontaneous": EVER, "induced": EVER}}),
    "matched": ("infert", {}),
    "normit": ("infert", {"matched": "", "links": ["probit"], "method": "minimum_chi_square"}),
}
# Limits of a profile are found by search, on both sides.
PROFILED = {"rel": 1e-5, "abs": 1e-7}
TOLERANCES = {"profile_low": PROFILED, "profile_high": PROFILED}


@pytest.fixture
def women():
    return pd.read_csv(SHARED / "data/infert.csv").rename(columns={"case": "y"})


@needs_shared
@pytest.mark.parametrize("case", CASES)
def test_method_equals_r_on_real_records(case, tmp_path, uncorrected):
    name, keys = CASES[case]
    profiled = dict.fromkeys(["conf_low", "conf_high", "p_value"], PROFILED) if case == "firth" else {}
    assert_equal_to_r(case, multibirth.analyse(real_study(tmp_path, name, **keys)), TOLERANCES | profiled)


def test_a_tiny_sample_of_babies_has_the_errors_of_a_weighted_sample(tmp_path, uncorrected):
    study = (ROOT / "config/studies/north_carolina.yaml").read_text().replace("../..", str(ROOT))
    (tmp_path / "tiny.yaml").write_text(study.replace("babies: 0.012", "babies: 0.000000000001"))
    assert_equal_to_r("north_carolina", multibirth.analyse(tmp_path / "tiny.yaml"))


@needs_shared
def test_matched_sets_with_many_cases_equal_r(tmp_path, women):
    women["stratum"] %= 4
    assert_equal_to_r("large_sets", analyse_plain(tmp_path, women, "spontaneous + induced", matched="stratum", **LOGIT))


@needs_shared
def test_the_bootstrap_agrees_with_r_to_monte_carlo_error(tmp_path, women):
    tables = analyse_plain(tmp_path, women, "spontaneous + induced", bootstrap={"replicates": 1500}, **LOGIT)
    # Three standard errors of the difference between 1,500 and 4,000 resamples.
    assert_equal_to_r("bootstrap", tables, {"optimism": {"abs": 0.003}, "share": {"abs": 0.045}})


@needs_shared
def test_imputation_agrees_with_mice_to_monte_carlo_error(tmp_path, women):
    row = np.arange(1, len(women) + 1)
    women["spontaneous"] = women["spontaneous"].mask(row % np.where(women["y"] == 1, 3, 8) == 0)
    women["induced"] = pd.Series(np.where(women["induced"] > 0, "yes", "no")).mask(row % 7 == 0)
    tables = analyse_plain(tmp_path, women, "spontaneous * induced", imputation={"imputations": 100}, **LOGIT)
    # The errors are 0.28 to 0.5, and complete cases miss the intercept by more than 0.2.
    assert_equal_to_r("imputation", tables, {"estimate": {"abs": 0.07}, "std_error": {"rel": 0.06}})


def test_rubins_rules_equal_mice():
    draws = [
        pd.DataFrame({"estimate": estimate, "variance": variance, "n": 60, "method": "ml"}, index=["x"])
        for estimate, variance in [(0.3, 0.04), (0.5, 0.05), (0.45, 0.045), (0.2, 0.03)]
    ]
    assert_equal_to_r("rubin", {"pooled": pool(draws, "logit")})


@needs_shared
def test_each_record_has_rs_diagnostics(tmp_path):
    expected = pd.read_csv(SHARED / "reference/infert/unmatched_diagnostics.csv")
    found = multibirth.analyse(real_study(tmp_path, "infert", matched="", links=["logit", "probit"]))[
        "private/diagnostics"
    ]
    found = found.rename(
        columns={"dfbeta intercept": "dfbeta.1", "dfbeta spontaneous": "dfbeta.2", "dfbeta induced": "dfbeta.3"}
    )
    assert len(found) < len(expected) / 10
    for link, cells in found.groupby("link"):
        in_r = expected[expected["link"] == link].set_index("row").drop(columns="link")
        np.testing.assert_allclose(cells[in_r.columns], in_r.loc[cells["row"]], rtol=1e-6, atol=1e-9)
        np.testing.assert_allclose(cells["records"] @ cells[in_r.columns].abs(), in_r.abs().sum(), rtol=1e-6)
