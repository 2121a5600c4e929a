import random

import pandas as pd
import pytest

from multibirth.counts.table import BABIES, EVENT, RECORDS, SHARE
from multibirth.counts.tally import tally_file
from multibirth.records.sources import find_sources
from records.made_registers import (
    HEADINGS,
    KEY,
    babies,
    coding_of,
    count,
    counts_of,
    deliveries,
    expected,
    refusal,
    tallied,
    write_csv,
)

ROWS = deliveries()
BABY_HEADINGS = ["mother", "date", "born", *HEADINGS]
KEYED = {"row": "baby", "delivery": ["mother", "date"]}
SINGLE = "z,2014-01-01,single,20"


def join(folder, *lines, variable=None, extra="", **records):
    (folder / "a.csv").write_text("\n".join([f"mother,date,type,x{extra}", *lines]))
    return count(folder / "a.csv", variables={"x": variable or {}}, records=KEYED | records)


@pytest.mark.parametrize("seed", range(4))
def test_twins_count_as_one_delivery_however_their_rows_are_spread_over_files(tmp_path, seed):
    rows = babies(ROWS)
    random.Random(seed).shuffle(rows)
    files = [write_csv(tmp_path / f"{part}.csv", rows[part::3], BABY_HEADINGS) for part in range(3)]
    counts = count(*files, records=KEYED)
    assert tallied(counts) == expected(ROWS)
    assert [records for _, records in counts.flow] == [len(rows), len(ROWS)]
    assert (counts.cells[BABIES] == counts.cells[EVENT] + 1).all()


def test_babies_weighted_by_plurality_add_up_to_the_deliveries(tmp_path):
    path = write_csv(tmp_path / "a.csv", babies(ROWS), BABY_HEADINGS)
    cells = count(path, records={"row": "baby", "plurality": "born"}).cells
    assert (cells[RECORDS] * cells[SHARE]).sum() == len(ROWS)


def test_twins_born_either_side_of_midnight_are_one_delivery(tmp_path):
    counts = join(tmp_path, "a,31/12/2014 23:55,multiple,30", "A ,01/01/2015 00:10,multiple,30", SINGLE)
    assert tallied(counts, ["x"]) == {(1, 30): 1, (0, 20): 1}


def test_a_serial_number_that_recurs_each_day_does_not_join_deliveries(tmp_path):
    lines = [f"1,2014-01-0{day},{kind},30" for day, kind in enumerate(["single", "single", "multiple", "multiple"], 1)]
    assert tallied(join(tmp_path, *lines, *lines[2:]), ["x"]) == {(0, 30): 2, (1, 30): 2}


def test_twins_born_days_apart_are_refused_until_the_study_allows_it(tmp_path):
    lines = ["a,2014-03-01,multiple,30", "a,2014-03-09,multiple,30", SINGLE]
    assert "records.days_apart: 8" in refusal(join, tmp_path, *lines)
    assert join(tmp_path, *lines, days_apart=8).flow[-1][1] == 2


def test_mother_007_is_not_mother_7_but_7_point_0_is(tmp_path):
    lines = [f"{mother},2014-03-01,multiple,30" for mother in ["007", "007", "7", "7.0"]]
    assert tallied(join(tmp_path, *lines, SINGLE), ["x"])[1, 30] == 2


def test_a_value_left_blank_for_the_second_twin_comes_from_the_first(tmp_path):
    counts = join(tmp_path, "a,2014-03-01,multiple,", "a,2014-03-01,,30", SINGLE)
    assert tallied(counts, ["x"]) == {(1, 30): 1, (0, 20): 1}


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        (",2014-03-01,multiple,30", 'row 3, column "mother": the cell is blank'),
        ("n/a,2014-03-01,multiple,30", '"n/a" names nothing'),
        ("1.23E+11,2014-03-01,multiple,30", "a spreadsheet has rounded"),
        ("a,,multiple,30", 'row 3, column "date": the cell is blank'),
        ("a,2014-02-31,multiple,30", '"2014-02-31" is not a date'),
        ("a,2014-03-01,multiple,31", 'row 3, column "x": this baby and the one in row 2 are of one delivery'),
        ("a,2014-03-01,single,30", 'row 3, column "type": this baby and the one in row 2'),
        (SINGLE, "rows 3, 4: these rows share a delivery that is recorded as a single birth"),
    ],
)
def test_babies_that_cannot_be_joined_are_refused(tmp_path, second, complaint):
    assert complaint in refusal(join, tmp_path, "a,2014-03-01,multiple,30", second, SINGLE)


def test_a_babys_own_variable_may_be_taken_from_the_first(tmp_path):
    lines = ["a,2014-03-01,multiple,30", "a,2014-03-01,multiple,31", SINGLE]
    assert join(tmp_path, *lines, variable={"from_first_baby": True}).cells["x"].tolist() == [30, 20]


def test_a_key_that_parts_twins_is_refused(tmp_path):
    rows = [[at, *row[1:]] for at, row in enumerate(babies(ROWS))]
    assert "does not bring their babies together" in refusal(
        count, write_csv(tmp_path / "a.csv", rows, BABY_HEADINGS), records=KEYED
    )


def test_a_stillborn_twin_filtered_out_still_counts_in_the_size_of_its_delivery(tmp_path):
    lines = ["a,2014-03-01,multiple,4,FSB", "a,2014-03-01,multiple,4,live", "b,,single,1,FSB", SINGLE + ",live"]
    filters = {"column": "status", "keep": "live", "label": "live births"}
    counts = join(tmp_path, *lines, extra=",status", variable={"parity": "includes_babies"}, filters=filters)
    assert tallied(counts, ["x"]) == {(1, 2): 1, (0, 19): 1}
    assert counts.flow[:2] == [("rows read", 4), ("live births", 2)]


def test_parts_hold_no_identifier_and_the_counts_do_not_depend_on_the_key(tmp_path):
    coding = coding_of(write_csv(tmp_path / "a.csv", babies(ROWS), BABY_HEADINGS), records=KEYED, cluster="mother")
    (source,) = find_sources(coding, tmp_path)
    one, other = (tally_file(source, coding, key).cells().members for key in (KEY, KEY[::-1]))
    assert all((one[name] != other[name]).all() for name in (".mother", ".day", ".unit"))
    assert not len(one.select_dtypes(exclude=["number", "bool"]).columns)
    pd.testing.assert_frame_equal(counts_of(coding).cells, counts_of(coding, key=KEY[::-1]).cells)
