"""Each kind of sentence, from records that were drawn with a known answer."""

import re

import numpy as np
import pytest
from scipy import special

import multibirth
from multibirth.figures.catalogue import FIGURES
from multibirth.report.blocks import Points
from multibirth.report.html import as_html
from pages import document_of, figure_of, results_of, table_of, text_of
from registers import ward, write_study

TOWNS = {"levels": ["West", "East"]}


def drawn(log_odds, rows=40_000, seed=3):
    table = ward(rows, seed)
    is_multiple = np.random.default_rng(seed + 100).logistic(size=rows) < log_odds(table)
    return table.assign(type=np.where(is_multiple, "multiple", "single"))


def study_of(folder, rows, model, **keys):
    return write_study(folder, rows, **{"model": model, "links": ["logit"], "selection": False} | keys)


def said(study, words):
    return next(item for item in next(document_of(study).blocks(Points)).items if words in item)


def numbers(text):
    return [float(each) for each in re.findall(r"\d+(?:\.\d+)?", re.sub("95% CI|per 1,000", "", text))]


def test_an_effect_that_reverses_with_age_is_told_at_both_ends(tmp_path):
    rows = drawn(lambda t: -2.5 + (t["town"] == "East") * (0.25 - 0.07 * (t["age"] - 30)))
    summary = " ".join(next(document_of(study_of(tmp_path, rows, "age * town")).blocks(Points)).items)
    for direction, age in (("higher", 19), ("lower", 41)):
        found = re.search(
            rf"were {direction} for town East than for West, where age was {age}: odds ratio ([\d.]+)", summary
        )
        assert float(found[1]) == pytest.approx(np.exp(0.25 - 0.07 * (age - 30)), rel=0.15)
    assert "So the association reverses." in summary


def test_an_effect_that_keeps_its_direction_is_not_said_to_reverse(tmp_path):
    rows = drawn(lambda t: -2.5 + (t["town"] == "East") * (1 - 0.03 * (t["age"] - 30)))
    assert not re.search("reverse|other way", said(study_of(tmp_path, rows, "age * town"), "for town East"))


@pytest.mark.parametrize(
    ("curve", "shape"),
    [
        (lambda age: -2.6 - 0.01 * (age - 34) ** 2, r"it rose to (\S+) at about (\S+), and then fell to"),
        (lambda age: -3.9 + 0.01 * (age - 26) ** 2, r"it fell to (\S+) at about (\S+), and then rose to"),
    ],
)
def test_a_curve_is_told_by_its_turn(tmp_path, curve, shape):
    study = study_of(tmp_path, drawn(lambda t: curve(t["age"])), "age", splines={"age": 4})
    rate, age = (float(each.rstrip("%")) for each in re.search(shape, said(study, "followed a curve")).groups())
    turn = 34 if "rose to (" in shape else 26
    assert age == pytest.approx(turn, abs=1.5)
    assert min(abs(rate / scale / special.expit(curve(turn)) - 1) for scale in (100, 1000)) < 0.15
    assert multibirth.analyse(study)["coefficients"]["odds_ratio"][1:].isna().all()
    shown = table_of(study, "Crude and adjusted")
    assert shown["30"][1] == "1 (reference)" and list(shown) == ["Age", "20", "25", "30", "35", "40"]
    low, high = numbers(shown["20"][1])[1:]
    assert low < np.exp(curve(20) - curve(30)) < high


@pytest.mark.parametrize("seed", range(4))
def test_no_turn_is_claimed_for_a_straight_line_nor_a_curve_for_none(tmp_path, seed):
    rows = drawn(lambda t: -4 + 0.05 * t["age"], 4000, seed)
    text = said(study_of(tmp_path, rows, "age", splines={"age": 4}), "followed a curve")
    assert "rose" in text and "fell" not in text
    flat = study_of(tmp_path, drawn(lambda t: -2.5, 4000, seed), "age", splines={"age": 4})
    assert "followed a curve" not in text_of(flat)


@pytest.mark.parametrize("keys", [{"splines": {"age": 3}}, {}])
def test_centring_moves_the_coefficients_and_no_value_that_a_reader_sees(tmp_path, keys):
    rows = drawn(lambda t: -4 + 0.05 * t["age"] + 0.5 * (t["town"] == "East"), 8000)
    plain, centred = (
        study_of(tmp_path / str(at), rows, "age * town", variables={"age": {"subtract": at}, "town": TOWNS}, **keys)
        for at in (0, 30)
    )
    summaries = [next(document_of(study).blocks(Points)).items for study in (plain, centred)]
    assert summaries[0] == summaries[1] and table_of(plain, "Characteristics") == table_of(centred, "Characteristics")
    first, second = (multibirth.analyse(study)["coefficients"]["estimate"] for study in (plain, centred))
    assert second[0] == pytest.approx(first[0] + 30 * first[1]) and "Age is centred at 30." in text_of(centred)


def test_bands_of_a_centred_number_are_named_by_its_real_values(tmp_path):
    study = study_of(tmp_path, ward(2000), "age", variables={"age": {"subtract": 30, "bands": [-5, 5]}})
    assert multibirth.analyse(study)["rates"]["level"].tolist()[1:] == ["<25", "25-34", "35+"]


