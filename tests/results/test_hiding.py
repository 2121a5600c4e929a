import re

import numpy as np
import pandas as pd
import pytest
import yaml

import multibirth
from multibirth.comparison.site_export import site_export
from multibirth.results.hiding.suppression import suppressed
from pages import results_of, table_of, text_of
from registers import ward, write_plain_study, write_study

CELLS = {"a": (40, 300), "b": (3, 97), "c": (21, 150), "d": (33, 260)}


def sites(cells=CELLS):
    rows = [(y, name) for name, (events, others) in cells.items() for y in [1] * events + [0] * others]
    return pd.DataFrame(rows, columns=["y", "site"]).assign(x=lambda table: np.arange(len(table)) % 23)


def test_a_small_count_is_hidden_with_its_rate_its_crude_ratio_and_a_second_row(tmp_path):
    study = write_plain_study(tmp_path, sites(), "site + x")
    counts, ratios = table_of(study, "Characteristics"), table_of(study, "Crude")
    assert counts["b"][1:] == counts["c"][1:] == ["hidden"] * 3 and counts["d"][2].startswith("33 ")
    assert counts["b"][0].startswith("100 ")
    assert ratios["b"][0] == ratios["c"][0] == "hidden" != ratios["d"][0]
    assert multibirth.analyse(study)["rates"].set_index("level")["events"]["b"] == 3


def test_a_one_predictor_model_does_not_give_the_count_back(tmp_path):
    results = results_of(write_plain_study(tmp_path, sites(), "site"))
    shown = results.table("coefficients", link="logit").dropna(subset="estimate")
    assert shown["term"].map(str).tolist() == ["intercept", "site=d"]
    assert not len(results.table("predictions")) and not len(results.table("private/columns"))


def test_a_number_with_two_values_hides_its_mean_and_crude_ratio(tmp_path):
    rows = sites().assign(site=lambda table: (table["site"] == "b").astype(int))
    results = results_of(write_plain_study(tmp_path, rows, "site + x"))
    assert set(results.table("characteristics")["variable"]) == {"x"}
    assert results.table("odds_ratios", variable="site")["crude_odds_ratio"].isna().all()


def test_three_events_in_all_are_not_given_away(tmp_path):
    results = results_of(write_plain_study(tmp_path, sites({"a": (2, 60), "b": (1, 70)}), "x"))
    assert results.table("rates")["events"].isna().all() and results.table("models")["events"].isna().all()
    assert results.table("coefficients")["estimate"].isna().all() and not len(results.table("roc"))


def test_a_few_exclusions_cannot_be_found_by_subtraction(tmp_path):
    rows = ward(604)
    study = write_study(tmp_path, rows.assign(age=rows["age"].mask(rows.index < 3)))
    assert list(table_of(study, "Every row").values()) == [
        ["", "604"],
        ["fewer than 10 removed", "about 600"],
        ["", "about 600"],
    ]
    results = results_of(study)
    assert not re.search(r"\b601\b", text_of(study))  # a checksum may hold these digits
    assert site_export(results).n == 600 and results.model.events % 10 == 0
    assert np.isnan([results.model.df_residual, results.model.bic, results.model.null_deviance]).all()
    assert table_of(study, "Missing")["age"] == ["hidden", "hidden"]


def test_a_small_count_of_two_variables_is_hidden_though_neither_has_one_alone(tmp_path):
    cells = {"aa": (3, 97), "ab": (20, 90), "ac": (25, 99), "ba": (18, 80), "bb": (22, 85), "bc": (30, 150)}
    cells |= {"ca": (40, 200), "cb": (41, 200), "cc": (42, 200)}
    rows = sites(cells).assign(u=lambda table: table["site"].str[0], v=lambda table: table["site"].str[1])
    results = results_of(write_plain_study(tmp_path, rows.drop(columns="site"), "u + v + x", survey={}))
    pairs = results.table("two_way_rates")
    assert not results.table("rates")["hidden"].any()
    assert set(pairs["level"]) == {"c"} and pairs["events"].tolist() == [40, 41, 42]


def test_a_further_model_gives_no_count_back(tmp_path):
    rows = sites().assign(z=lambda table: (table["x"] % 3).mask(table.index.isin([100, 101])))
    study = write_plain_study(tmp_path, rows, "site + x", models={"crude": "site", "gappy": "x + z"})
    shown = table_of(study, "Odds ratios (95% CI) in each")
    assert shown["site: b"][0] != "hidden" == shown["site: b"][1] == shown["AIC"][1]
    assert (shown["Records"][0], shown["Records"][2]) == ("904", "about 900")


@pytest.mark.parametrize("keys", [{"hide_below": 1}, {"synthetic": True}])
def test_nothing_is_hidden_where_the_study_says_so_or_the_records_are_synthetic(tmp_path, keys):
    study = write_plain_study(tmp_path, sites(), "site", **keys)
    assert table_of(study, "Characteristics")["b"][2].startswith("3 ")
    assert ("Nothing is hidden" in text_of(study)) == ("hide_below" in keys)


def test_a_level_with_no_event_is_hidden_like_one_with_few(tmp_path):
    counts = table_of(write_plain_study(tmp_path, sites(CELLS | {"b": (0, 97)}), "site + x"), "Characteristics")
    assert counts["b"][2] == counts["c"][2] == "hidden"


