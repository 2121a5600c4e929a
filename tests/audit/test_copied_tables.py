import openpyxl
import pytest

from multibirth import audit_file
from multibirth.audit.claims import load_claims
from multibirth.audit.run import audit_claims
from multibirth.refusal import Refusal

SMOKE = {"odds_ratio": "2.87", "odds_ratio_low": "1.36", "odds_ratio_high": "6.04", "p_value": "0.006"}


def load(tmp_path, text, name="table.csv"):
    path = tmp_path / name
    path.write_text(text)
    return load_claims(path)


def terms(model):
    return {
        name: {key: str(value) for key, value in term if value and key != "where"} for name, term in model.terms.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "Variable,OR (95% CI),p\nSmoke,2.87 (1.36-6.04),0.006",
        'Variable,Adjusted OR [95% CI],P-value\nSmoke,"2.87** [1.36, 6.04]",0.006ᵃ',
        "\ufeffTable 2. Odds ratios\r\n\r\nVariable;AOR;95% CI;Sig.\r\n;;;\r\nSmoke;2,87;1,36 – 6,04;0,006\r\n",
        "\tOdds ratio\t95% CI\t\tp value\nSmoke\t2·87\t1·36\t6·04\t0·006",
        "Term,OR,2.5 %,97.5 %,Pr(>|z|),\nSmoke,2.87,1.36,6.04,0.006,**",
        ",Exp(B),95% C.I.for EXP(B),,Sig.\n,,Lower,Upper,\nSmoke,2.87,1.36,6.04,0.006",
        ",,95% C.I.for EXP(B),,\n,Exp(B),Lower,Upper,Sig.\nSmoke,2.87,1.36,6.04,0.006",
        "term,odds_ratio,odds_ratio_low,odds_ratio_high,p_value\nSmoke,2.87,1.36,6.04,0.006",
        "| Variable | OR (95% CI) | p |\n|---|---|---|\n| Smoke | 2.87 (1.36 to 6.04) | 0.006 |",
        "Variable,OR (95% CI),p\nSmoke,2.87,0.006\n,(1.36—6.04),\nNote: OR, odds ratio, CI, interval",
        'Odds ratios\nVariable,OR (95% CI)\nSmoke,2.87\n,"(1.36, 6.04)"\n,P = 0.006',
        "Variable,n (%),p,OR (95% CI),p\nSmoking,,0.04,,\nNo,115,,1.00 (Ref),\nSmoke,74,,2.87 (1.36-6.04),0.006",
    ],
)
def test_a_table_reads_the_same_however_it_was_laid_out(tmp_path, text):
    (model,) = load(tmp_path, text).models
    assert terms(model) == {"Smoke": SMOKE}


@pytest.mark.parametrize("interval", ["−0.090–−0.045", "(-0.090, -0.045)", "-0.090 to -0.045", "-0.090 - -0.045"])
def test_a_dash_between_limits_is_not_taken_for_a_minus(tmp_path, interval):
    (model,) = load(tmp_path, f"Term\tβ (SE)\t95% CI\tp\nAge\t−0.067 (0.011)\t{interval}\t<.001").models
    expected = {
        "estimate": "-0.067",
        "std_error": "0.011",
        "conf_low": "-0.090",
        "conf_high": "-0.045",
        "p_value": "<.001",
    }
    assert terms(model) == {"Age": expected}


def test_an_unlabelled_interval_belongs_to_the_effect_that_it_surrounds(tmp_path):
    for limits, key in (("0.31-1.80", "conf_low"), ("1.36-6.04", "odds_ratio_low")):
        assert key in terms(load(tmp_path, f"Term,B,OR,95% CI\nSmoke,1.05,2.87,{limits}").models[0])["Smoke"]


def test_statas_table_of_odds_ratios_audits_clean(tmp_path):
    text = """low,Odds Ratio,Std. Err.,z,P>|z|,[95% Conf.,Interval]
smoke,2.870363,1.090737,2.77,0.006,1.363,6.045
age,.9777725,.0334111,-0.66,0.511,.9144,1.0455"""
    audit = audit_claims(load(tmp_path, text))
    assert list(audit["verdict"]) == ["consistent"] * 8


