import csv
import random

import pandas as pd
import pytest

from multibirth.records.formats import delimited
from records.made_registers import (
    HEADINGS,
    count,
    count_ordinary,
    deliveries,
    expected,
    read_column,
    refusal,
    tallied,
    write_csv,
)

ROWS = deliveries()
LINES = [",".join(map(str, row)) for row in [HEADINGS, *ROWS]]
CLEAN = "\n".join(LINES) + "\n"


def read_text(folder, text, **keys):
    (folder / "ward.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return count(folder / "ward.csv", **keys)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + CLEAN.replace("\n", "\r\n"), id="windows"),
        pytest.param(CLEAN.replace("\n", "\r").strip(), id="old mac"),
        pytest.param("sep=;\n" + CLEAN.replace(",", ";").replace(";3;", ";3,0;"), id="semicolons"),
        pytest.param(CLEAN.upper().replace(",", " ,\u00a0"), id="case and spaces"),
        pytest.param(CLEAN.replace("\n", "\n\n,,,,\n  \n"), id="empty rows"),
        pytest.param("Labour ward, 2014\nPrinted:,today\n\n" + CLEAN, id="title"),
        pytest.param(b"H\xf4pital\n" + CLEAN.encode(), id="foreign bytes in the title"),
        pytest.param(LINES[0] + "\n" + ",\n".join(LINES[1:]) + ",", id="rows end in a comma"),
        pytest.param("".join(line + "," * (at % 3) + "\n" for at, line in enumerate(LINES)), id="some do"),
        pytest.param(CLEAN.replace(",2,", ",2.0,").replace(",1,", ",01,").replace(",32,", ",32 yrs,"), id="numbers"),
        pytest.param(CLEAN.replace("Igbo-Ora", "igbo ora").replace("age", "Age (years)"), id="spellings"),
    ],
)
def test_a_file_as_really_saved_gives_the_clean_files_counts(tmp_path, text):
    clean, messy = read_text(tmp_path, CLEAN), read_text(tmp_path, text)
    pd.testing.assert_frame_equal(messy.cells, clean.cells)
    assert (messy.flow, messy.notes) == (clean.flow, clean.notes)


@pytest.mark.parametrize("seed", range(8))
def test_no_row_is_lost_or_misnumbered_wherever_a_block_ends(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", chance.randint(150, 900))
    remarks = ["", "a, b", 'said "no"', "one\ntwo", "one\r\n\r\ntwo\nthree", "Ọ̀yọ́"]
    rows = [[*row, chance.choice(remarks)] for row in ROWS[:50]]
    for _ in range(5):
        rows.insert(chance.randrange(len(rows)), [])
    dialect = {"delimiter": chance.choice(",;\t|"), "quoting": chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    path = write_csv(tmp_path / "ward.csv", rows, [*HEADINGS, "remarks"], **dialect)
    assert tallied(count(path)) == expected(ROWS[:50])
    rows.insert(at := chance.randrange(len(rows)), ["twn", *ROWS[0][1:], ""])
    write_csv(path, rows, [*HEADINGS, "remarks"], **dialect)
    assert f'ward.csv, row {at + 2}, column "type": "twn"' in refusal(count, path)


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("Total,3400,,250,", "totals rows"),
        (",,,,TOTAL", "totals rows"),
        ("January total,31", "totals rows"),
        (LINES[0].upper(), "repeated headings"),
        ("Source: the labour ward", "notes between the rows"),
        (",(years),,-,", "notes between the rows"),
    ],
)
def test_a_row_that_is_no_record_is_left_out_and_counted(tmp_path, line, step):
    counts = read_text(tmp_path, "\n".join([*LINES[:9], line, *LINES[9:]]))
    assert tallied(counts) == expected(ROWS)
    assert counts.flow == [("rows read", 121), (f"after removing {step}", 120)]


