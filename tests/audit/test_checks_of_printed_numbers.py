"""Expected values are R's, from MASS::birthwt: glm(low ~ smoke + age + lwt + race, binomial), and its helpers."""

import random

import pytest
import yaml

from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims, printed_findings
from multibirth.audit.schema import Claims
from shared_material import ROOT, SHARED, needs_shared

COLUMNS = ("estimate", "std_error", "statistic", "p_value", "odds_ratio", "odds_ratio_low", "odds_ratio_high")
SMOKE = dict(zip(COLUMNS, ("1.054", "0.380", "2.775", "0.0055", "2.87", "1.36", "6.04"), strict=True))
AGE = dict(zip(COLUMNS, ("-0.0225", "0.0342", "-0.658", "0.511", "0.978", "0.914", "1.045"), strict=True))
BLACK = dict(zip(COLUMNS, ("1.232", "0.517", "2.382", "0.0172", "3.43", "1.24", "9.44"), strict=True))
FIT = {"parameters": "6", "deviance": "214.58", "df_residual": "183", "null_deviance": "234.67", "aic": "226.58"}


def findings(paper=None, **model):
    return printed_findings(Claims.model_validate({"n": "189", "events": "59", "models": [model]} | (paper or {})))


def alarms(paper=None, **model):
    found = (each for each in findings(paper, **model) if each.verdict in ("inconsistent", "suspect"))
    return {(each.check, each.subject): each.verdict for each in found if not each.check.startswith("Method")}


def only(check, paper=None, **model):
    (found,) = (each for each in findings(paper, **model) if each.check == check)
    return found


def pick(row, *columns, **changes):
    return {column: row[column] for column in columns} | changes


def test_an_honest_result_raises_no_alarm_and_is_really_checked():
    model = FIT | {"terms": {"smoke": SMOKE, "age": AGE}, "df_null": "188", "bic": "246.03", "deviance_p": "0.055"}
    model["auc"] = {"value": "0.684", "low": "0.607", "high": "0.761"}
    assert alarms(**model) == {}
    assert {each.check for each in findings(**model) if each.verdict == "consistent"} >= {
        *("Odds ratio", "Test statistic", "P-value", "Interval", "Degrees of freedom", "Parameters"),
        *("Null deviance", "AIC", "BIC", "Deviance p-value", "AUC interval"),
    }


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"estimate": "-1.054"}, "Odds ratio"),
        ({"odds_ratio": "2.78"}, "Odds ratio"),
        ({"statistic": "2.577"}, "Test statistic"),
        ({"statistic": "-2.775"}, "Test statistic"),
        ({"std_error": "0.830"}, "Interval"),
        ({"p_value": "0.055"}, "P-value"),
        ({"p_value": "1.2"}, "Possible value"),
        ({"odds_ratio_low": "3.16"}, "Estimate in its interval"),
        ({"odds_ratio_high": "60.4"}, "Interval"),
        ({"conf_low": "0.13"}, "Odds ratio, lower limit"),
        ({"sign": "negative"}, "Stated sign"),
    ],
)
def test_an_impossible_row_is_inconsistent_and_its_neighbour_is_not(change, check):
    found = alarms(terms={"smoke": SMOKE | change, "age": AGE})
    assert found[check, "smoke"] == "inconsistent"
    assert {subject for _, subject in found} == {"smoke"}


@pytest.mark.parametrize(
    ("row", "method"),
    [
        (SMOKE | {"statistic": "7.70"}, "Wald chi-square"),
        (SMOKE | {"p_value": "0.0061"}, "t test on 183 df"),
        (pick(SMOKE, "estimate", "std_error", p_value="0.0045"), "likelihood-ratio"),
        (SMOKE | {"odds_ratio_low": "1.38", "odds_ratio_high": "6.19"}, "profile"),
        (pick(SMOKE, "estimate", "std_error", conf_low="0.294", conf_high="1.814"), "± 2"),
        ({"statistic": "5.2", "p_value": "0.000"}, "Wald test"),
        ({"estimate": "1.1", "odds_ratio": "3.004"}, "exponential"),
        (
            pick(SMOKE, "odds_ratio", "statistic", "odds_ratio_low", "odds_ratio_high", std_error="1.09"),
            "Wald interval",
        ),
    ],
)
def test_each_usual_method_is_recognised_and_named(row, method):
    assert alarms(**FIT, terms={"x": row}) == {}
    assert any(method in each.reason for each in findings(**FIT, terms={"x": row}))


def test_a_stated_confidence_level_is_used():
    terms = {"smoke": pick(SMOKE, "estimate", "std_error", conf_low="0.429", conf_high="1.679")}
    assert alarms(confidence="90", terms=terms) == {}
    assert alarms(terms=terms) == {("Interval", "smoke"): "suspect"}


def test_a_row_that_needs_another_method_than_its_neighbours_is_only_suspect():
    terms = {"smoke": SMOKE | {"p_value": "0.0045"}, "age": AGE, "black": BLACK}
    assert alarms(terms=terms) == {("P-value", "smoke"): "suspect"}
    assert alarms(terms=terms, tests="other") == {}


