import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import multibirth
from answers_from_r import assert_equal_to_r
from drafting.drafts import draft
from pages import figure_of, results_of, table_of, text_of
from records.made_registers import refusal
from registers import families, twin_study
from shared_material import ROOT, SHARED, needs_shared

ROWS = families().assign(multiple=lambda rows: (rows["born"] > 1) * 1, light=lambda rows: (rows["grams"] < 2500) * 1)
DELIVERY = ROWS.groupby(["mother", "date"]).ngroup()


def light(tables, table="baby_outcomes", plurality="multiple"):
    return tables[table].set_index(["outcome", "plurality"]).loc["light", plurality]


def only(**outcome):
    return {"outcomes": {"light": outcome}}


@needs_shared
@pytest.mark.parametrize("name", ["dhs_twinning", "us_outcomes", "parish_fertility", "parish_mothers"])
def test_each_shared_twin_study_gives_every_table_of_rs(name):
    tables = multibirth.analyse(SHARED / "data" / f"{name}.yaml")
    for path in (SHARED / "reference" / name).glob("*.csv"):
        right = pd.read_csv(path)
        keys, found = list(right.select_dtypes("str")), tables[path.stem].replace({"level": {"": np.nan}})
        found = right[keys].merge(found, on=keys) if keys else found
        figures = right.drop(columns=keys)
        tolerance = 1e-3 if "random_intercept" in tables and path.stem in ("coefficients", "random_intercept") else 1e-6
        np.testing.assert_allclose(found[list(figures)].where(figures.notna()), figures, rtol=tolerance, atol=1e-9)


@needs_shared
def test_under_the_dhs_design_the_babies_and_the_trend_are_those_of_rs_survey_package(uncorrected):
    assert_equal_to_r("babies", multibirth.analyse(SHARED / "data/ZZBR62FL.DTA"))


@pytest.mark.parametrize(
    ("family", "names"),
    [
        (sm.families.Poisson(), ["adjusted_risk_ratio", "adjusted_low", "adjusted_high"]),
        (sm.families.Binomial(), ["adjusted_odds_ratio", "adjusted_odds_ratio_low", "adjusted_odds_ratio_high"]),
    ],
)
def test_ratios_are_those_of_a_fit_to_the_babies_with_errors_by_delivery(tmp_path, family, names):
    peer = smf.glm("light ~ multiple + age", ROWS, family=family).fit(
        cov_type="cluster", cov_kwds={"groups": DELIVERY, "use_correction": False}
    )
    reach = 1.959964 * peer.bse["multiple"] * np.sqrt(6000 / 5999)
    right = np.exp(peer.params["multiple"] + np.array([0, -reach, reach]))
    np.testing.assert_allclose(light(multibirth.analyse(twin_study(tmp_path)))[names].astype(float), right, rtol=1e-6)


def test_babies_whose_mother_has_no_age_count_only_in_the_crude_ratios_and_the_page_says_so(tmp_path):
    is_known = DELIVERY % 3 > 0
    study = twin_study(tmp_path, ROWS.assign(age=ROWS["age"].where(is_known)))
    found, risk = light(multibirth.analyse(study)), ROWS.groupby("multiple")["light"].mean()
    peer = smf.glm("light ~ multiple + age", ROWS[is_known], family=sm.families.Poisson()).fit()
    assert found["risk_ratio"] == pytest.approx(risk[1] / risk[0])
    assert found["adjusted_risk_ratio"] == pytest.approx(np.exp(peer.params["multiple"]))
    assert "Adjusted for age. Incomplete records count only in the crude ratios." in text_of(study)


def test_risks_and_the_share_of_cases_are_the_plain_proportions(tmp_path):
    tables = multibirth.analyse(twin_study(tmp_path))
    for name, among in {"singleton": "born == 1", "twin": "born == 2", "higher": "born > 2"}.items():
        row, own = light(tables, "baby_risks", name), ROWS.query(among)["light"]
        assert (row["babies"], row["events"], row["risk"]) == (len(own), own.sum(), pytest.approx(own.mean()))
        assert row["risk_low"] < row["risk"] < row["risk_high"]
    assert light(tables)["share_of_cases"] == pytest.approx(ROWS.query("light == 1")["multiple"].mean())


