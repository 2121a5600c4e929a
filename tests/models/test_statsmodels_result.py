import numpy as np
import pytest
import statsmodels.formula.api as smf

import multibirth
from registers import ward, write_study

ROWS = ward().assign(mother=np.arange(600) // 3, chance=np.arange(600) % 5 + 1)


@pytest.mark.parametrize(
    "keys",
    [
        {"links": ["probit"]},
        {"links": ["identity"]},
        {"links": ["cloglog"], "splines": {"age": 3}},
        {"links": ["logit"], "cluster": "mother"},
        {"links": ["probit"], "survey": {"weights": "chance", "psu": "mother"}},
        {"links": ["logit"], "case_control": {"prevalence": 0.02}},
    ],
)
def test_a_notebook_gets_the_reported_estimates_errors_and_intervals(keys, tmp_path, uncorrected):
    study = write_study(tmp_path, ROWS, **keys)
    result, table = multibirth.fit(study), multibirth.analyse(study)["coefficients"]
    assert list(result.params.index) == list(table["term"]) and "town=East" in str(result.summary())
    found = np.column_stack([result.params, result.bse, result.pvalues, result.conf_int()])
    np.testing.assert_allclose(found, table[["estimate", "std_error", "p_value", "conf_low", "conf_high"]], rtol=1e-6)
    assert float(result.t_test(np.eye(len(table))[1]).pvalue) == pytest.approx(table["p_value"][1])


def test_under_few_clusters_it_has_the_corrected_errors_and_no_narrower_interval(tmp_path):
    study = write_study(
        tmp_path, ward(6000).assign(hospital=np.arange(6000) % 8), model="age + town", cluster="hospital"
    )
    result, table = multibirth.fit(study), multibirth.analyse(study)["coefficients"].query("link == 'logit'")
    np.testing.assert_allclose(result.bse, table["std_error_corrected"], rtol=1e-6)
    assert (result.conf_int()[0].to_numpy() <= table["conf_low"] + 1e-7).all() and result.df_resid_inference < 7.01


def test_its_measures_of_fit_are_those_of_the_records(tmp_path):
    result = multibirth.fit(write_study(tmp_path, ROWS, models={"crude": "age"}), "logit", "crude")
    peer = smf.logit("y ~ age", ROWS.assign(y=(ROWS["type"] == "multiple") * 1)).fit(disp=False)
    assert (result.aic, result.bic_llf, result.df_resid) == pytest.approx((peer.aic, peer.bic, peer.df_resid))


@pytest.mark.parametrize(
    ("keys", "asked", "reason"),
    [
        ({"method": "firth"}, {}, '"firth", which statsmodels'),
        ({"matched": "mother", "links": ["logit"]}, {}, '"conditional", which statsmodels'),
        ({}, {"link": "cloglog"}, "its links logit, probit"),
        ({}, {"model": "crude"}, "models are main"),
    ],
)
def test_a_fit_that_statsmodels_did_not_make_is_refused(keys, asked, reason, tmp_path):
    with pytest.raises(multibirth.Refusal, match=reason):
        multibirth.fit(write_study(tmp_path, ROWS, **keys), **asked)