def test_a_wald_test_that_collapses_near_separation_is_not_an_error():
    # R's drop1 on mtcars: efficient ~ wt + hp.
    terms = {"hp": {"estimate": "-0.2201", "std_error": "0.1447", "p_value": "0.0010"}}
    assert "inconsistent" not in alarms({"n": "32", "events": "9"}, terms=terms).values()


@pytest.mark.parametrize(
    ("change", "check", "verdict"),
    [
        ({"aic": "228.58"}, "AIC", "inconsistent"),
        ({"df_residual": "184"}, "Degrees of freedom", "inconsistent"),
        ({"df_residual": "138"}, "Degrees of freedom", "inconsistent"),
        ({"df_residual": "170", "null_deviance": ""}, "Degrees of freedom", "suspect"),
        ({"null_deviance": "243.67"}, "Null deviance", "inconsistent"),
        ({"deviance": "241.58"}, "Residual deviance", "inconsistent"),
        ({"deviance": "241.58", "null_deviance": ""}, "Fewest events", "inconsistent"),
        ({"deviance_p": "0.55"}, "Deviance p-value", "inconsistent"),
        ({"bic": "264.03"}, "BIC", "inconsistent"),
        ({"df_null": "186"}, "Parameters", "inconsistent"),
        ({"auc": {"value": "0.78", "low": "0.61", "high": "0.76"}}, "Estimate in its interval", "inconsistent"),
        ({"auc": {"value": "0.684", "low": "0.674", "high": "0.694"}}, "AUC interval", "suspect"),
    ],
)
def test_wrong_arithmetic_on_the_whole_fit_is_found(change, check, verdict):
    assert only(check, **FIT | change).verdict == verdict


def test_a_grouped_deviance_is_not_an_error():
    # R's glm on the six groups of smoke by race.
    model = {"parameters": "4", "deviance": "3.157", "df_residual": "2", "null_deviance": "17.854", "aic": "31.886"}
    assert alarms(**model) == {}
    assert not any(each.check == "Method: test of fit" for each in findings(**model, deviance_p="0.206"))


def test_a_slope_names_the_sum_that_gives_the_printed_figure():
    terms = {"a": {"estimate": "0.20"}, "b": {"estimate": "-1.10"}, "a:b": {"estimate": "0.05"}}

    def slope(estimate, **more):
        return only("Derived slope", terms=terms, slopes={"s": {"sum_of": "a + a:b", "estimate": estimate, **more}})

    assert slope("0.25").verdict == slope("2.5", per="10").verdict == "consistent"
    assert slope("-0.90").verdict == "inconsistent"
    assert "equals a + b," in slope("-0.90").reason
    assert "equals a - a:b," in slope("0.15").reason


@pytest.mark.parametrize(
    ("logit", "probit", "verdict"),
    [
        ("1.054", "0.649", "consistent"),
        ("1.054", "-0.649", "suspect"),
        ("1.054", "1.054", "suspect"),
        ("0.01", "-0.01", "consistent"),
    ],
)
def test_logit_and_probit_must_agree_beyond_sampling_error(logit, probit, verdict):
    models = [
        {"link": "logit", "terms": {"x": {"estimate": logit, "std_error": "0.38"}}},
        {"link": "probit", "terms": {"x": {"estimate": probit}}},
    ]
    assert only("Logit against probit", {"models": models}).verdict == verdict


@pytest.mark.parametrize(
    ("percent", "verdict"), [("40.54", "consistent"), ("41", "consistent"), ("40", "suspect"), ("45.0", "inconsistent")]
)
def test_a_percentage_is_checked_against_its_counts(percent, verdict):
    paper = {"percentages": {"smokers": {"count": "30", "total": "74", "percent": percent}}}
    assert only("Percentage", paper).verdict == verdict


def table(odds_ratio, low="", high=""):
    cells = {"exposed_events": 30, "exposed_nonevents": 44, "unexposed_events": 29, "unexposed_nonevents": 86}
    return {"two_by_two": {"smoke": cells | {"odds_ratio": odds_ratio, "odds_ratio_low": low, "odds_ratio_high": high}}}


@pytest.mark.parametrize("printed", [("2.022", "1.081", "3.783"), ("2.014", "1.029", "3.965")], ids=["Woolf", "Fisher"])
def test_a_crude_odds_ratio_may_come_from_any_usual_method(printed):
    assert {each.verdict for each in findings(table(*printed))} == {"consistent"}


def test_a_wrong_crude_odds_ratio_is_named_for_what_it_is():
    assert "risk ratio" in only("Crude odds ratio", table("1.61")).reason
    assert "reciprocal" in only("Crude odds ratio", table("0.49")).reason
    assert alarms(table("2.20")) == {("Crude odds ratio", "smoke"): "inconsistent"}
    assert alarms(table("2.02", "1.80", "3.78")) == {("Crude interval", "smoke"): "suspect"}


