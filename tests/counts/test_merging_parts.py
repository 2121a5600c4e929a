import pandas as pd
import pytest

from multibirth.counts.merge import merge_parts
from multibirth.counts.part import Part
from multibirth.counts.table import ELIGIBLE, EVENT, RECORDS, ROW, SHARE, STRATUM, WEIGHT
from multibirth.counts.tally import tally_file
from multibirth.records.sources import find_sources
from multibirth.study.schema import Study
from multibirth.study.yaml_file import read_yaml, validate
from records.made_registers import (
    HEADINGS,
    KEY,
    OUTCOME,
    VARIABLES,
    coding_of,
    count,
    counts_of,
    deliveries,
    expected,
    read_column,
    refusal,
    tallied,
    write_csv,
)
from shared_material import SHARED, needs_shared

ROWS = deliveries()


def count_lines(folder, *lines, **keys):
    (folder / "a.csv").write_text("\n".join(lines))
    return count(folder / "a.csv", **({"variables": {"x": {}}} | keys))


def test_parts_made_alone_and_stored_merge_to_the_counts_of_one_file(tmp_path):
    variables = VARIABLES | {"tribe": {"open_levels": True}}
    rows = sorted(ROWS, key=lambda row: row[4], reverse=True)
    files = [write_csv(tmp_path / "a.csv", rows[:40]), write_csv(tmp_path / "b.csv", rows[40:])]
    for file in files:
        alone = coding_of(file, variables=variables)
        tally_file(find_sources(alone, tmp_path)[0], alone, KEY).write(file.with_suffix(".part"))
    merged = merge_parts(
        [Part.read(file.with_suffix(".part")) for file in files], coding_of(*files, variables=variables)
    ).deliveries
    whole = count(write_csv(tmp_path / "whole.csv", rows), variables=variables)
    pd.testing.assert_frame_equal(merged.cells, whole.cells)
    assert merged.cells[ROW].tolist() == sorted({rows.index(row) + 1 for row in rows})


def test_nothing_is_stored_of_a_file_with_problems(tmp_path):
    coding = coding_of(write_csv(tmp_path / "a.csv", [], ["other", "headings"]))
    tally_file(find_sources(coding, tmp_path)[0], coding, KEY).write(tmp_path / "part")
    assert Part.read(tmp_path / "part") is None and b"column" not in (tmp_path / "part").read_bytes()


def test_each_file_may_have_its_own_headings_and_be_a_level(tmp_path):
    first = write_csv(tmp_path / "north.csv", ROWS[:50])
    second = write_csv(tmp_path / "b.csv", ROWS[50:], ["Birth", "Years", *HEADINGS[2:]])
    entry = {"path": str(second), "name": "south", "columns": {"type": "Birth", "age": "Years"}}
    counts = count(first, entry, variables=VARIABLES | {"site": {"source": "file"}})
    assert tallied(counts) == expected(ROWS)
    assert counts.cells.groupby("site")[RECORDS].sum().to_dict() == {"north": 50, "south": 70}
    assert 'rename "agee"' in refusal(count, {"path": str(first), "columns": {"agee": "parity"}})


def test_one_refusal_lists_every_problem_of_every_file_with_the_line_to_add(tmp_path):
    first = write_csv(tmp_path / "a.csv", [["twn", 30, "Islam", 1, "Ogbomoso"]] * 7 + [["single", 30]])
    second = write_csv(tmp_path / "b.csv", [["single", 99, "Xtian", "two", "Ogbomoso"]])
    message = refusal(count, first, second)
    for text in [
        'a.csv, rows 2, 3, 4, 5, 6 and 2 more, column "type": "twn" is neither a single nor a multiple birth.',
        "outcome.event: [multiple, twn]",
        "a.csv, row 9: the row is ragged",
        'b.csv, row 2, column "age": "99" is outside the possible range, 10 to 60.',
        "variables.age.missing: [99]",
        'b.csv, row 2, column "religion": "Xtian" is not a level',
        'b.csv, row 2, column "parity": "two" is not a number.',
    ]:
        assert text in message


