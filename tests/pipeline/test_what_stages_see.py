import numpy as np
import pandas as pd
import pytest

import multibirth
from pages import text_of
from registers import ward, write_study


def test_a_number_typed_with_its_declared_unit_is_read(tmp_path):
    rows, keys = ward(), {"variables": {"age": {"unit": "season"}}, "model": "age"}
    plain = multibirth.analyse(write_study(tmp_path, rows, **keys))
    typed = multibirth.analyse(write_study(tmp_path, rows.assign(age=rows["age"].astype(str) + " season"), **keys))
    pd.testing.assert_frame_equal(typed["coefficients"], plain["coefficients"])


def test_years_are_refused_in_a_column_of_months(tmp_path):
    rows = ward().assign(age=lambda table: (12 * table["age"]).astype(str))
    rows.loc[5, "age"] = "32 yrs"
    with pytest.raises(multibirth.Refusal, match="32 yrs"):
        multibirth.analyse(write_study(tmp_path, rows, variables={"age": {"unit": "month"}}, model="age"))


def test_the_study_and_not_a_label_says_whether_the_event_is_a_multiple_birth(tmp_path):
    rows = ward().assign(code=lambda table: np.where(table["type"] == "multiple", "B", "A"))
    rows["babies"] = np.where(rows["code"] == "B", 2, 1)
    rows.loc[rows["code"].eq("B").idxmax(), "babies"] = 1

    def study(**keys):
        outcome = {"column": "code", "event": ["B"], "nonevent": ["A"], **keys}
        return write_study(tmp_path, rows, outcome=outcome, records={"born": "babies"})

    with pytest.raises(multibirth.Refusal, match="the number born disagrees"):
        multibirth.analyse(study(multiple_birth=True, label="anything"))
    for label in ("twins", "low birth weight"):
        assert "of 600 records" in text_of(study(label=label))


def test_a_claim_may_name_a_variable_by_its_label(tmp_path):
    (tmp_path / "claims.yaml").write_text("models: [{link: logit, terms: {Maternal years: {estimate: '0.01'}}}]")
    keys = {"variables": {"age": {"label": "Maternal years"}}, "model": "age", "claims": "claims.yaml"}
    tables = multibirth.analyse(write_study(tmp_path, ward(), **keys))
    (computed,) = tables["audit"].query("check == 'Recomputed estimate'")["computed"]
    assert float(computed) == pytest.approx(tables["coefficients"]["estimate"][1], rel=1e-4)