@pytest.mark.parametrize(("winner", "verdict"), [("b + a", "consistent"), ("a", "suspect"), ("b", "inconsistent")])
def test_the_stated_winner_must_have_the_lowest_aic(winner, verdict):
    selection = {"aic": {"a": "101.0", "b": "110.2", "a + b": "100.1"}, "winner": winner}
    assert only("Selected model", selection=selection).verdict == verdict


def test_too_few_events_a_parameter_is_a_doubt_about_method():
    assert only("Method: events per parameter", parameters="6").verdict == "consistent"
    assert only("Method: events per parameter", parameters="7").verdict == "suspect"


def test_the_audit_of_the_paper_finds_its_known_faults_and_no_others():
    audit = audit_claims(load_claims(ROOT / "config/claims/paper.yaml"))
    flagged = audit[audit["verdict"].isin(["inconsistent", "suspect"])]
    assert flagged["finding"].nunique() == 6 and flagged["verdict"].iloc[0] == "inconsistent"
    assert set(zip(flagged["verdict"], flagged["check"], flagged["subject"], strict=True)) == {
        ("inconsistent", "Stated sign", "age"),
        ("suspect", "Derived slope", "age among Christian women"),
        ("suspect", "Degrees of freedom", "n"),
        ("suspect", "Fewest events", "twins in Igbo-Ora"),
        ("suspect", "Logit against probit", "age"),
        ("suspect", "Method: interaction in selection", "age:religion"),
        ("suspect", "Method: test of fit", "deviance"),
    }
    reasons = " ".join(flagged["reason"])
    assert all(phrase in reasons for phrase in ("13 of the 982", "174 events", "180 per", "age + religion", "-1.6218"))
    assert list(audit.loc[audit["basis"] == "reader's note", "verdict"]) == ["not checkable"] * 2
    assert (audit["where"] != "").all()


@needs_shared
def test_a_real_pair_of_survey_tables_with_t_tests_audits_clean():
    lines = (SHARED / "paper/methods-survey.txt").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")]
    short, wide = ([row for row in rows if len(row) == width] for width in (5, 9))
    pairs = [(short[:13], short[13:]), ([row[:5] for row in wide], [[row[0], *row[5:]] for row in wide])]
    for pair in pairs:
        models = [
            {"link": link, "terms": {row[0]: dict(zip(COLUMNS, row[1:], strict=False)) for row in part}}
            for link, part in zip(("logit", "probit"), pair, strict=True)
        ]
        audit = audit_claims(Claims.model_validate({"models": models}))
        assert list(audit["verdict"]) == ["consistent"] * (2 * 2 * 13 + 12)


def test_the_example_in_the_manual_audits_without_a_numerical_alarm(tmp_path):
    example = (ROOT / "docs/auditing.md").read_text().split("```yaml\n")[1].split("```")[0]
    paper = yaml.load(example, yaml.BaseLoader)
    assert len(findings(paper)) > 10
    assert alarms(paper) == {}


def test_claims_with_nothing_to_compare_say_so():
    assert list(audit_claims(Claims.model_validate({"n": "10"}))["verdict"]) == ["not checkable"]


def test_no_mixture_of_degenerate_numbers_breaks_the_audit():
    draw = random.Random(3)
    numbers = [
        "0",
        "0.000",
        "-0.0",
        "1",
        "0.5",
        "-3",
        "1e299",
        "-1e299",
        "1e-320",
        "<0.001",
        ">999",
        "<0",
        "inf",
        "800",
        "",
    ]
    counts = ["1", "2", "7", "999999999999", ""]

    def some(keys, values):
        return {key: draw.choice(values) for key in keys if draw.random() < 0.7}

    def row():
        return some((*COLUMNS, "conf_low", "conf_high"), numbers)

    def model(link):
        fit = some(("deviance", "null_deviance", "aic", "bic", "deviance_p"), numbers)
        fit |= some(("n", "parameters"), counts) | some(("events", "df_residual", "df_null"), [*counts, "0"])
        slopes = {"s": row() | {"sum_of": "a + a:b"}}
        return fit | {
            "link": link,
            "terms": {"a": row(), "a:b": row()},
            "slopes": slopes,
            "auc": some(("value", "low", "high"), numbers),
        }

    for _ in range(600):
        cells = {key: draw.choice([*counts[:-1], "0"]) for key in table("")["two_by_two"]["smoke"] if "events" in key}
        paper = some(("n", "events"), counts) | {"models": [model("logit"), model("probit")]}
        paper["rates"] = {"r": {"value": draw.choice(numbers[:-1]), "this_sample": draw.random() < 0.5}}
        paper["two_by_two"] = {"t": cells | some(COLUMNS[-2:], numbers) | {"odds_ratio": draw.choice(numbers[:-1])}}
        found = printed_findings(Claims.model_validate(paper))
        assert not [each for each in found if "nan" in f"{each.computed} {each.arithmetic}".split()], paper
