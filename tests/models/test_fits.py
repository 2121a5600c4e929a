import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog

import multibirth
from multibirth import Refusal
from multibirth.arrays import quantiles
from multibirth.models import glm, solver
from registers import analyse_plain, ward, write_study

FAMILIES = {"logit": sm.families.links.Logit, "probit": sm.families.links.Probit, "cloglog": sm.families.links.CLogLog}


def two_by_two(a, b, c, d):
    """Events and non-events with x = 1, then with x = 0."""
    return pd.DataFrame({"y": np.repeat([1, 0, 1, 0], [a, b, c, d]), "x": np.repeat([1, 1, 0, 0], [a, b, c, d])})


def row(table, **where):
    (found,) = table.loc[(table[list(where)] == pd.Series(where)).all(axis=1)].itertuples()
    return found


@pytest.mark.parametrize("seed", range(6))
def test_fits_on_counts_equal_statsmodels_on_the_rows(seed, tmp_path):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"a": random.integers(1990, 2000, 400), "b": random.integers(0, 3, 400)})
    table["y"] = (random.logistic(size=400) < 0.1 * (table["a"] - 1995) - 0.4 * table["b"]).astype(int)
    tables = analyse_plain(tmp_path, table, "a * b", links=list(FAMILIES))
    x = np.column_stack([np.ones(400), table["a"], table["b"], table["a"] * table["b"]])
    for name, link in FAMILIES.items():
        peer = sm.GLM(table["y"], x, sm.families.Binomial(link())).fit(tol=1e-9, tol_criterion="params")
        ours = tables["coefficients"].query("link == @name")
        np.testing.assert_allclose(ours[["estimate", "std_error"]].T, [peer.params, peer.bse], rtol=1e-5)
        model = row(tables["models"], link=name)
        assert (model.aic, model.bic, model.df_residual) == pytest.approx((peer.aic, peer.bic_llf, peer.df_resid))


def test_a_two_by_two_table_gives_its_closed_form(tmp_path):
    tables = analyse_plain(tmp_path, two_by_two(12, 30, 7, 51), "x", links=["logit"])
    slope = row(tables["coefficients"], term="x")
    assert slope.odds_ratio == pytest.approx(12 * 51 / (30 * 7))
    assert slope.std_error == pytest.approx(np.sqrt(1 / 12 + 1 / 30 + 1 / 7 + 1 / 51))
    assert tables["models"]["auc"][0] == pytest.approx((12 / 19 + 51 / 81) / 2)


def test_grouped_records_give_the_results_of_their_rows(tmp_path):
    rows = ward()
    whole = multibirth.analyse(write_study(tmp_path, rows))
    groups = rows.value_counts().reset_index(name="n")
    grouped = multibirth.analyse(write_study(tmp_path, groups, "grouped", records={"count": "n"}))
    for name in ("models", "coefficients", "selection", "marginal_effects", "rates", "influence"):
        pd.testing.assert_frame_equal(grouped[name], whole[name], rtol=1e-7)


def test_an_empty_cell_gets_firths_estimates_which_add_a_half_to_each_cell(tmp_path):
    tables = analyse_plain(tmp_path, two_by_two(0, 30, 9, 51), "x", links=["logit"])
    assert tables["models"][["method", "separated"]].values.tolist() == [["firth", True]]
    assert row(tables["coefficients"], term="x").odds_ratio == pytest.approx(0.5 * 51.5 / (30.5 * 9.5))
    assert tables["selection"].set_index("model")["separated"].to_dict() == {"x": True, "intercept": False}
    assert row(tables["selection"], model="x").aic == pytest.approx(4 - 2 * (9 * np.log(0.15) + 51 * np.log(0.85)))


