import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, special, stats

import multibirth
from answers_from_r import assert_equal_to_r
from pages import text_of
from records.made_registers import refusal
from registers import analyse_plain, families, real_study, twin_study, write_plain_study
from shared_material import needs_shared


def sites(groups, size, spread, seed, base=-1.5):
    random = np.random.default_rng(seed)
    own, site, x = (
        spread * random.normal(size=groups),
        np.repeat(np.arange(groups), size),
        random.integers(0, 2, groups * size),
    )
    y = random.logistic(size=len(x)) < base + 0.5 * x + own[site]
    return pd.DataFrame({"y": y * 1, "x": x, "site": [f"s{at:03}" for at in site]}), own


def fitted(folder, table, **keys):
    return analyse_plain(folder, table, "x", **{"links": ["logit"], "random_intercept": "site"} | keys)


@needs_shared
def test_both_links_the_modes_and_the_trend_are_rs(tmp_path):
    variables = {
        "age": {"column": "maternal_age", "subtract": 360, "divide_by": 120},
        "year": {"column": "birth_year"},
        "pop": {"open_levels": True},
    }
    keys = {"variables": variables, "model": "age", "links": ["logit", "probit"], "random_intercept": "pop"}
    tables = multibirth.analyse(
        real_study(tmp_path, "parish", records={"filters": [{"variable": "age", "range": [0, 999]}]}, **keys)
    )
    assert_equal_to_r(
        "mixed", tables, {name: {"rel": 1e-3, "abs": 1e-5} for name in ("estimate", "std_error", "variance")}
    )


@pytest.mark.parametrize("spread", [0.8, 2.5])
def test_the_likelihood_and_the_variances_limit_are_those_of_plain_integration(tmp_path, spread):
    table = sites(40, 6, spread, 1)[0]
    tables, cells = (
        fitted(tmp_path, table),
        table.groupby(["site", "x"])["y"].agg(["sum", "size"]).unstack(fill_value=0),
    )
    grid = np.linspace(-8, 8, 801)

    def deviance(coefficients, variance):
        p = special.expit(coefficients[0] + coefficients[1] * np.arange(2)[:, None] + variance**0.5 * grid)
        logs = cells["sum"].to_numpy() @ np.log(p) + (cells["size"] - cells["sum"]).to_numpy() @ np.log1p(-p + 1e-17)
        return -2 * np.log(integrate.simpson(np.exp(logs) * stats.norm.pdf(grid), x=grid)).sum()

    estimates, row = tables["coefficients"]["estimate"].to_numpy(), tables["random_intercept"].iloc[0]
    best = optimize.minimize(lambda each: deviance(each[:2], each[2] ** 2), [0, 0, 1], method="Nelder-Mead", tol=1e-8)
    assert [*estimates, row["variance"]] == pytest.approx([*best.x[:2], best.x[2] ** 2], rel=1e-3)
    assert (tables["models"]["deviance"][0], tables["models"]["aic"][0]) == pytest.approx(
        (best.fun, best.fun + 6), abs=2e-3
    )
    assert optimize.minimize(deviance, estimates, (row["variance_high"],)).fun - best.fun == pytest.approx(
        (1.96 + (1 + 2 / 3) / np.sqrt(2 * 39)) ** 2, abs=0.06
    )
    assert row["median_odds_ratio"] == pytest.approx(np.exp(0.95387 * row["variance"] ** 0.5), rel=1e-4)


def test_groups_that_do_not_differ_give_the_plain_fit_and_no_estimates_of_their_own(tmp_path):
    table = pd.concat(sites(1, 200, 0, 1)[0].assign(site=name) for name in "abcd")
    tables, plain = fitted(tmp_path, table), analyse_plain(tmp_path, table, "x", links=["logit"])
    np.testing.assert_allclose(
        tables["coefficients"][["estimate", "std_error"]], plain["coefficients"][["estimate", "std_error"]], rtol=1e-5
    )
    row = tables["random_intercept"].iloc[0]
    assert (row["variance"], row["variance_low"], row["p_value"]) == (0, 0, 1) and 0 < row["variance_high"] < 0.2
    assert tables["group_estimates"]["conf_low"].isna().all()


def test_the_intervals_of_the_variance_and_of_each_site_cover(tmp_path):
    variances, groups = [], []
    for seed in range(40):
        table, own = sites(15, 150, 0.6, seed)
        tables = fitted(tmp_path, table, selection=False)
        variances.append(tables["random_intercept"].eval("variance_low <= 0.36 <= variance_high")[0])
        groups += list(tables["group_estimates"].assign(own=own).eval("conf_low <= own <= conf_high"))
    assert np.mean(variances) >= 0.85 and 0.92 <= np.mean(groups) <= 0.99


def test_weighted_babies_and_their_counts_give_the_fit_of_the_deliveries(tmp_path):
    rows, keys = families(), {"random_intercept": "site", "babies": None, "twinning": None}
    keys["variables"] = {"age": {}, "site": {"open_levels": True}}
    counted = rows.groupby(["type", "born", "age", "site"]).size().reset_index(name="n")
    joined, *others = (
        multibirth.analyse(twin_study(tmp_path, table, keyed, records=records, **keys))["random_intercept"]
        for table, keyed, records in ((rows, True, {}), (rows, False, {}), (counted, False, {"count": "n"}))
    )
    assert joined["variance"][0] > 0.05
    for other in others:
        pd.testing.assert_frame_equal(other, joined, rtol=1e-5)


def test_the_report_says_whom_a_prediction_is_for_and_lists_no_mother(tmp_path):
    study = twin_study(tmp_path, random_intercept="mother")
    text = text_of(study, figures=True, exact=True)
    assert "This is for a typical group" in text and "by mother, among 2,000 groups" in text
    assert "group_estimates" not in multibirth.analyse(study) and "Each group against" not in text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"survey": {}}, "survey and random_intercept"),
        ({"bootstrap": {}}, "bootstrap assumes"),
        ({"links": ["log"]}, "which log lacks"),
        ({"method": "firth"}, "random_intercept says"),
        ({"model": "x + site"}, "cannot be in a model too"),
        ({"random_intercept": "x"}, "has no levels"),
        ({"records": {"filters": [{"column": "site", "keep": ["s000", "s001"]}]}}, "3 or more groups"),
    ],
)
def test_what_a_random_intercept_cannot_go_with_is_refused(tmp_path, keys, cause):
    study = write_plain_study(tmp_path, sites(5, 60, 0.5, 1)[0], **{"model": "x", "random_intercept": "site"} | keys)
    assert cause in refusal(multibirth.analyse, study)
