"""Compare result tables with the answers that expected/make.R got from R."""

import pandas as pd
import pytest

from shared_material import ROOT

ANSWERS = pd.read_csv(ROOT / "tests/expected/from_r.csv")


def equal_to_r(value, rel=1e-6, abs=1e-9):
    return pytest.approx(value, rel=0, abs=abs + rel * float(pd.Series([value]).abs().replace(float("inf"), 0)[0]))


def assert_equal_to_r(case, tables, tolerances=None):
    """`tolerances` gives, by column or by table.column, what differs from 1e-6 relative plus 1e-9 absolute."""
    answers, tolerances, wrong = ANSWERS[ANSWERS["case"] == case], tolerances or {}, []
    assert len(answers)
    for answer in answers.itertuples():
        rows = tables[answer.table]
        for column, _, value in (pair.partition("=") for pair in answer.row.split("|")):
            rows = rows[rows[column] == value]
        tolerance = tolerances.get(f"{answer.table}.{answer.column}", tolerances.get(answer.column, {}))
        found = rows[answer.column].tolist()
        if found != [equal_to_r(answer.value, **tolerance)]:
            wrong.append(f"{answer.table} {answer.row} {answer.column}: {found}, R {answer.value}")
    assert not wrong, "\n".join(wrong)