@pytest.mark.parametrize("seed", range(40))
def test_separation_is_found_exactly_when_it_exists(seed, tmp_path):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=16).round(1), np.arange(16) % 4 == 0])
    y = np.append([0, 1], random.logistic(size=14) < 2 * x[2:, 0]).astype(int)
    # Stiemke's lemma: the estimate exists just if positive weights balance the signed rows.
    signed = np.column_stack([np.ones(16), x]) * (2 * y - 1)[:, None]
    exists = linprog(np.zeros(16), A_eq=signed.T, b_eq=np.zeros(3), bounds=(1, None)).success
    tables = analyse_plain(tmp_path, pd.DataFrame({"y": y, "a": x[:, 0], "b": x[:, 1]}), "a + b", links=list(FAMILIES))
    assert set(tables["models"]["method"]) == {"ml" if exists else "firth"}
    found = tables["coefficients"]
    assert ((found["profile_low"] < found["estimate"]) & (found["estimate"] < found["profile_high"])).all()


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ({"method": "ml"}, "remove `method: ml`"),
        ({"cluster": "group"}, "Leave it out"),
        ({"matched": "group"}, "Leave it out"),
    ],
)
def test_separation_is_refused_where_firths_method_is_not_allowed(keys, remedy, tmp_path):
    table = two_by_two(0, 30, 9, 51).assign(group=np.arange(90) % 9)
    with pytest.raises(Refusal, match=f"(?s)exists: x predicts.*{remedy}"):
        analyse_plain(tmp_path, table, "x", links=["logit"], **keys)


def test_collinear_predictors_are_refused_by_name(tmp_path):
    table = two_by_two(12, 30, 7, 51).assign(a=np.arange(100) % 7, b=lambda t: 2 * t["a"] - t["x"])
    with pytest.raises(Refusal, match="b is fixed by x, a"):
        analyse_plain(tmp_path, table, "x + a + b")


def test_an_interaction_that_a_thin_level_cannot_support_is_blank_with_all_that_needs_it(tmp_path):
    rows = ward()
    rows.loc[:11, ["religion", "age", "type"]] = [["Other", 30, kind] for kind in ["single", "multiple"] * 6]
    variables = {"age": {}, "religion": {"levels": ["Islam", "Christianity", "Other"]}}
    tables = multibirth.analyse(
        write_study(tmp_path, rows, variables=variables, model="age * religion", links=["logit"])
    )
    assert tables["coefficients"].set_index("term")["estimate"].isna().to_dict() == {
        **dict.fromkeys(
            ["intercept", "age", "religion=Christianity", "religion=Other", "age:religion=Christianity"], False
        ),
        "age:religion=Other": True,
    }
    assert tables["slopes"]["estimate"].isna().tolist() == [False, False, True]
    assert tables["models"]["parameters"][0] == 5


def test_a_fit_that_does_not_converge_gives_no_estimates(tmp_path, monkeypatch):
    monkeypatch.setattr(solver, "MAX_STEPS", 2)
    with pytest.raises(Refusal, match="did not converge"):
        multibirth.analyse(write_study(tmp_path, ward()))


@pytest.mark.parametrize("fault", ["estimates", "errors"])
def test_a_difference_between_statsmodels_and_our_solver_stops_the_run(fault, tmp_path, monkeypatch):
    def shifted(*arguments, unshifted=glm.glm_estimates):
        for estimates, covariance in unshifted(*arguments):
            (estimates if fault == "estimates" else covariance)[1] *= 1.0001
            yield estimates, covariance

    monkeypatch.setattr(glm, "glm_estimates", shifted)
    with pytest.raises(Refusal, match="disagree on the logit fit"):
        multibirth.analyse(write_study(tmp_path, ward()))


def test_the_reported_estimates_are_statsmodels_own_from_its_own_start(tmp_path, monkeypatch):
    def marked(model, unmarked=glm.fit_glm):
        result = unmarked(model)
        result.params[1] += 3e-7
        return result

    table = two_by_two(12, 30, 7, 51)
    monkeypatch.setattr(glm, "fit_glm", marked)
    tables = analyse_plain(tmp_path, table, "x", links=["logit"])
    # The two patterns' standardised x are -1 and 1.
    expected = pytest.approx(np.log(12 * 51 / (30 * 7)) + 6e-7, abs=1e-9)
    assert row(tables["coefficients"], term="x").estimate == expected
    assert np.log(tables["odds_ratios"]["crude_odds_ratio"][0]) == expected


@pytest.mark.parametrize("seed", range(8))
def test_a_long_tailed_predictor_is_still_fitted(seed, tmp_path):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"a": random.lognormal(0, 1.5, 300).round(3)})
    table["y"] = (random.logistic(size=300) < table["a"] - 2).astype(int)
    estimates = analyse_plain(tmp_path, table, "a", links=["logit"])["coefficients"]["estimate"]
    residuals = table["y"] - 1 / (1 + np.exp(-estimates[0] - estimates[1] * table["a"]))
    assert [residuals.sum(), residuals @ table["a"]] == pytest.approx([0, 0], abs=1e-6)


