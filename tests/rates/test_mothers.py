import numpy as np
import pandas as pd
import pytest

import multibirth
from multibirth.counts.part import Part
from multibirth.pipeline.in_memory import count
from multibirth.pipeline.inputs import Inputs
from pages import text_of
from records.made_registers import refusal
from registers import families, twin_study, write_study

ROWS = families(twin_rate=0.12).sample(frac=1, random_state=1)
FIRST = ROWS.query("order == 1").assign(y=lambda rows: (rows["born"] > 1) * 1).sort_values("date")
HERS = FIRST.groupby("mother")["y"]
RIGHT = FIRST.assign(all=HERS.transform("size"), before=HERS.cumcount(), after=(HERS.cumsum() > FIRST["y"]) * 1)
HISTORY = {
    "all": {"history": "all_deliveries"},
    "before": {"history": "earlier_deliveries"},
    "after": {"history": "earlier_multiple"},
}


def tallies(study):
    cells = count(Inputs.load(study)).deliveries.cells
    return cells.groupby([*HISTORY, ".event"], dropna=False)[".records"].sum().to_dict()


@pytest.mark.parametrize("years", [[2011, 2015], [2013, 2015]])
@pytest.mark.parametrize("row", ["baby", "delivery"])
def test_a_history_is_by_date_and_holds_the_deliveries_that_a_filter_removes(tmp_path, years, row):
    records = {"filters": [{"variable": "year", "range": years}]} | (
        {"row": row, "delivery": []} if row == "delivery" else {}
    )
    rows = ROWS if row == "baby" else ROWS.query("order == 1")
    study = twin_study(
        tmp_path, rows, variables=HISTORY | {"year": {"year_of": "date"}}, model="after", babies=None, records=records
    )
    assert tallies(study) == RIGHT[RIGHT["date"] >= str(years[0])].groupby([*HISTORY, "y"]).size().to_dict()


def test_a_tie_is_not_earlier_and_a_gap_leaves_only_what_is_certain(tmp_path):
    rows = [
        ("a", 20, "multiple"),
        ("a", 20, "single"),
        ("a", 25, "single"),
        ("b", 20, ""),
        ("b", 22, "single"),
        ("c", "", "single"),
        ("c", 30, "single"),
    ]
    table = pd.DataFrame(rows, columns=["mother", "age", "type"])
    study = write_study(
        tmp_path, table, variables=HISTORY | {"age": {}}, model=None, records={"row": "delivery", "mother": "mother"}
    )
    cells = count(Inputs.load(study)).deliveries.cells.sort_values(".row")
    assert cells[list(HISTORY)].fillna(-1).to_numpy().tolist() == [
        [3, 0, 0],
        [3, 0, 0],
        [3, 2, 1],
        [2, 0, 0],
        [2, 1, -1],
        [2, -1, -1],
        [2, -1, -1],
    ]


def test_the_risk_after_a_multiple_birth_leaves_out_first_deliveries(tmp_path):
    study, right = twin_study(tmp_path, ROWS), RIGHT.query("before > 0").groupby("after")["y"].mean()
    found = multibirth.analyse(study)["recurrence"]
    assert list(found["rate"]) == pytest.approx(list(right)) and found["risk_ratio"][1] == pytest.approx(
        right[1] / right[0]
    )
    assert f"multiple birth the rate was {1000 * right[1]:.1f} per 1,000, against {1000 * right[0]:.1f}" in text_of(
        study
    )


def test_no_mothers_number_or_date_is_stored(tmp_path):
    multibirth.run(twin_study(tmp_path, ROWS.assign(mother="Secret" + ROWS["mother"].astype(str))), tmp_path)
    private = tmp_path / "results/ward/private"
    assert not any(b"Secret" in path.read_bytes() for path in (tmp_path / "results").rglob("*") if path.is_file())
    days = (pd.to_datetime(ROWS["date"]) - pd.Timestamp("1970-01-01")).dt.days
    assert np.isin(Part.read(next(private.glob("parts/*.part"))).cells().members[".when"], days).mean() < 0.01
    assert multibirth.verify(tmp_path) == {"ward": []}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"keyed": False, "records": {"mother": "mother"}}, "where rows are babies, records.delivery"),
        ({"rows": FIRST, "records": {"row": "delivery", "delivery": []}}, "needs her deliveries in order"),
    ],
)
def test_a_history_that_the_records_cannot_give_is_refused(tmp_path, keys, cause):
    assert cause in refusal(
        multibirth.analyse, twin_study(tmp_path, variables=HISTORY, model="all", babies=None, twinning=None, **keys)
    )