def test_a_totals_row_is_known_by_an_unused_column_but_a_clinical_total_is_a_record(tmp_path):
    text = "name,y,x,tear\nTotal hysterectomy,0,1,\nb,1,2,total\nTotal,1,3,\n"
    counts = read_text(tmp_path, text, outcome={"column": "y", "event": 1, "nonevent": 0}, variables={"x": {}})
    assert counts.cells["x"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["single,30,Islam,1"], "row 5: the row is ragged"),
        (["single;30;Islam;1;Igbo Ora"], "row 5: the row is ragged"),
        (["single,30,5,Islam,1,Ogbomoso"], "row 5: the row is ragged"),
        (['single,30,Islam,1,"Ogbomoso'], "in row 5, a quotation mark"),
        (['single,30,",1,Ogbomoso'] * 2, "in row 5, a quotation mark"),
    ],
)
def test_a_row_whose_cells_have_slipped_is_refused(tmp_path, lines, complaint):
    assert complaint in refusal(read_text, tmp_path, "\n".join([*LINES[:4], *lines, *LINES[4:]]))


def test_records_above_the_headings_are_not_taken_for_a_title(tmp_path):
    assert "row 1 looks like a record" in refusal(read_text, tmp_path, "\n".join([LINES[1], *LINES]))


def test_a_duplicate_heading_is_refused_where_it_is_read(tmp_path):
    rows = [[*row, 1, 2] for row in ROWS]
    assert "duplicate" in refusal(count, write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "Age ", "sign"]))
    assert tallied(count(write_csv(tmp_path / "a.csv", rows, [*HEADINGS, "sign", "sign"]))) == expected(ROWS)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    text, variables = "type,town\nsingle,Sokodé\nmultiple,Kara\n".encode(encoding), {"town": {"open_levels": True}}
    assert "records.encoding" in refusal(read_text, tmp_path, text, variables=variables)
    counts = read_text(tmp_path, text, variables=variables, records={"encoding": encoding})
    assert counts.cells["town"].tolist() == ["Sokodé", "Kara"]


def test_numbers_are_read_as_typed(tmp_path):
    cells = [" 32 ", "32.0", "032", "32 yrs", "32Y", "+32", "3.2e1", "32,5", "−1", "1,234,567.5", "", "99.0", "n/a"]
    values = read_column(tmp_path, cells, {"missing": [99, "N/A"]})
    assert values == [*[32] * 7, 32.5, -1, 1234567.5, None, None, None]


@pytest.mark.parametrize(
    "cell", ["inf", "nan", "NA", "2+1", "3 kg", "30-34", "1e999", "1_000", "0x10", "3..2", "1,2,3"]
)
def test_what_is_not_a_number_is_never_blanked(tmp_path, cell):
    assert f'column "x": "{cell}"' in refusal(read_column, tmp_path, [cell], {})