def test_unpaired_twins_get_the_interval_of_twins_who_always_fare_alike_be_they_rows_or_counts(tmp_path):
    alike = ROWS.assign(grams=ROWS.groupby(DELIVERY)["grams"].transform("first") // 500 * 500)
    keys = {"babies": only(column="grams", below=2500), "variables": {"age": {}}, "twinning": None}
    counted = alike.groupby(["type", "born", "age", "grams"]).size().reset_index(name="n")
    paired, unpaired, grouped = (
        light(multibirth.analyse(study))[["risk_ratio", "risk_ratio_low", "risk_low"]].astype(float)
        for study in (
            twin_study(tmp_path / "a", alike, **keys),
            twin_study(tmp_path / "b", alike, False, **keys),
            twin_study(tmp_path / "c", counted, False, records={"count": "n"}, **keys),
        )
    )
    np.testing.assert_allclose(unpaired, paired, rtol=1e-4)
    np.testing.assert_allclose(grouped, unpaired, rtol=1e-9)
    assert "as wide as if the babies of a delivery always fared alike" in text_of(tmp_path / "b/ward.yaml")


def test_a_baby_that_a_filter_removes_has_no_outcome_and_leaves_its_twin_unpaired(tmp_path):
    tables = multibirth.analyse(twin_study(tmp_path, records={"filters": [{"column": "fate", "drop": ["died"]}]}))
    living = ROWS.query("fate == 'lived' and born == 2")
    assert light(tables, "baby_risks", "twin")["babies"] == len(living)
    assert (
        tables["zygosity"][["same_sex", "opposite_sex"]].sum(axis=None) == living.duplicated(["mother", "date"]).sum()
    )


def test_weinberg_scales_up_for_twins_of_unknown_sex(tmp_path):
    rows = ROWS.assign(sex=ROWS["sex"].mask(DELIVERY % 3 == 0))
    pairs = rows.query("born == 2").dropna().groupby(["mother", "date"])["sex"].nunique()
    twin_rate = (ROWS["born"] == 2).sum() / 2 / 6000
    (row,) = multibirth.analyse(twin_study(tmp_path, rows))["zygosity"].itertuples()
    assert row.dizygotic_rate == pytest.approx(2 * (pairs == 2).mean() * twin_rate)
    assert row.dizygotic_rate + row.monozygotic_rate == pytest.approx(twin_rate)


def test_the_identical_rate_has_the_multinomial_interval_of_like_less_unlike_pairs(tmp_path):
    (row,) = multibirth.analyse(twin_study(tmp_path))["zygosity"].itertuples()
    like, unlike = row.same_sex / 6000, row.opposite_sex / 6000
    margin = 1.96 * np.sqrt((like + unlike - (like - unlike) ** 2) / 6000)
    assert row.monozygotic_rate == pytest.approx(like - unlike)
    assert row.monozygotic_high - row.monozygotic_rate == pytest.approx(margin, rel=1e-3)


def test_the_report_tells_what_the_tables_hold_and_why_a_part_is_absent(tmp_path):
    text, risks = text_of(twin_study(tmp_path), figures=True, exact=True), ROWS.groupby("multiple")["light"].mean()
    assert f"Light: {risks[1]:.1%} of the babies of multiple births, against {risks[0]:.1%} of singletons" in text
    assert (
        "Risk ratio (95% CI)" in figure_of(tmp_path / "ward.yaml", "baby_outcomes")
        and "were of fraternal twins" in text
    )
    text = text_of(twin_study(tmp_path, ROWS.assign(grams=ROWS["grams"].mask(ROWS["born"] > 1)), keyed=False))
    assert "Sex pairs are not counted" in text and "Too few records give light" in text


@pytest.mark.parametrize(
    ("grams", "cause"),
    [(9999, "babies.outcomes.light.missing: [9999]"), (0, "seems to be a code"), (3.2, "in another unit")],
)
def test_a_code_or_another_unit_is_not_taken_for_a_weight(tmp_path, grams, cause):
    rows = ROWS.assign(grams=ROWS["grams"].astype(object).mask(ROWS.index < 9, grams))
    assert cause in refusal(multibirth.analyse, twin_study(tmp_path, rows))
    study = twin_study(tmp_path, rows, babies=only(column="grams", below=2500, missing=[grams]))
    assert multibirth.analyse(study)["baby_outcomes"]["babies"].sum() == len(ROWS) - 9


def test_ounces_under_a_threshold_in_grams_and_rows_that_are_deliveries_are_refused(tmp_path):
    assert "Every baby has light" in refusal(
        multibirth.analyse, twin_study(tmp_path, ROWS.assign(grams=ROWS["grams"] // 28 + 10))
    )
    study = twin_study(tmp_path, ROWS.query("order == 1"), records={"row": "delivery", "delivery": []})
    assert "babies needs a row or a count for each baby" in refusal(multibirth.analyse, study)


def test_the_shared_copy_hides_a_rare_outcome_and_the_split_that_would_give_the_triplets(tmp_path):
    rows = ROWS.assign(
        fate=np.where((ROWS["born"] > 1) & (ROWS.groupby("multiple").cumcount() > 2), "lived", ROWS["fate"])
    )
    rows.loc[rows.query("born == 2").index[0], "fate"] = "died"
    rows = rows[(rows["born"] < 3) | DELIVERY.isin(DELIVERY[rows["born"] == 3].unique()[:2])]
    results = results_of(twin_study(tmp_path, rows))
    assert results.table("baby_outcomes", outcome="death").select_dtypes("number").isna().all(axis=None)
    for name in ("plurality_rates", "baby_risks"):
        assert set(results.table(name)["plurality"]) == {"singleton", "multiple"}
    assert not len(results.table("hellin")) and results.table("plurality_rates")["babies"].isna().all()
    counts = [
        *results.table("baby_risks", outcome="light")["babies"],
        *results.table("zygosity")[["same_sex", "opposite_sex"]].iloc[0],
    ]
    assert all(count % 10 == 0 for count in counts)
    assert table_of(tmp_path / "ward.yaml", "Deliveries and babies", exact=True)["Triplet or higher"][0] == "2"


def drafted(folder, **columns):
    table = pd.DataFrame(
        {"Hosp No": ROWS["mother"], "Date": ROWS["date"], "Babies": ROWS["born"], "Age": ROWS["age"]} | columns
    )
    table.to_csv(folder / "a.csv", index=False)
    (folder / "studies").mkdir()
    (folder / "studies/a.yaml").write_text(draft(folder, folder / "a.csv"))
    return folder / "studies/a.yaml"


def test_weights_and_weeks_as_midwives_write_them_lose_no_baby_and_nor_does_a_rare_death(tmp_path):
    random = np.random.default_rng(1)
    kilograms = (ROWS["grams"] / 1000).astype(str) + random.choice(["kg", " Kg", ""], len(ROWS))
    kilograms[ROWS.index[ROWS["light"] == 1][0]] = "２.１"
    weeks = random.choice([34, 36, 38, 39, 40], len(ROWS), p=[0.05, 0.05, 0.3, 0.3, 0.3])
    written = pd.Series(weeks).astype(str) + random.choice(["", " wks", "+6", "/40", "w3d", " weeks"], len(ROWS))
    fate = ["MSB", "FSB", "Stillbirth", *["Alive"] * (len(ROWS) - 3)]
    tables = multibirth.analyse(drafted(tmp_path, **{"Birth weight": kilograms, "Gestation": written, "Baby": fate}))
    found = tables["baby_outcomes"].groupby("outcome")[["babies", "events"]].sum()
    assert set(found["babies"]) == {len(ROWS)}
    assert found["events"].to_dict() == {
        "low_birth_weight": ROWS["light"].sum(),
        "preterm": (weeks < 37).sum(),
        "death": 3,
    }


def test_the_drafts_line_for_mothers_gives_the_risk_after_earlier_twins(tmp_path):
    study = drafted(tmp_path, Sex=ROWS["sex"])
    study.write_text(study.read_text().replace("# mother:", "mother:"))
    later = multibirth.analyse(study)["recurrence"]
    assert later[["events", "nonevents"]].sum(axis=None) == 6000 - ROWS["mother"].nunique()


def test_grams_among_kilograms_stop_the_run_and_are_not_dropped(tmp_path):
    mixed = (ROWS["grams"] / 1000).mask(ROWS["grams"] < 2000, ROWS["grams"])
    assert "is outside the possible range" in refusal(multibirth.analyse, drafted(tmp_path, **{"Birth weight": mixed}))


def test_an_outcome_that_is_often_unknown_is_drafted_and_warned_of(tmp_path):
    grams = ROWS["grams"].astype(object).mask(ROWS.index % 10 == 0, 9999).mask(ROWS.index % 10 == 1, "unknown")
    assert "Low birth weight is unknown for 20% of the babies" in text_of(drafted(tmp_path, **{"Birth weight": grams}))


def test_init_drafts_the_usual_outcomes_in_the_files_own_units_and_words(tmp_path):
    random = np.random.default_rng(1)
    columns = {
        "Hosp No": ROWS["mother"],
        "Date": ROWS["date"],
        "Babies": ROWS["born"],
        "Age": ROWS["age"],
        "Sex": ROWS["sex"],
    }
    columns |= {
        "Wt (kg)": ROWS["grams"] / 1000,
        "GA": random.choice([35, 38, 39, 40, 99], len(ROWS), p=[0.1, 0.3, 0.3, 0.29, 0.01]),
    }
    columns |= {
        "Previous CS": random.choice(["Yes", "No"], len(ROWS)),
        "Mode": random.choice(["SVD", "EMCS", "Breech"], len(ROWS)),
    }
    table = pd.DataFrame(columns | {"Baby": ROWS["fate"].map({"died": "FSB", "lived": "Alive"})})
    table.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/a.yaml").write_text(draft(tmp_path, tmp_path / "a.csv"))
    tables = multibirth.analyse(tmp_path / "studies/a.yaml")
    assert tables["baby_outcomes"].groupby("outcome")["events"].sum().to_dict() == {
        "low_birth_weight": ROWS["light"].sum(),
        "preterm": (table["GA"] == 35).sum(),
        "caesarean": (table["Mode"] == "EMCS").sum(),
        "death": (table["Baby"] == "FSB").sum(),
    }
    assert (
        "zygosity" in tables
        and tables["baby_outcomes"].query("outcome == 'preterm'")["babies"].sum() == (table["GA"] < 99).sum()
    )


def test_the_bundled_north_carolina_study_has_its_babies_outcomes():
    rows = pd.read_csv(ROOT / "data/north_carolina.csv")
    risks = (rows["BirthWeightGm"] < 2500).groupby(rows["Plural"] > 1).mean()
    found = multibirth.analyse(ROOT / "config/studies/north_carolina.yaml")["baby_outcomes"]
    assert found["risk_ratio"][1] == pytest.approx(risks[True] / risks[False])