def test_a_wrong_column_gives_a_message_of_readable_length(tmp_path):
    names = [f"name {number}" for number in range(3_000)]
    assert len(refusal(read_column, tmp_path, names, {}).splitlines()) < 50
    assert "over the limit of 100 levels" in refusal(read_column, tmp_path, names, {"open_levels": True})


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [([], "no records"), (["single,1", "single,2"], "only one outcome class"), ([",1"], "unknown in every record")],
)
def test_records_with_nothing_to_fit_are_refused(tmp_path, lines, complaint):
    assert complaint in refusal(count_lines, tmp_path, "type,x", *lines)


def test_a_copy_of_a_file_is_refused(tmp_path):
    files = [write_csv(tmp_path / "a.csv", ROWS), write_csv(tmp_path / "b.csv", ROWS, delimiter=";")]
    assert "b.csv: it holds the same records as a.csv" in refusal(count, *files)


def test_unknown_values_and_empty_levels_stay_in_the_counts(tmp_path):
    keys = {"outcome": OUTCOME | {"missing": 9}, "variables": {"x": {"levels": {"a": [1, 2], "b": 3}}}}
    counts = count_lines(tmp_path, "type,x", "single,1", "single,2", "9,a", "multiple,", **keys)
    assert tallied(counts, ["x"]) == {(0, "a"): 2, (None, "a"): 1, (1, None): 1}
    assert list(counts.cells["x"].cat.categories) == ["a", "b"]


def test_each_filter_is_a_step_and_a_filtered_row_is_not_checked(tmp_path):
    lines = ["type,x,ivf,Folder No", "twn,?,Yes,1", "single,14,no,2", "single,30,,A3", "single,20,,4", "multiple,30,,5"]
    filters = [{"column": "ivf", "drop": "yes"}, {"variable": "x", "range": [15, 49]}]
    counts = count_lines(tmp_path, *lines, records={"filters": [*filters, {"column": "Folder No", "drop": "a3"}]})
    assert counts.flow == [
        ("rows read", 5),
        ("after removing rows where ivf is yes", 4),
        ("after keeping x from 15 to 49", 3),
        ("after filtering on Folder No", 2),
    ]
    assert tallied(counts, ["x"]) == {(0, 20): 1, (1, 30): 1}


def test_a_filter_with_both_lists_refuses_a_value_in_neither(tmp_path):
    filters = {"column": "status", "keep": "live", "drop": "FSB"}
    message = refusal(count_lines, tmp_path, "type,x,status", "single,1,lve", records={"filters": filters})
    assert '"lve" is neither kept nor dropped' in message


def test_both_forms_of_grouped_data_give_the_records_they_stand_for(tmp_path):
    lines = ["type,x,n", "single,1,7", "multiple,1,3", "single,2,5", "multiple,2,0", "Total,,15"]
    counted = count_lines(tmp_path, *lines, records={"count": "n"})
    trials = count_lines(tmp_path, "x,r,n", "1,3,10", "2,0,5", "Total,3,15", outcome={"events": "r", "trials": "n"})
    assert tallied(counted, ["x"]) == tallied(trials, ["x"]) == {(0, 1): 7, (1, 1): 3, (0, 2): 5}
    assert counted.flow[-1] == trials.flow[-1] == ("records that the rows stand for", 15)


@pytest.mark.parametrize("line", ["1,11,10", "1,1.5,10", "1,-1,10", "1,,10", "1,2,"])
def test_impossible_counts_are_refused(tmp_path, line):
    assert "row 3" in refusal(count_lines, tmp_path, "x,r,n", "2,1,4", line, outcome={"events": "r", "trials": "n"})


def test_filtered_rows_keep_their_place_in_a_survey_whose_units_nest_in_strata(tmp_path):
    lines = ["type,x,w,h,psu", "single,1,2.5,a,1", "multiple,2,1,b,1", "single,9,3,b,2"]
    keys = {"survey": {"weights": "w", "strata": "h", "psu": "psu"}}
    counts = count_lines(tmp_path, *lines, records={"filters": {"column": "x", "range": [0, 5]}}, **keys)
    design = counts.cells[[WEIGHT, STRATUM, ELIGIBLE]].values.tolist()
    assert design == [[2.5, 0, True], [1, 1, True], [3, 1, False]]
    assert counts.members.toarray().tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert counts.flow[-1][1] == 2
    message = refusal(count_lines, tmp_path, *lines, "single,1,,,", **keys)
    assert all(f'row 5, column "{name}": the cell is blank' in message for name in ("w", "h", "psu"))


