import re

import numpy as np
import pytest

import multibirth
from multibirth.figures.catalogue import FIGURES
from multibirth.results import digits
from pages import figure_of, page_of, results_of, table_of, text_of
from registers import real_study, ward, write_study
from shared_material import ROOT, needs_shared

EVER = {"bands": [1]}


@pytest.mark.parametrize(
    ("effect", "said", "unsaid"),
    [
        (1.5, "were higher for town East than for West", "lower for town"),
        (-1.5, "were lower for town East than for West", "higher for town"),
        (0, "No clear association was found for parity and town", "for town East than"),
    ],
)
def test_the_findings_follow_the_sign_and_significance(effect, said, unsaid, tmp_path):
    text = text_of(write_study(tmp_path, ward(town_effect=effect), model="parity + town"))
    assert said in text and unsaid not in text
    assert ("belongs to “town”" in text) == bool(effect)


def test_separated_data_are_labelled_at_the_top_and_in_the_table(tmp_path):
    rows = ward()
    rows.loc[rows["town"] == "West", "type"] = "single"
    text = text_of(write_study(tmp_path, rows))
    assert (
        "The data are separated" in text[: text.index("We read")] and "Logit, by Firth's penalised likelihood" in text
    )


def test_one_level_among_many_is_not_a_finding_unless_the_variable_is(tmp_path):
    towns = [f"T{n}" for n in range(20)]
    study = write_study(
        tmp_path, ward(3000).assign(town=np.resize(towns, 3000)), variables={"town": {"levels": towns}}, model="town"
    )
    text = text_of(study)
    assert "that stand out may be chance" in text and "were higher" not in text


def test_an_empty_level_is_named_to_the_analyst_alone(tmp_path):
    study = write_study(tmp_path, ward(), variables={"town": {"levels": ["West", "North", "East"]}}, model="town")
    assert "no complete record for town North" in text_of(study, exact=True)
    assert "no complete record for a level of town" in text_of(study) and "North" not in text_of(study)


@needs_shared
@pytest.mark.parametrize(
    ("name", "keys", "said", "unsaid"),
    [
        ("dhs_survey", {"bootstrap": {"replicates": 20}}, "PSUs within strata", "likelihood ratio"),
        ("dhs", {"links": ["identity", "cloglog"]}, "robust (HC1) errors", "odds ratio"),
        ("dhs", {"links": ["logit"], "case_control": {"prevalence": 0.004}}, "prevalence of 0.4%", "Rate per 1,000"),
        ("dhs", {"splines": {"age": 3}}, "spline with 4 knots", "per year (religion"),
        ("territories", {"imputation": {"imputations": 3}}, "Rubin's rules", "bootstrap samples"),
        ("infert", {}, "each matched set", "ROC"),
        (
            "infert",
            {"matched": "", "method": "exact", "variables": {"spontaneous": EVER, "induced": EVER}},
            "exact odds ratio",
            "Wald",
        ),
        (
            "infert",
            {"matched": "", "links": ["probit"], "method": "minimum_chi_square"},
            "minimum chi-square",
            "odds ratio",
        ),
    ],
)
def test_a_report_speaks_only_of_what_ran(name, keys, said, unsaid, tmp_path):
    text = text_of(real_study(tmp_path, name, **keys), figures=True)
    assert said in text and unsaid not in text
    assert not re.search(r"\b(nan|None|inf)\b|p = 0\.000\b", text)


@pytest.mark.parametrize(
    ("p", "printed"),
    [(0.0, "<0.001"), (0.0004, "<0.001"), (0.0496, "0.0496"), (0.25, "0.250"), (1.0, ">0.999"), (np.nan, "–")],
)
def test_a_p_value_is_never_zero_nor_rounded_across_the_limit(p, printed):
    assert digits.p_value(p) == printed


def test_an_interval_has_the_digits_that_show_its_width():
    assert digits.ratio(2.6306, 1.6141, 4.2873) == "2.63 (1.61 to 4.29)"
    assert digits.ratio(1.00312, 1.00251, 1.00374) == "1.0031 (1.0025 to 1.0037)"
    assert digits.ratio(0.04, 0.00088, np.inf) == "0.040 (0.00088 to ∞)"
    assert digits.interval(-0.0001, -1.2, 1.2, 2) == "0.00 (−1.20 to 1.20)"


def test_predictors_that_mask_one_another_are_not_called_unrelated(tmp_path):
    random = np.random.default_rng(2)
    rows = ward(3000)
    rows["stated"] = rows["age"] + random.choice([-1, 0, 1], 3000, p=[0.02, 0.96, 0.02])
    rows["type"] = np.where(random.logistic(size=3000) < 0.06 * rows["age"] - 4, "multiple", "single")
    variables = {"age": {}, "stated": {"label": "stated age"}, "town": {"levels": ["West", "East"]}}
    text = text_of(write_study(tmp_path, rows, variables=variables, model="age + stated + town"))
    assert "Taken alone, age and stated age were each associated with multiple birth, but not clearly so" in text
    assert "No clear association was found for town." in text


def test_the_caption_of_the_links_names_the_group_that_is_drawn(tmp_path):
    rows = ward(2000).assign(religion=np.resize(["Islam", "Christianity", "Christianity"], 2000))
    study = write_study(tmp_path, rows)
    drawn = FIGURES["links"][0](results_of(study)).axes[0].lines[0].get_ydata()
    islam = multibirth.analyse(study)["predictions"].query("link == 'logit' and variable == 'age' and group == 'Islam'")
    assert drawn[15] == pytest.approx(100 * islam["probability"].median(), rel=0.03)
    caption = re.search(r"The links compared, for religion Islam\.[^)]*", text_of(study, figures=True))[0]
    assert "Christianity" not in caption


def test_a_figure_prints_a_rounded_ratio_as_its_table_does():
    study = ROOT / "config/studies/north_carolina.yaml"
    printed = table_of(study, "Babies of multiple births")["Risk ratio"][1]
    assert re.fullmatch(r"\d\.\d \(.*\)", printed) and printed in figure_of(study, "baby_outcomes")


@pytest.mark.parametrize(("keys", "is_cited"), [({}, True), ({"method": "firth"}, False), ({"model": None}, False)])
def test_the_methods_cite_statsmodels_only_for_a_fit_that_it_made(tmp_path, keys, is_cited):
    assert ("Seabold" in page_of(write_study(tmp_path, ward(), **keys)).read_text()) == is_cited
