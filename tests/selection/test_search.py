import numpy as np
import pandas as pd
import pytest

import multibirth
from multibirth.selection import bootstrap, search
from registers import analyse_plain, ward, write_study


def test_the_papers_model_has_sixteen_main_effect_subsets_and_twenty_in_all(tmp_path):
    tables = multibirth.analyse(write_study(tmp_path, ward(), links=["logit"]))
    assert (len(tables["selection_main"]), tables["selection"]["model"].nunique()) == (16, 20)
    assert all(model.startswith("age + religion") for model in tables["selection"]["model"] if ":" in model)
    assert tables["selection"]["weight"].sum() == pytest.approx(1)


def test_every_candidate_is_fitted_to_the_same_complete_records(tmp_path):
    rows = ward()
    gappy = multibirth.analyse(write_study(tmp_path, rows.assign(parity=rows["parity"].mask(rows.index < 100))))
    complete = multibirth.analyse(write_study(tmp_path, rows[100:], "complete"))
    pd.testing.assert_frame_equal(gappy["selection"], complete["selection"])


@pytest.mark.parametrize("seed", range(6))
def test_branch_and_bound_finds_the_exact_best_twenty(seed, tmp_path, monkeypatch):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(300, 6)).round(1) + random.normal(size=(300, 1)), columns=list("abcdef"))
    table["y"] = (random.logistic(size=300) < table @ (0.25 * random.normal(size=6))).astype(int)
    table["g"] = random.choice(list("xyz"), 300)
    keys = {"model": "a * g + b * c + d + e + f", "links": [["logit", "probit", "identity"][seed % 3]]}
    everything = analyse_plain(tmp_path, table, **keys)["selection"]
    monkeypatch.setattr(search, "LIST_ALL_UP_TO", 10)
    best = analyse_plain(tmp_path, table, **keys)["selection"]
    assert len(everything) == 200
    pd.testing.assert_frame_equal(best[["model", "aic"]], everything[["model", "aic"]].head(20))
    assert best["weight"].sum() == pytest.approx(1) and not best["all_listed"].any()


def test_the_bootstrap_follows_its_seed(tmp_path):
    first, again, other = (
        multibirth.analyse(write_study(tmp_path, ward(), bootstrap={"replicates": 20}, seed=seed))["bootstrap_auc"]
        for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other)


def test_a_clustered_bootstrap_draws_clusters_and_not_records(tmp_path):
    # Each record stands four times, so drawing records would make the interval half as wide as it should be.
    rows = pd.concat([ward(300).assign(mother=range(300))] * 4)
    widths = []
    for keys in ({"cluster": "mother"}, {}):
        study = write_study(tmp_path, rows, bootstrap={"replicates": 150}, links=["logit"], selection=False, **keys)
        found = multibirth.analyse(study)["bootstrap_auc"]
        widths.append(found["conf_high"][0] - found["conf_low"][0])
    assert widths[0] / widths[1] == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("design", [{"matched": "unit"}, {"survey": {"psu": "unit", "strata": "town"}}])
def test_each_design_can_be_resampled(design, tmp_path):
    rows = ward().assign(unit=np.arange(600) // 6)
    study = write_study(tmp_path, rows, bootstrap={"replicates": 20}, links=["logit"], **design)
    wins = multibirth.analyse(study)["bootstrap_selection"]
    assert wins["wins"].sum() == 20 and "town" in wins["model"][0]


def test_the_corrected_auc_of_pure_noise_comes_down_towards_a_half(tmp_path):
    found = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(120, 6)), columns=list("abcdef")).assign(y=np.arange(120) % 2)
        keys = {"bootstrap": {"replicates": 40}, "links": ["logit"], "selection": False}
        found.append(analyse_plain(tmp_path, table, "a + b + c + d + e + f", **keys)["bootstrap_auc"])
    mean = pd.concat(found).mean(numeric_only=True)
    assert mean["auc"] > 0.6 and mean["corrected_auc"] == pytest.approx(0.53, abs=0.04)
    assert mean["conf_low"] < mean["auc"] - 0.1 and mean["conf_high"] < mean["auc"] + 0.1


def test_a_surveys_resamples_have_the_variance_of_its_design(tmp_path, monkeypatch):
    # With two PSUs a stratum, drawing both and not rescaling would halve the variance.
    rows = ward().assign(psu=np.arange(600) // 10, stratum=np.arange(600) // 20)
    totals = []

    def noted(resample, *_):
        totals.append(resample.events.sum())
        return bootstrap.Replicate(None, None)

    monkeypatch.setattr(bootstrap, "replicate", noted)
    keys = {"survey": {"psu": "psu", "strata": "stratum"}, "bootstrap": {"replicates": 1500}, "links": ["logit"]}
    multibirth.analyse(write_study(tmp_path, rows, selection=False, **keys))
    first, second = (rows["type"] == "multiple").groupby(rows["psu"]).sum().to_numpy().reshape(-1, 2).T
    assert np.mean(totals) == pytest.approx((first + second).sum(), rel=0.01)
    assert np.var(totals) == pytest.approx(((first - second) ** 2).sum(), rel=0.12)
