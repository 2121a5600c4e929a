import random

import numpy as np
import pytest

from multibirth.records.count_rows import _may_be_counts
from records.made_registers import HEADINGS, babies, count, deliveries, expected, refusal, tallied, write_csv

ROWS = deliveries(200)
BABIES = babies(ROWS)
TWICE = "twins would count twice"


def shuffled(rows):
    return random.Random(1).sample(rows, len(rows))


def marked(first, second):
    """Babies told apart by their ages, so that only the extra column shows them."""
    marks = {"single": [""], "multiple": [first, second]}
    return shuffled([[row[0], row[1] + at, *row[2:], mark] for row in ROWS for at, mark in enumerate(marks[row[0]])])


@pytest.mark.parametrize(
    ("rows", "headings"),
    [
        pytest.param(shuffled(BABIES), ["Hosp No", "Date", "born", *HEADINGS], id="mother and date"),
        pytest.param(marked("Twin 1", "twin II"), [*HEADINGS, "remarks"], id="named twins"),
        pytest.param(marked(1, 2), [*HEADINGS, "Birth order"], id="numbered twins"),
        pytest.param([row[3:] for row in BABIES], HEADINGS, id="neighbouring pairs"),
    ],
)
@pytest.mark.parametrize("records", [{}, {"row": "delivery"}])
def test_plain_baby_rows_are_refused_even_if_called_deliveries(tmp_path, rows, headings, records):
    assert TWICE in refusal(count, write_csv(tmp_path / "a.csv", rows, headings), records=records)


@pytest.mark.parametrize("arrange", [sorted, shuffled])
def test_baby_rows_are_noticed_after_sorting_or_shuffling(tmp_path, arrange):
    assert TWICE in refusal(count, write_csv(tmp_path / "a.csv", arrange([row[3:] for row in BABIES])))


def test_weak_evidence_of_baby_rows_yields_to_the_study_file(tmp_path):
    rows = [[*row, ""] for row in ROWS] + [["multiple", 30, "Islam", 1, "Ogbomoso", f"Twin {n}"] for n in (1, 2)]
    path = write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "remarks"])
    assert "rows 202, 203" in refusal(count, path)
    assert count(path, records={"row": "delivery"}).flow == [("rows read", 202)]


def test_remarks_on_the_twins_of_a_delivery_raise_no_alarm(tmp_path):
    rows = [[*row, "twin 1 cephalic, twin 2 breech" * (row[0] == "multiple")] for row in ROWS]
    assert tallied(count(write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "remarks"]))) == expected(ROWS)


@pytest.mark.parametrize("size", [30, 300, 3_000, 30_000])
@pytest.mark.parametrize("arrange", [list, sorted, lambda rows: sorted(rows, key=lambda row: row[1])])
def test_deliveries_raise_no_alarm_in_any_order(tmp_path, size, arrange):
    rows = arrange(deliveries(size, seed=size))
    assert tallied(count(write_csv(tmp_path / "a.csv", rows))) == expected(rows)


def test_a_table_of_counts_is_not_taken_for_records(tmp_path):
    rows = [[*row, 1 + at % 7] for at, row in enumerate(ROWS)]
    assert "records.count: Freq" in refusal(count, write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "Freq"]))
    rows = [[*row, at] for at, row in enumerate(ROWS)]
    assert tallied(count(write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "n"]))) == expected(ROWS)


def test_a_serial_number_that_twins_share_is_no_count():
    serial = np.repeat(np.arange(1, 401), [2] * 100 + [1] * 300)  # the cases are listed first
    assert not _may_be_counts(serial.astype(float)) and _may_be_counts(serial[::-1] % 7 + 1.0)