def test_a_slope_among_few_events_is_hidden_and_the_others_are_not(tmp_path):
    study = write_plain_study(tmp_path, sites(), "x * site")
    ratios = table_of(study, "Crude")
    assert ratios["per unit (site: b)"][1] == "hidden" != ratios["per unit (site: c)"][1]
    assert table_of(study, "Average marginal")["x, per unit"] == ["hidden"] * 2
    assert "b" not in set(results_of(study).table("predictions")["group"])


def test_a_rare_reference_is_not_named_and_nothing_is_compared_with_it(tmp_path):
    study = write_plain_study(tmp_path, sites({"Abeke": (1, 2)} | CELLS), "site + x")
    coefficients = results_of(study).table("coefficients", link="logit").dropna(subset="estimate")
    assert "Abeke" not in text_of(study, figures=True) and coefficients["term"].map(str).tolist() == ["x"]


def test_a_stray_word_that_sorts_first_does_not_become_the_reference(tmp_path):
    variables = {"site": {"open_levels": True}, "x": {}}
    study = write_plain_study(tmp_path, sites({"007": (1, 0)} | CELLS), "site + x", variables=variables)
    assert results_of(study, exact=True).references == {"site": "a"}


def test_the_ranking_keeps_its_true_winner_and_differences_beside_a_rare_level(tmp_path):
    study = write_plain_study(tmp_path, sites(CELLS | {"a": (150, 200), "e": (1, 0)}), "site + x")
    shared, exact = (table_of(study, "AIC of each", exact=exact) for exact in (False, True))
    assert list(shared) == [name.removesuffix(" †") for name in exact if "site" in name]
    assert all(row[:2] == ["hidden", exact[f"{name} †"][1]] for name, row in shared.items())


def test_a_filter_does_not_name_the_few_that_it_removes(tmp_path):
    filters = [{"column": "site", "drop": ["Abeke"]}, {"column": "site", "drop": ["d"]}]
    study = write_plain_study(tmp_path, sites({"Abeke": (1, 0)} | CELLS), "x", records={"filters": filters})
    assert "Abeke" not in text_of(study) and "where site is d" in text_of(study)
    assert "where site is Abeke" in text_of(study, exact=True)


def test_the_babies_joined_do_not_give_away_one_set_of_triplets(tmp_path):
    rows = ward().assign(mother=range(600))
    twins = rows[rows["type"] == "multiple"]
    babies = pd.concat([rows, twins, twins[:1]])
    steps = table_of(write_study(tmp_path, babies, records={"row": "baby", "delivery": ["mother"]}), "Every row")
    assert steps["After counting the babies of one delivery once"][0].startswith("about ")
    assert steps["Rows read"][1].startswith("about ")


def test_an_audit_shares_no_comparison_with_a_hidden_count(tmp_path):
    claims = {"format": 1, "percentages": {"b": {"count": 9, "total": 100, "percent": "9.0"}}}
    claims["models"] = [{"link": "logit", "terms": {"x": {"estimate": "0.5"}}}]
    (tmp_path / "paper.yaml").write_text(yaml.safe_dump(claims))
    study = write_plain_study(tmp_path, sites(), "site + x", claims="paper.yaml")
    assert "3 of 100" in text_of(study, exact=True) and "3 of 100" not in text_of(study)
    assert "Comparisons with the records are left out" in text_of(study) and "Recomputed estimate" in text_of(study)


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
    hidden = suppressed(counts, 5, np.zeros(6, dtype=bool))
    assert counts[~hidden].min(initial=5) >= 5
    assert hidden.sum() != 1 and (not hidden.any() or counts[hidden].sum(axis=0).min() >= 10)


def test_no_quartile_of_a_dozen_events_is_shared_though_their_counts_are(tmp_path):
    rows = pd.DataFrame({"x": np.tile([1, 2], 100), "y": (np.arange(200) < 12).astype(int)})
    results = results_of(write_plain_study(tmp_path, rows, "x"))
    assert results.table("rates")["events"].tolist() == [12, 6, 6]
    assert not results.rows("characteristics") and not results.rows("private/boxes")


def test_no_label_holds_the_median_of_a_dozen_records(tmp_path):
    rows = pd.DataFrame({"x": 1000.5 + np.arange(12) % 5, "site": list("ab") * 6, "y": [0, 0, 1, 1] * 3})
    study = write_plain_study(tmp_path, rows, "x * site")
    assert "x: 1002" in text_of(study, exact=True) and "x: 1002" not in text_of(study, figures=True)


def test_half_a_delivery_in_a_total_does_not_show_a_hidden_twin(tmp_path):
    rows = sites(CELLS | {"b": (1, 97)}).assign(born=lambda table: table["y"] + 1)
    variables = {"site": {"levels": list("abcd")}, "x": {}}
    study = write_plain_study(tmp_path, rows, "x", variables=variables, records={"row": "baby", "plurality": "born"})
    assert results_of(study, exact=True).rows("rates", level="b")[0].total == 97.5
    assert table_of(study, "Characteristics")["b"][0].startswith("98 ")
