import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, chi2

import multibirth
from multibirth.rates.sites import funnel_limits
from pages import figure_of, table_of, text_of
from records.made_registers import refusal
from registers import families, twin_study, ward, write_study

ROWS = families()
FIRST = ROWS.query("order == 1")


def counted_study(folder, rate, older_later=True, sites=("A",), **keys):
    """Exact expected counts. `rate` is a function of the year from 0, whether the mother is older, and the site."""
    rows = []
    for year, is_older, site in ((year, is_older, site) for year in range(6) for is_older in (0, 1) for site in sites):
        total = 100_000 + (20_000 * year * (2 * is_older - 1) if older_later else 0) * 3 // 4
        multiple = round(total * rate(year, is_older, site))
        rows += [
            (kind, 2010 + year, 22 + 15 * is_older, site, n)
            for kind, n in (("multiple", multiple), ("single", total - multiple))
        ]
    variables = {"age": {}, "year": {}, "site": {"open_levels": True}}
    table = pd.DataFrame(rows, columns=["type", "year", "age", "site", "n"])
    return write_study(
        folder, table, **{"variables": variables, "model": None, "records": {"row": "delivery", "count": "n"}} | keys
    )


def test_a_rise_that_is_all_due_to_older_mothers_is_told_as_such(tmp_path):
    study = counted_study(tmp_path, lambda year, is_older, site: 0.01 + 0.02 * is_older)
    tables, text = multibirth.analyse(study), text_of(study, figures=True)
    change = tables["decomposition"].iloc[0]
    assert (change["change"], change["from_composition"], change["from_rates"]) == pytest.approx(
        (0.0075, 0.0075, 0), abs=1e-9
    )
    assert np.ptp(tables["standardised_rates"].query("variable == 'year'")["standardised"]) < 1e-9
    assert "The rate rose over time" in text and "With age held constant, the change is 0.0% a year" in text
    assert "From 2010 to 2015, the rate per 1,000 changed by 7.5" in text and "Standardised for age" in figure_of(
        study, "trend"
    )


@pytest.mark.parametrize("exact", [False, True])
def test_what_allows_for_age_says_that_it_leaves_out_those_who_lack_one(tmp_path, exact):
    study = counted_study(tmp_path, lambda year, is_older, site: 0.01 + 0.02 * is_older)
    assert "age is recorded" not in text_of(study, exact=exact)
    with (tmp_path / "ward.csv").open("a") as records:
        records.write("multiple,2010,,A,12000\nsingle,2010,,A,188000\n")
    # The crude rate now falls, from 40 to 27.5 per 1,000.
    crude = multibirth.analyse(study)["standardised_rates"].query("variable == 'year'")["crude"]
    assert (crude.iloc[0], crude.iloc[-1]) == pytest.approx((0.04, 0.0275))
    text, among = text_of(study, exact=exact), "among those whose age is recorded"
    assert f"the rate per 1,000 {among} changed by 7.5" in text and f"the change {among} is 0.0% a year" in text
    assert f"It is the rate {among}." in text


def test_when_ages_and_rates_both_change_each_part_is_weighted_by_the_mean_of_the_other(tmp_path):
    study = counted_study(tmp_path, lambda year, is_older, site: 0.01 + is_older * (0.01 + 0.004 * year))
    change = multibirth.analyse(study)["decomposition"].iloc[0]
    # Older mothers go from 0.5 to 0.875 of all, and their excess rate from 0.01 to 0.03.
    assert (change["from_composition"], change["from_rates"]) == pytest.approx((0.375 * 0.02, 0.6875 * 0.02))


@pytest.mark.parametrize(("ratio", "said"), [(0.95, "fell over time: on average −5.0"), (1, "showed no clear trend")])
@pytest.mark.parametrize(
    "year",
    [{}, {"bands": [2012, 2014], "reference": "2014+"}, {"subtract": 2000, "divide_by": 10}, {"open_levels": True}],
)
def test_the_yearly_change_is_by_the_year_however_time_is_coded(tmp_path, ratio, said, year):
    variables = {"age": {}, "when": {"column": "year", **year}}
    study = counted_study(
        tmp_path, lambda year, *_: 0.02 * ratio**year, False, variables=variables, twinning={"over": "when"}
    )
    tables = multibirth.analyse(study)
    assert tables["trend"]["ratio"][0] == pytest.approx(ratio, abs=1e-4) and said in text_of(study)
    assert np.sign(round(tables["decomposition"]["change"][0], 9)) == np.sign(ratio - 1)