def test_a_slope_is_told_over_a_step_that_means_something_and_with_its_rates(tmp_path):
    rows = drawn(lambda t: -5 + 0.05 * t["age"] + 0.001 * 100 * t["parity"])
    rows = rows.assign(age=12 * rows["age"], income=100 * rows["parity"])
    study = study_of(tmp_path, rows, "age + income", variables={"age": {}, "income": {"unit": "naira"}})
    years, ratio, low, high, first, youngest, last, oldest = numbers(said(study, "further 5 years of age"))
    assert low < np.exp(0.25) < high and ratio == pytest.approx(np.exp(0.05 * years), rel=0.04)
    chances = 1000 * special.expit(-5 + 0.05 * np.array([youngest, oldest]) / 12 + 0.001 * rows["income"].median())
    assert [first, last] == pytest.approx(chances, rel=0.12)
    step, _, low, high = numbers(said(study, "of income"))[:4]
    assert step == 100 and low < np.exp(0.1) < high
    assert numbers(table_of(study, "Crude and adjusted")["per 5 years"][1])[0] == ratio and f"{ratio}" in figure_of(
        study, "forest"
    )


def test_a_level_is_told_with_both_its_rates(tmp_path):
    study = study_of(tmp_path, drawn(lambda t: -4 + (t["town"] == "East")), "town")
    assert numbers(said(study, "for town East"))[3:] == pytest.approx(1000 * special.expit([-3, -4]), rel=0.15)


def test_noise_is_not_called_an_acceptable_model(tmp_path):
    apparent, noise = [], {f"x{at}": {} for at in range(8)}
    for seed in range(6):
        random = np.random.default_rng(seed)
        rows = drawn(lambda t: -3.9, 800, seed).assign(**{name: random.normal(size=800).round(1) for name in noise})
        study = study_of(tmp_path, rows, " + ".join(noise), variables=noise, hide_below=1)
        apparent.append(multibirth.analyse(study)["models"]["auc"][0])
        assert "would not clearly beat chance" in said(study, "In new records")
    assert max(apparent) > 0.7


def test_a_strong_model_keeps_its_grade_and_two_links_are_not_said_to_differ(tmp_path):
    rows = drawn(lambda t: -2 + 0.15 * (t["age"] - 30) + 0.3 * t["parity"])
    study = write_study(tmp_path, rows, model="age + parity", selection=False, records={"row": "delivery"})
    assert "would be acceptable: AUC 0.7" in said(study, "In new records")
    assert "AUCs of logit and probit are within 0.005 of each other" in text_of(study) and "DeLong" not in text_of(
        study
    )


def test_under_firth_a_model_has_one_aic_and_the_methods_say_what_was_penalised(tmp_path):
    study = write_study(tmp_path, ward(150), model="age + town", method="firth", hide_below=1)
    assert table_of(study, "Fit statistics")["AIC"] == table_of(study, "AIC of each")["age + town"][::3]
    text = text_of(study)
    assert "probit regression by likelihood with Jeffreys' penalty (Kosmidis and Firth 2021)" in text
    assert "likelihood ratio tests." in text and "use the highest likelihood without the penalty" in text


def test_the_default_threshold_is_the_event_rate_and_finds_twins(tmp_path):
    rows = drawn(lambda t: -5 + 0.04 * t["age"], 10_000)
    row = multibirth.analyse(study_of(tmp_path, rows, "age"))["classification"].iloc[0]
    assert (row["rule"], row["threshold"]) == ("event rate", pytest.approx((rows["type"] == "multiple").mean()))
    assert 0.4 < row["sensitivity"] < 0.7


def test_bands_keep_their_order_with_the_reference_in_its_place_and_a_year_has_no_comma(tmp_path):
    rows = ward(3000).assign(year=np.resize(np.arange(1800, 1900), 3000))
    variables = {"age": {"bands": [20, 25, 35], "reference": "25-34"}, "year": {}}
    study, bands = study_of(tmp_path, rows, "age + year", variables=variables), ["<20", "20-24", "25-34", "35+"]
    ratios, described = table_of(study, "Crude and adjusted"), table_of(study, "Characteristics")
    assert list(ratios)[1:5] == bands == list(described)[2:6] and ratios["25-34"][0] == "1 (reference)"
    for name in ("forest", "rates"):
        assert [tick.get_text() for tick in FIGURES[name][0](results_of(study)).axes[0].get_yticklabels()][1:5] == bands
    assert not re.search(r"\b1,8\d\d\b", " ".join(described["mean (SD)"] + described["median (quartiles)"]))


def test_the_rate_is_said_to_differ_by_what_it_does_differ_by(tmp_path):
    study = write_study(tmp_path, drawn(lambda t: -4 + (t["town"] == "East")), model=None)
    assert numbers(said(study, "The rate differed by town"))[1:] == pytest.approx(
        1000 * special.expit([-4, -3]), rel=0.15
    )
    assert "differed by religion" not in as_html(document_of(study)).decode()


def test_a_slope_through_a_curve_is_called_an_average_and_the_curves_rates_are_given(tmp_path):
    study = study_of(tmp_path, drawn(lambda t: -2.6 - 0.01 * (t["age"] - 35) ** 2), "age")
    first, _, peak, age, last, _ = numbers(said(study, "further year").split("a curve fits better")[1])
    assert age == pytest.approx(35, abs=1.5) and first < last < peak == pytest.approx(
        1000 * special.expit(-2.6), rel=0.1
    )