def test_an_empty_reference_level_and_a_constant_variable_get_no_rows(tmp_path):
    variables = {"religion": {"levels": ["None", "Islam", "Christianity"]}, "town": {"levels": ["West", "East"]}}
    study = write_study(tmp_path, ward().assign(town="East"), variables=variables, model="religion * town")
    assert set(multibirth.analyse(study)["coefficients"]["term"]) == {"intercept", "religion=Christianity"}


def test_a_robust_error_of_zero_is_blank_and_never_significant(tmp_path):
    tables = analyse_plain(tmp_path, two_by_two(12, 30, 0, 51), "x", links=["identity"])
    assert tables["coefficients"]["p_value"].isna().tolist() == [True, False]
    assert tables["models"]["collapsed_errors"][0]


def test_two_hospitals_are_too_few_clusters(tmp_path):
    with pytest.raises(Refusal, match="put them in the model"):
        multibirth.analyse(write_study(tmp_path, ward(), cluster="town"))


def test_a_design_gets_no_test_or_interval_that_assumes_independent_records(tmp_path):
    tables = multibirth.analyse(write_study(tmp_path, ward().assign(mother=np.arange(600) // 3), cluster="mother"))
    assert set(tables["term_tests"]["test"]) == set(tables["fit_checks"]["test"]) == {"Wald"}
    assert set(tables["association_tests"]["test"]) == {"Rao-Scott F"}
    assert tables["models"]["auc_low"].isna().all() and tables["auc_tests"]["p_value"].isna().all()
    assert "profile_low" not in tables["coefficients"] and "deviance_p" not in tables["models"]


def test_a_matched_set_of_a_thousand_fits_and_nears_the_ordinary_estimate(tmp_path):
    table = two_by_two(120, 300, 70, 510).assign(group=1)
    tables = analyse_plain(tmp_path, table, "x", matched="group", links=["logit"])
    assert tables["coefficients"]["odds_ratio"][0] == pytest.approx(120 * 510 / (300 * 70), rel=0.003)


def test_the_exact_method_refuses_a_large_sample(tmp_path):
    with pytest.raises(Refusal, match="at most 500 records"):
        multibirth.analyse(write_study(tmp_path, ward(), method="exact", links=["logit"]))


def test_imputation_keeps_an_interaction_that_missing_values_would_dilute(tmp_path):
    random = np.random.default_rng(3)
    table = pd.DataFrame({"a": random.normal(size=6000).round(1), "b": random.integers(0, 2, 6000)})
    table["y"] = (random.logistic(size=6000) < table["a"] * (2 * table["b"] - 1) * 0.5).astype(int)
    full = row(analyse_plain(tmp_path, table, "a * b", links=["logit"])["coefficients"], term="a:b")
    table["a"] = table["a"].mask(random.random(6000) < 0.4)
    imputed = analyse_plain(tmp_path, table, "a * b", links=["logit"], imputation={})["imputed_coefficients"]
    assert row(imputed, term="a:b").estimate == pytest.approx(full.estimate, abs=0.12)
    assert row(imputed, term="a:b").std_error > full.std_error
    assert set(imputed["n"]) == {6000}


@pytest.mark.parametrize("seed", range(10))
def test_quantiles_of_counts_are_those_of_the_rows(seed):
    random = np.random.default_rng(seed)
    values, counts, at = random.normal(size=12), random.integers(1, 6, 12), np.linspace(0, 1, 21)
    np.testing.assert_allclose(quantiles(values, counts, at), np.quantile(np.repeat(values, counts), at))


def test_thinned_plots_keep_every_extreme_residual(tmp_path):
    random = np.random.default_rng(1)
    table = pd.DataFrame({"a": random.normal(size=30_000).round(5)})
    table["y"] = (random.logistic(size=30_000) < 2 * table["a"] - 2).astype(int)
    tables = analyse_plain(tmp_path, table, "a", links=["logit"])
    drawn = tables["private/diagnostic_points"].query("panel == 'residuals'")["y"].to_numpy()
    every = tables["private/diagnostics"]["jackknife"].to_numpy()
    extreme = every[np.abs(every) > 2]
    assert len(drawn) < 1000 < 2 * len(extreme)
    assert np.abs(extreme[:, None] - drawn).min(axis=1).max() < np.ptp(every) / 150
    assert (drawn.min(), drawn.max()) == (np.float32(every.min()), np.float32(every.max()))
