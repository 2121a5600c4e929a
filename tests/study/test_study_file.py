import pytest

import multibirth
from multibirth import Refusal
from multibirth.study.formula import parse_formula, term_name
from multibirth.study.yaml_file import read_yaml
from registers import ward, write_study


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("age * religion + parity", "age religion parity age:religion"),
        ("b + a + a:b", "b a b:a"),
        ("(a + b) * c", "a b c a:c b:c"),
        ("a * b * c", "a b c a:b a:c b:c a:b:c"),
        ("âge + âge", "âge"),
    ],
)
def test_a_formula_expands_as_in_r(formula, terms):
    assert " ".join(map(term_name, parse_formula(formula))) == terms


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"model": "__import__('os').getcwd()"}, "cannot stand here"),
        ({"model": "type ~ age"}, "Write only predictors"),
        ({"model": "age:religion"}, r"Write age \* religion"),
        ({"model": "age + weight"}, 'uses "weight"'),
        ({"model": "a*b*c*d*e*f*g*h*i*j*k*l*m*n*o*p*q*r*s*t*u*v*w*x*y*z"}, "limit of 30 terms"),
        ({"model": "+".join("abcdefghijklmnopqrstuv")}, "selection takes up to 20"),
        ({"lniks": ["logit"]}, 'unknown key. Did you mean "links"'),
        ({"links": ["logistic"]}, "'logit', 'probit'"),
        ({"format": 2}, "Upgrade multibirth"),
        ({"matched": "town"}, "logit link alone"),
        ({"case_control": {"prevalence": 0.02}}, "logit link alone"),
        ({"cluster": "town", "method": "firth"}, "assumes independent records"),
        ({"cluster": "town", "survey": {"psu": "town"}}, "Keep one"),
        ({"cluster": "town", "imputation": {}}, "imputation assumes independent"),
        ({"splines": {"town": 3}}, "not a numeric variable"),
        ({"sample_of_babies": True}, "records.plurality"),
        ({"method": "minimum_chi_square"}, "needs grouped data"),
        ({"claims": "absent.yaml"}, "absent.yaml"),
    ],
)
def test_an_invalid_study_is_refused_with_the_reason(keys, reason, tmp_path):
    with pytest.raises(Refusal, match=reason):
        multibirth.analyse(write_study(tmp_path, ward(), **keys))


def test_an_option_named_without_settings_is_switched_on(tmp_path):
    study = write_study(tmp_path, ward(), links=["logit"], selection=False)
    study.write_text(study.read_text() + "bootstrap:\n")
    assert multibirth.analyse(study)["bootstrap_auc"]["replicates"][0] == 200


def test_values_stay_as_typed(tmp_path):
    (tmp_path / "a.yaml").write_text("levels: [no, 010, 0.70, None, 2024_01]")
    assert read_yaml(tmp_path / "a.yaml") == {"levels": ["no", "010", "0.70", "None", "2024_01"]}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("model: a\nmodel: b", 'line 2: "model" is given twice'),
        ("title: Twins: a study", "line 1"),
        ("", "holds no keys"),
        (
            "a: &a [x, x]\n"
            + "".join(f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
            "aliases",
        ),
    ],
)
def test_broken_yaml_is_refused_with_its_place(text, reason, tmp_path):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(Refusal, match=reason):
        read_yaml(tmp_path / "a.yaml")
