import numpy as np
import pandas as pd
import pytest

import multibirth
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


def test_the_number_born_is_checked_where_only_the_label_says_that_the_event_is_twins(tmp_path):
    rows = ward().assign(code=lambda table: np.where(table["type"] == "multiple", "B", "A"))
    rows["babies"] = np.where(rows["code"] == "B", 2, 1)
    rows.loc[rows["code"].eq("B").idxmax(), "babies"] = 1
    outcome = {"column": "code", "event": ["B"], "nonevent": ["A"], "label": "twins"}
    with pytest.raises(multibirth.Refusal, match="babies"):
        multibirth.analyse(write_study(tmp_path, rows, outcome=outcome, records={"row": "delivery", "born": "babies"}))


def test_a_claim_may_name_a_variable_by_its_label(tmp_path):
    (tmp_path / "claims.yaml").write_text("models: [{link: logit, terms: {Maternal years: {estimate: '0.01'}}}]")
    keys = {"variables": {"age": {"label": "Maternal years"}}, "model": "age", "claims": "claims.yaml"}
    tables = multibirth.analyse(write_study(tmp_path, ward(), **keys))
    (computed,) = tables["audit"].query("check == 'Recomputed estimate'")["computed"]
    assert float(computed) == pytest.approx(tables["coefficients"]["estimate"][1], rel=1e-4)