def test_crude_and_adjusted_columns_are_two_models_and_a_fault_is_placed(tmp_path):
    text = """Factor,Crude,,Adjusted,
,OR (95% CI),p,OR (95% CI),p
Smoking,,,,
No,Ref,,Ref,
Yes,2.02 (1.08-3.78),0.028,2.87 (1.36-6.04),0.006
Hypertension,,,,
Yes,3.37 (1.02-11.09),0.046,0.62 (1.61-24.0),0.008
Observations,189,,189,"""
    claims = load(tmp_path, text)
    assert [(model.name, model.n) for model in claims.models] == [("Crude", 189), ("Adjusted", 189)]
    audit = audit_claims(claims)
    faults = audit[audit["verdict"] != "consistent"]
    assert set(zip(faults["subject"], faults["where"], strict=True)) == {
        ("Hypertension: Yes (Adjusted)", "row 7, column 4")
    }


@pytest.mark.parametrize(
    "text",
    [
        ",logit.est,logit.se,probit.est,probit.se\nx,0.49,0.04,0.28,0.02",
        "link,term,estimate,std_error\nlogit,x,0.49,0.04\nprobit,x,0.28,0.02",
        "Term,Estimate,SE\nLogit model,,\nx,0.49,0.04\nProbit model,,\nx,0.28,0.02",
    ],
)
def test_logit_and_probit_are_told_apart(tmp_path, text):
    models = load(tmp_path, text).models
    assert [(model.link, terms(model)["x"]["estimate"]) for model in models] == [("logit", "0.49"), ("probit", "0.28")]


def test_a_workbook_with_stored_numbers_reads_as_its_text_does(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Table 2"], [], [None, "Variable", "OR", "90% CI", "p"], [None, "Smoke", 2.87, "1.36–6.04", 0.006]):
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    (model,) = load_claims(tmp_path / "table.xlsx").models
    assert (terms(model), model.confidence, model.terms["Smoke"].where) == ({"Smoke": SMOKE}, 90, "row 4")


def test_rows_on_the_whole_fit_are_not_terms_but_terms_with_like_names_are(tmp_path):
    (model,) = load(tmp_path, "Term,Mean or %,B\nChildren,2,0.2\nChi-square,,20.1\nPseudo R²,,0.09\nAIC,,226.6").models
    assert (terms(model), model.aic.text) == ({"Children": {"estimate": "0.2"}}, "226.6")


def test_columns_that_were_not_read_are_named(tmp_path):
    audit = audit_claims(load(tmp_path, "Term,B,OR,VIF\nx,1.05,2.87,1.2"))
    assert audit["reason"].str.contains('"VIF" was not checked').any()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table of coefficients"),
        ("age,parity\n30,2", "no table of coefficients"),
        ("Term,OR (95% CI)\nx,2.87 (1.36, 6.04)", "put quotes around cells with a comma"),
        ("Term,OR,p\nx,2,87,0,006", "row 2: Some of its figures stand under no heading"),
        ("Term,B\nx,1.05 (0.38)", 'row 2, column 2: "1.05 .0.38." is not what "B" should hold'),
        ("term,estimate,std.error,statistic\nx,2.87,0.380,2.775\ny,3.43,0.517,2.382", "are odds ratios"),
        ("Term,OR\n" + "x,1.5\n" * 30_000, "too large"),
        ("Term,OR\n" + "x,1.5\n" * 10_001, "limit of 10,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_table_with_nothing_to_read_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(Refusal, match=f"(?s)table.csv.*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize("row", ["x,two,0.1", "x,2,87,0,006", 'x,"1,234",0.1', "x,(0.22),0.1", "x,1.2.3,0.1"])
def test_an_odd_row_is_named_and_accuses_no_one_while_the_rest_is_read(tmp_path, row):
    claims = load(tmp_path, f"Term,OR,p\n{row}\nSmoke,2.87,0.006")
    assert terms(claims.models[0]) == {"Smoke": {"odds_ratio": "2.87", "p_value": "0.006"}}
    audit = audit_file(tmp_path / "table.csv")
    assert audit["where"].str.startswith("row 2").any() and "inconsistent" not in set(audit["verdict"])


def test_a_file_that_is_no_table_is_refused(tmp_path):
    for name in ("table.xlsx", "table.csv"):
        (tmp_path / name).write_bytes(b"%PDF\xff\xfe")
        with pytest.raises(Refusal, match=name):
            load_claims(tmp_path / name)
