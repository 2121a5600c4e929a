"""Errors where records come together: in few clusters, as twins, or chosen by their outcome."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import multibirth
from answers_from_r import assert_equal_to_r
from multibirth.models.links import LINKS
from multibirth.models.population import content_of
from multibirth.models.sample import Sample
from multibirth.pipeline.in_memory import count
from multibirth.pipeline.inputs import Inputs
from multibirth.selection.search import Search
from pages import table_of, text_of
from registers import analyse_plain, births, study_of_babies, ward, write_study
from shared_material import SHARED, needs_shared

LOGIT = {"links": ["logit"]}


def in_hospitals(hospitals, in_east, rows=3000, seed=1):
    """Hospitals differ, and each lies in one town, which itself has no effect."""
    random, table = np.random.default_rng(seed + 100), ward(rows, seed)
    hospital = random.integers(0, hospitals, rows)
    is_multiple = random.logistic(size=rows) < -1.8 + 0.5 * random.normal(size=hospitals)[hospital]
    town = np.where(hospital < in_east, "East", "West")
    return table.assign(hospital=hospital, town=town, type=np.where(is_multiple, "multiple", "single"))


def sample_of(study):
    inputs = Inputs.load(study)
    return Sample.of(count(inputs).deliveries, inputs.study.analysis)


@needs_shared
def test_few_clusters_have_the_errors_and_df_of_clubsandwich(tmp_path):
    names = {"twin": "y", "maternal_age": "age_months", "birth_year": "year", "pop": "pop"}
    rows = pd.read_csv(SHARED / "data/parish.csv")[list(names)].dropna().rename(columns=names)
    rows = rows[rows.groupby("pop").cumcount() < 800 + 100 * rows["pop"].rank(method="dense") - 100]
    tables = analyse_plain(tmp_path, rows.astype({"y": int}), "age_months + year", cluster="pop", **LOGIT)
    assert_equal_to_r("few_clusters", tables)


def test_a_level_in_one_cluster_gets_no_interval_and_the_report_says_why(tmp_path):
    study = write_study(tmp_path, in_hospitals(12, 1), model="age + town", cluster="hospital", **LOGIT)
    tables, text = multibirth.analyse(study), text_of(study, figures=True)
    assert tables["coefficients"]["conf_low"].isna().tolist() == [False, False, True]
    assert tables["rates"].query("variable == 'town'")["conf_low"].isna().tolist() == [False, True]
    assert tables["association_tests"].query("variable == 'town'")["p_value"].isna().all()
    assert table_of(study, "Characteristics")["East"][3].endswith("(no interval)") and "e+0" not in text
    assert "no interval or test for town" in text and "the figure rests on one cluster" in text


def test_a_few_events_of_low_weight_get_the_error_of_independent_records(tmp_path):
    rows = pd.DataFrame({"town": ["West", "East"] * 500, "w": [1, 1, 4, 4] * 250, "type": "single"})
    rows.loc[[*range(0, 400, 2), 1, 5, 9], "type"] = "multiple"
    study = write_study(
        tmp_path, rows, variables={"town": {"levels": ["West", "East"]}}, model="town", survey={"weights": "w"}, **LOGIT
    )
    town = multibirth.analyse(study)["coefficients"].iloc[1]
    chances = rows.assign(events=rows["w"] * (rows["type"] == "multiple")).groupby("town")["events"].sum() / 1250
    independent = np.sqrt(sum(4250 / 1250**2 / (chances * (1 - chances))))
    assert town["std_error"] < 0.6 * independent and town["std_error_corrected"] == pytest.approx(independent, 0.01)


def test_a_contrast_between_six_groups_has_about_four_df_and_one_within_them_has_many(tmp_path):
    variables = {"age": {}, "town": {"levels": ["West", "East"]}, "hospital": {"open_levels": True}}
    keys = {"variables": variables, "model": "age + town", "random_intercept": "hospital"}
    found = multibirth.analyse(write_study(tmp_path, in_hospitals(6, 3), **keys, **LOGIT))["coefficients"]
    age, town = found["df"].fillna(np.inf).iloc[1:]
    assert 4 <= town < 6 and age > 100


def test_a_domain_of_three_psus_has_their_df_and_not_the_designs(tmp_path):
    rows = ward(3000).assign(psu=np.resize(np.arange(60), 3000))
    rows["town"] = np.where(rows["psu"] < 3, "East", "West")
    rate = multibirth.analyse(write_study(tmp_path, rows, model=None, survey={"psu": "psu"}))["rates"].iloc[-1]
    means = (rows["type"] == "multiple").groupby(rows["psu"]).mean()[:3]
    reach = special.stdtrit(2, 0.975) * means.sem() / (means.mean() * (1 - means.mean()))
    assert (rate["level"], rate["conf_high"]) == (
        "East",
        pytest.approx(special.expit(special.logit(means.mean()) + reach)),
    )


def test_tests_of_a_level_in_few_clusters_keep_their_size(tmp_path):
    rejected = np.zeros(2)
    for seed in range(30):
        keys = {"model": "town", "variables": {"town": {"levels": ["West", "East"]}}, "selection": False, **LOGIT}
        tables = multibirth.analyse(write_study(tmp_path, in_hospitals(20, 2, 2000, seed), cluster="hospital", **keys))
        rejected += [tables[name]["p_value"].iloc[0] < 0.05 for name in ("term_tests", "association_tests")]
    assert rejected.max() <= 4


@pytest.mark.parametrize("design", [{"survey": {"weights": "weight"}}, {"sample_of_babies": True}])
def test_twins_that_cannot_be_paired_give_the_errors_of_their_deliveries(tmp_path, design):
    rows = births(3000).assign(weight=lambda table: 1 + table["age"] % 3 * ("survey" in design))
    weighted, joined = (
        multibirth.analyse(study_of_babies(tmp_path, rows, {"age": {}}, "age", keyed, **keys))
        for keyed, keys in ((False, design), (True, {"survey": {"weights": "weight"}}))
    )
    for name in ("coefficients", "rates"):
        np.testing.assert_allclose(weighted[name][["std_error", "conf_low"]], joined[name][["std_error", "conf_low"]])


def test_a_sample_of_half_the_babies_has_the_variance_that_its_fraction_gives(tmp_path):
    rows = births(6000).query("born < 3")
    errors = [
        multibirth.analyse(study_of_babies(tmp_path, rows, {"age": {}}, sample_of_babies=drawn))["rates"]["std_error"][
            0
        ]
        for drawn in (0.5, 1)
    ]
    rate = (rows["born"] == 2).sum() / 2 / (1 / rows["born"]).sum()
    assert (errors[0] / errors[1]) ** 2 == pytest.approx(0.75 * (1 - rate) + rate, rel=1e-3)
    with pytest.raises(multibirth.Refusal, match="the fraction of all babies"):
        multibirth.analyse(study_of_babies(tmp_path, rows, {"age": {}}, sample_of_babies=50))


def test_the_bootstrap_draws_twins_together(tmp_path):
    sample, random = sample_of(study_of_babies(tmp_path, births(3000), {"age": {}}, "age")), np.random.default_rng(1)
    strata = sample.units.strata_in_order(content_of(sample.cells))
    events = [sample.resampled(sample.units.resample(random, strata, False)).events.sum() for _ in range(1500)]
    rate = sample.events.sum() / 3000
    assert np.var(events) == pytest.approx(3000 * rate * (1 - rate), rel=0.12)


def test_a_case_control_studys_calibration_is_on_the_populations_scale(tmp_path):
    study = write_study(tmp_path, ward(3000), case_control={"prevalence": 0.02}, **LOGIT)
    groups = multibirth.analyse(study)["calibration"]
    everyone = groups["events"] * 0.02 / groups["events"].sum() + groups["nonevents"] * 0.98 / groups["nonevents"].sum()
    assert (groups["rate"] @ everyone, groups["predicted"] @ everyone) == pytest.approx((0.02, 0.02), rel=0.01)


@pytest.mark.parametrize("link", ["logit", "identity"])
def test_clustered_models_are_ranked_by_qic_whether_listed_or_searched(tmp_path, link):
    study = write_study(tmp_path, in_hospitals(60, 30, 6000), cluster="hospital", links=[link])
    search = Search(sample := sample_of(study), LINKS[link])
    listed = {tuple(each.terms): each for each in search.ranking(sample.basis.terms)}
    gains = [listed[((name,),)].effective_parameters - listed[()].effective_parameters for name in ("age", "town")]
    assert gains[0] < 2 and gains[1] > 2.5
    assert [each.terms for each in Search(sample, LINKS[link]).best(sample.basis.terms, 5)] == list(map(list, listed))[
        :5
    ]
    assert "QIC (Pan 2001)" in text_of(study) and "the lowest QIC belongs" in text_of(study)


def test_minimum_chi_square_gives_no_interval_where_its_groups_bias_it(tmp_path):
    study = write_study(tmp_path, ward(1500), model="age + town", method="minimum_chi_square", **LOGIT)
    assert multibirth.analyse(study)["coefficients"]["conf_low"].isna().all()
    assert "Minimum chi-square is too biased for intervals" in text_of(study)