@pytest.mark.parametrize(
    ("parity", "values", "note"),
    [
        (None, [3, 3, 3], "does not say"),
        ("before", [3, 3, 3], "before this delivery"),
        ("includes_delivery", [2, 2, 2], "1 was subtracted"),
        ("includes_babies", [2, 1, 0], "the number born was subtracted"),
    ],
)
def test_parity_is_counted_as_the_study_says_and_the_notes_say_how(tmp_path, parity, values, note):
    keys = {"outcome": OUTCOME | {"event": ["twins", "triplets"]}, "variables": {"para": {"parity": parity}}}
    counts = count_lines(tmp_path, "type,para", "single,3", "twins,3", "triplets,3", **keys)
    assert counts.cells["para"].tolist() == values
    assert any(note in text for text in counts.notes)


def test_parity_that_includes_the_babies_needs_their_number_and_room_for_them(tmp_path):
    lines, variables = ["type,x", "single,1", "multiple,3"], {"x": {"parity": "includes_babies"}}
    assert "records.born" in refusal(count_lines, tmp_path, *lines, variables=variables)
    keys = {"variables": variables, "records": {"assume_twins": True}}
    assert count_lines(tmp_path, *lines, **keys).cells["x"].tolist() == [0, 1]
    assert 'row 4, column "x": the parity is too low' in refusal(count_lines, tmp_path, *lines, "multiple,1", **keys)


def test_parity_into_which_twins_have_leaked_is_refused_until_the_study_speaks(tmp_path):
    rows = [[*row[:3], row[3] + 1 + (row[0] == "multiple"), row[4]] for row in deliveries(600)]
    path = write_csv(tmp_path / "a.csv", rows)
    assert "parity: includes_babies" in refusal(count, path)
    assert tallied(count(path, variables=VARIABLES | {"parity": {"parity": "before"}})) == expected(rows)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [("multiple,1,1", "disagrees"), ("multiple,1,", "is blank"), ("multiple,1,9", "not a number born")],
)
def test_a_plurality_that_cannot_weight_its_row_is_refused(tmp_path, line, complaint):
    records = {"row": "baby", "plurality": "n"}
    assert complaint in refusal(count_lines, tmp_path, "type,x,n", "single,1,1", line, records=records)


def test_a_variable_can_be_rescaled_and_banded(tmp_path):
    assert read_column(tmp_path, [360, 366], {"subtract": 360, "divide_by": 12}) == [30, 30.5]  # models centre
    assert read_column(tmp_path, [19, 20, 34, 35, ""], {"bands": [20, 35]}) == ["<20", "20-34", "20-34", "35+", None]
    assert read_column(tmp_path, [0.3], {"divide_by": 0.1, "bands": [3, 4.5]}) == ["3 to <4.5"]
    lines, banded = ["type,x", "single,19", "multiple,25"], {"bands": [20, 35], "reference": "20-34"}
    assert count_lines(tmp_path, *lines, variables={"x": banded}).cells["x"].cat.categories[0] == "20-34"


@needs_shared
@pytest.mark.parametrize("name", ["territories", "parish", "dhs", "mtcars"])
def test_real_registers_give_rs_numbers_of_records_and_events(name):
    study = validate(Study, read_yaml(SHARED / "data" / f"{name}.yaml"), name)
    cells = counts_of(study, SHARED / "data").cells.dropna()
    reference = pd.read_csv(SHARED / "reference" / name / "models.csv").iloc[0]
    records = cells[RECORDS] * cells[SHARE]
    assert (records.sum(), (records * cells[EVENT]).sum()) == pytest.approx((reference["n"], reference["events"]))