def test_with_one_band_of_age_the_standardised_interval_is_near_the_exact_poisson_one(tmp_path):
    rows = FIRST.assign(age=27)
    found = multibirth.analyse(
        twin_study(tmp_path, rows, records={"row": "delivery", "delivery": []}, babies=None, model=None)
    )
    row, own = found["standardised_rates"].query("level == 'B'").iloc[0], rows.query("site == 'B'")["born"] > 1
    exact = chi2.ppf([0.025, 0.975], [2 * own.sum(), 2 * own.sum() + 2]) / 2 / len(own)
    assert row["standardised"] == pytest.approx(own.mean()) and [row["conf_low"], row["conf_high"]] == pytest.approx(
        exact, rel=0.015
    )


def test_a_group_that_lacks_a_band_of_age_has_no_standardised_rate(tmp_path):
    study = twin_study(tmp_path, ROWS.query("site != 'C' or age >= 20"))
    rates = (
        multibirth.analyse(study)["standardised_rates"].query("variable == 'site'").set_index("level")["standardised"]
    )
    assert list(rates.index[rates.isna()]) == ["C"] and "blank for a group that lacks" in text_of(study)


def test_dates_give_rates_by_month_and_twins_across_new_year_go_with_the_first(tmp_path):
    twins = ROWS.query("born == 2").index[:2]
    rows = ROWS.copy()
    rows.loc[twins, "date"] = ["2020-12-31", "2021-01-01"]
    rates = multibirth.analyse(twin_study(tmp_path, rows[::-1]))["rates"].query("variable == 'month'")
    first = rows.query("order == 1")
    assert list(rates["events"]) == list((first["born"] > 1).groupby(first["date"].str[5:7]).sum())
    assert rates["level"].iloc[0] == "January" and "by month (p" in text_of(tmp_path / "ward.yaml")


def test_how_common_is_told_in_each_way_and_against_hellins_law(tmp_path):
    study, sizes = twin_study(tmp_path), FIRST["born"].value_counts()
    shown = table_of(study, "Deliveries and babies")["Twin"]
    assert (
        shown[0] == f"{sizes[2]:,}"
        and shown[1].startswith(f"{sizes[2] / 6:.1f} (")
        and shown[2].startswith(f"{6000 / sizes[2]:.0f} (")
    )
    assert shown[4].startswith((f"{2000 * sizes[2] / len(ROWS):.1f} (", f"{2000 * sizes[2] / len(ROWS):.0f} ("))
    assert f"would give {sizes[2] ** 2 / 6000:.1f} sets here. There were {sizes[3]} of triplets" in text_of(study)


def test_a_site_variable_gets_a_test_and_a_funnel_that_marks_the_one_that_differs(tmp_path):
    study = counted_study(tmp_path, lambda year, is_older, site: 0.02 + 0.001 * (site == "C"), sites="ABCDEFGH")
    assert list(multibirth.analyse(study)["private/funnel"]["outlying"]) == [0, 0, 1, 0, 0, 0, 0, 0]
    text = text_of(study, figures=True)
    assert (
        "The rate differed by site (p < 0.001). It ran from 20.0 per 1,000 in A to 21.0 in C." in text
        and "99.8% limits" in figure_of(study, "funnel")
    )


def test_the_funnels_limits_leave_out_their_share():
    limits = funnel_limits(0.02, np.array([2000, 50_000]))
    outside = binom.sf(limits["inner_high"] * limits["size"], limits["size"], 0.02) + binom.cdf(
        limits["inner_low"] * limits["size"], limits["size"], 0.02
    )
    assert outside.mean() == pytest.approx(0.05, abs=0.004)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"twinning": {"over": "decade"}}, 'twinning.over names "decade"'),
        ({"twinning": {"standardise": "year"}}, "which has no bands"),
        ({"case_control": {"prevalence": 0.02}}, "chosen by their outcome"),
    ],
)
def test_what_the_records_cannot_give_is_refused_with_the_reason(tmp_path, keys, cause):
    assert cause in refusal(multibirth.analyse, twin_study(tmp_path, **keys))


@pytest.mark.parametrize(("triplets", "is_doubted"), [(8, False), (80, True)])
def test_far_too_many_triplets_put_the_number_born_in_doubt(tmp_path, triplets, is_doubted):
    rows = pd.DataFrame({"plurality": np.repeat([1, 2, 3], [20_000, 400, triplets]), "age": 30})
    outcome = {"column": "plurality", "event": [2, 3], "nonevent": [1], "label": "multiple birth"}
    study = write_study(tmp_path, rows, outcome=outcome, variables={"age": {}}, model=None, records={"row": "delivery"})
    assert ("errors in the number born" in text_of(study)) == is_doubted


def test_months_are_compared_without_a_year(tmp_path):
    rows = ward(3000).assign(date=np.resize([f"2020-{month:02}-15" for month in range(1, 13)], 3000))
    study = write_study(tmp_path, rows, variables={"season": {"month_of": "date"}}, model=None)
    assert "The rate did not clearly differ by month" in text_of(study)
