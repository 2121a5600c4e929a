import numpy as np
import pandas as pd
import pytest

import multibirth
from multibirth.results.hiding import suppressed
from pages import results_of, table_of
from registers import ward, write_plain_study, write_study

CELLS = {"a": (40, 300), "b": (3, 97), "c": (21, 150), "d": (33, 260)}


def sites(cells=CELLS):
    rows = [(y, name) for name, (events, others) in cells.items() for y in [1] * events + [0] * others]
    return pd.DataFrame(rows, columns=["y", "site"]).assign(x=lambda table: np.arange(len(table)) % 23)


def test_a_small_count_is_hidden_with_its_rate_its_crude_ratio_and_a_second_row(tmp_path):
    study = write_plain_study(tmp_path, sites(), "site + x")
    counts, ratios = table_of(study, "Characteristics"), table_of(study, "Crude")
    assert counts["b"] == counts["c"] == ["hidden"] * 3 and counts["d"][1].startswith("33 ")
    assert ratios["site: b vs a"][0] == ratios["site: c vs a"][0] == "hidden" != ratios["site: d vs a"][0]
    assert multibirth.analyse(study)["rates"].set_index("level")["events"]["b"] == 3


def test_a_one_predictor_model_does_not_give_the_count_back(tmp_path):
    results = results_of(write_plain_study(tmp_path, sites(), "site"))
    shown = results.table("coefficients", link="logit").dropna(subset="estimate")
    assert shown["term"].map(str).tolist() == ["intercept", "site=d"]
    assert not len(results.table("predictions")) and not len(results.table("private/columns"))


def test_a_number_with_two_values_hides_its_mean_and_crude_ratio(tmp_path):
    rows = sites().assign(site=lambda table: (table["site"] == "b").astype(int))
    results = results_of(write_plain_study(tmp_path, rows, "site + x"))
    assert results.table("characteristics", variable="site")["mean"].isna().all()
    assert results.table("odds_ratios", variable="site")["crude_odds_ratio"].isna().all()


def test_three_events_in_all_are_not_given_away(tmp_path):
    results = results_of(write_plain_study(tmp_path, sites({"a": (2, 60), "b": (1, 70)}), "x"))
    assert results.table("rates")["events"].isna().all() and results.table("models")["events"].isna().all()
    assert results.table("coefficients")["estimate"].isna().all() and not len(results.table("roc"))


def test_a_few_exclusions_cannot_be_found_by_subtraction(tmp_path):
    rows = ward(604)
    study = write_study(tmp_path, rows.assign(age=rows["age"].mask(rows.index < 3)))
    assert list(table_of(study, "Every row").values()) == [["", "about 600"], ["number hidden", "601"], ["", "601"]]
    assert table_of(study, "Missing")["age"] == ["hidden", "hidden"]


def test_a_small_count_of_two_variables_is_hidden_though_neither_has_one_alone(tmp_path):
    cells = {"aa": (3, 97), "ab": (20, 90), "ac": (25, 99), "ba": (18, 80), "bb": (22, 85), "bc": (30, 150)}
    rows = sites(cells).assign(u=lambda table: table["site"].str[0], v=lambda table: table["site"].str[1])
    results = results_of(write_plain_study(tmp_path, rows.drop(columns="site"), "u + v + x", survey={}))
    pairs = results.table("two_way_rates")
    assert not results.table("rates")["hidden"].any()
    assert set((pairs["level"] + pairs["group"])[pairs["rate"].isna()]) == {"aa", "ab", "ba", "bb"}
    assert pairs["events"].dropna().tolist() == [25, 30]


def test_a_further_model_gives_no_count_back(tmp_path):
    rows = sites().assign(z=lambda table: (table["x"] % 3).mask(table.index.isin([100, 101])))
    study = write_plain_study(tmp_path, rows, "site + x", models={"crude": "site", "gappy": "x + z"})
    shown = table_of(study, "Odds ratios (95% CI) in each")
    assert shown["site: b"][0] != "hidden" == shown["site: b"][1] == shown["AIC"][1] == shown["Records"][2]


def test_hiding_can_be_switched_off(tmp_path):
    assert table_of(write_plain_study(tmp_path, sites(), "site", hide_below=1), "Characteristics")["b"][1].startswith(
        "3 "
    )


def test_no_mark_of_a_covariate_plot_is_one_patient(tmp_path):
    rows = ward()
    rows.loc[0, "age"] = 93
    results = results_of(write_study(tmp_path, rows))
    assert results.table("private/boxes")["high"].max() < 44 and not results.table("private/boxes")["outliers"].any()
    assert "93" not in str(results.table("private/pair_bins")["up_names"].tolist())
    assert results.table("private/variables")["range"][0][1] < 44


@pytest.mark.parametrize("seed", range(50))
def test_the_total_less_the_rows_shown_is_never_one_row_nor_a_small_count(seed):
    counts = np.random.default_rng(seed).integers(0, 25, (6, 2))
    hidden = suppressed(counts, [np.arange(6)], 5)
    assert not np.isin(counts[~hidden], [1, 2, 3, 4]).any()
    assert hidden.sum() != 1 and not np.isin(counts[hidden].sum(axis=0), [1, 2, 3, 4]).any()