def test_years_are_not_stripped_from_a_variable_in_months(tmp_path):
    assert read_column(tmp_path, ["300 months"], {"unit": "month"}) == [300]
    assert "not a number" in refusal(read_column, tmp_path, ["25 yrs"], {"unit": "month"})


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (["2.875"], ",", [2.875]),
        (["2,875", "2,62"], ";", [2.875, 2.62]),
        (["857,703", "1,057,703"], ",", [857703, 1057703]),
        (["3.250", "3.100,5"], ";", [3250, 3100.5]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(tmp_path, cells, delimiter, values):
    assert read_column(tmp_path, cells, {}, delimiter=delimiter) == values


@pytest.mark.parametrize(("cell", "delimiter", "as_comma"), [("3,250", ",", 3.25), ("3.250", ";", 3250)])
def test_a_number_that_may_be_thousands_is_refused_until_the_mark_is_stated(tmp_path, cell, delimiter, as_comma):
    assert "records.decimal" in refusal(read_column, tmp_path, [cell], {}, delimiter=delimiter)
    assert read_column(tmp_path, [cell], {}, delimiter=delimiter, decimal="comma") == [as_comma]


def test_obstetric_parity_is_the_number_after_p(tmp_path):
    cells = ["G3P2", "P2+1", "2+1", "g4 p2 a1", "P2⁺¹", "P2¹", "P2+0 (2A)", "para 0", "nullip", "P10", "primip"]
    assert read_column(tmp_path, cells, {"values": {"primip": 0}}, name="para") == [*[2] * 7, 0, 0, 10, 0]


@pytest.mark.parametrize("cell", ["G3", "5+", "G3P2012", "primip", "99", "-1", "1.5"])
def test_a_parity_in_doubt_is_refused(tmp_path, cell):
    assert f'"{cell}"' in refusal(read_column, tmp_path, [cell], {}, name="parity")


def test_dates_are_read_in_their_usual_forms(tmp_path):
    cells = ["2014-03-04", "2014-03-04T23:55:00", "4 March 2014", "Mar 4th, 2014", "04MAR2014", "4-Mar-14", "41702"]
    rows = [["single", "5/3/1984", cell] for cell in [*cells, "20140304", "04.03.14"]]
    path = write_csv(tmp_path / "a.csv", [*rows, ["multiple", "28/02/84", "4/3/2014 1:05 pm"]], ["type", "dob", "day"])
    counts = count(path, variables={"age": {"between": ["dob", "day"]}, "year": {"year_of": "day"}})
    assert tallied(counts, ["age", "year"]) == {(0, 29, 2014): 9, (1, 30, 2014): 1}
    assert "Dates written in numbers were read with the day first." in counts.notes


def test_an_ambiguous_order_of_day_and_month_is_refused_until_stated(tmp_path):
    rows = [[kind, "02/05/1984", "04/03/2014"] for kind in ("single", "multiple")]
    path, variables = write_csv(tmp_path / "a.csv", rows, ["type", "a", "b"]), {"age": {"between": ["a", "b"]}}
    assert "records.dates: day_first" in refusal(count, path, variables=variables)
    for order, age in [("day_first", 29), ("month_first", 30)]:
        assert set(count(path, variables=variables, records={"dates": order}).cells["age"]) == {age}


def test_the_order_of_dates_may_be_settled_far_down_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
    assert set(read_column(tmp_path, ["01/02/2014"] * 60 + ["02/25/2014"], {"year_of": "x"})) == {2014}


def test_ordinary_names_and_values_need_no_study_file(tmp_path):
    headings = ["S/N", "Town", "Mother’s Age", "Para", "RELIGION", "Type of birth"]
    rows = [
        [1, "igbo ora", "32 yrs", "G3P2", "Muslim", "Twins"],
        [2, "Ibadan", 25, 0, "christian ", "singleton"],
        [3, "IBADAN", "N/A", 1, "None", "Triplets"],
        [4, 0, 20, 1, "unknown", 0],
    ]
    counts = count_ordinary(write_csv(tmp_path / "ward.csv", rows, headings))
    assert list(tallied(counts)) == [
        (1, 32, "Islam", 2, "Igbo-Ora"),
        (0, 25, "Christianity", 0, "Ibadan"),
        (1, None, "None", 1, "Ibadan"),
        (0, 20, None, 1, "Ogbomoso"),
    ]
    assert list(counts.cells["tribe"].cat.categories) == ["Ogbomoso", "Igbo-Ora", "Ibadan"]


def test_a_hospital_elsewhere_inherits_none_of_the_papers_towns(tmp_path):
    text = CLEAN.replace("Ogbomoso", "Kano").replace("Igbo-Ora", "Abuja")
    (tmp_path / "ward.csv").write_text(text)
    assert list(count_ordinary(tmp_path / "ward.csv").cells["tribe"].cat.categories) == ["Abuja", "Kano"]


@pytest.mark.parametrize(
    "changes",
    [
        {"single": "1", "multiple": "2"},
        {"Islam": "1", "Christianity": "2"},
        {"single": "0", "multiple": "1", "type": "outcome"},
        {"single": "0", "multiple": "1", "type": "plurality"},
        {"single": "1", "multiple": "0", "type": "type (0=twins)"},
        {"Islam": "Muslem"},
    ],
    ids=str,
)
def test_without_a_study_file_a_code_in_doubt_is_refused_with_a_pointer_to_init(tmp_path, changes):
    text = CLEAN
    for old, new in changes.items():
        text = text.replace(old, new)
    (tmp_path / "ward.csv").write_text(text)
    assert "multibirth init ward.csv" in refusal(count_ordinary, tmp_path / "ward.csv")


def test_a_number_of_babies_needs_no_direction(tmp_path):
    (tmp_path / "w.csv").write_text(CLEAN.replace("single", "1").replace("multiple", "2").replace("type", "Plurality"))
    assert tallied(count_ordinary(tmp_path / "w.csv")) == expected(ROWS)
