import gzip
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from multibirth.counts.table import BABIES
from multibirth.records.formats import fixed_width, statistical, workbook
from multibirth.records.formats.content import Content
from multibirth.records.sources import Source
from multibirth.study.records import File
from records.made_registers import HEADINGS, VARIABLES, count, count_ordinary, deliveries, expected, refusal, tallied

ROWS = deliveries()


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("births")
    for row, cells in enumerate([list(frame), *frame.astype(object).where(frame.notna(), "").values.tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_sheets(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


WRITERS = {
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode())),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "ods": lambda frame, path: frame.to_excel(path, engine="odf", index=False),
    "xls": write_xls,
    "parquet": lambda frame, path: frame.astype({"tribe": "category", "bmi": "float32"}).to_parquet(path),
    "dta": lambda frame, path: frame.astype({"tribe": "category", "bmi": "float32"}).to_stata(path),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}


@pytest.mark.parametrize("ending", WRITERS)
def test_every_format_gives_the_counts_of_the_csv(tmp_path, ending, monkeypatch):
    monkeypatch.setattr(statistical, "CHUNK_CELLS", 300)
    monkeypatch.setattr(workbook, "BATCH_CELLS", 300)
    frame = pd.DataFrame(ROWS, columns=HEADINGS).assign(bmi=[2.875, 3.1, None] * 40)
    frame.to_csv(tmp_path / "ward.csv", index=False)
    WRITERS[ending](frame, tmp_path / f"ward.{ending}")
    variables = VARIABLES | {"bmi": {}}
    plain, other = (count(tmp_path / f"ward.{end}", variables=variables) for end in ("csv", ending))
    pd.testing.assert_frame_equal(other.cells, plain.cells)
    assert tallied(other) == expected(ROWS)
    assert other.flow == [("rows read", 120)]


@pytest.mark.parametrize("ending", ["xlsx", "ods", "parquet", "dta", "sav", "sas7bdat", "xpt", "csv.gz"])
def test_a_damaged_file_is_refused_by_name(tmp_path, ending):
    path = tmp_path / f"ward.{ending}"
    path.write_bytes(bytes(range(256)))
    assert f"ward.{ending}: it cannot be read" in refusal(count, path)


@pytest.mark.parametrize("ending", ["xlsx", "ods", "parquet", "sav"])
def test_stored_dates_give_an_age(tmp_path, ending):
    born = {"born": [date(1990, 3, 4), date(1980, 3, 5)], "seen": [date(2020, 3, 4)] * 2}
    frame = pd.DataFrame({"type": ["single", "multiple"], "tribe": "a", "bmi": 1.0, **born})
    WRITERS[ending](frame, path := tmp_path / f"ward.{ending}")
    assert count(path, variables={"age": {"between": ["born", "seen"]}}).cells["age"].tolist() == [30, 39]


@pytest.mark.parametrize("ward", ["Iya", "Ìyá"])
def test_fixed_width_text_is_read_by_characters_from_its_layout(tmp_path, ward):
    path = tmp_path / "ward.dat"
    path.write_text("".join(ward + "{:9}{:03}{:13}{:2}{}\r\n".format(*row) for row in ROWS), "utf-8")
    layout = dict(zip(HEADINGS, [[4, 12], [13, 15], [16, 28], [29, 30], [31, 39]], strict=True))
    assert tallied(count(path, records={"layout": layout})) == expected(ROWS)


def test_value_labels_outrank_the_papers_codes_and_user_missing_codes_are_unknown(tmp_path):
    frame = pd.DataFrame([[1, 30, 0, 1, 1], [2, 99, 1, 2, 0]], columns=HEADINGS)
    labels = {
        "type": {1: "Singleton", 2: "Twins"},
        "religion": {0: "Christian", 1: "Traditional"},
        "tribe": {0: "Igbo-Ora", 1: "Ogbomoso"},
    }
    pyreadstat.write_sav(frame, path := tmp_path / "w.sav", variable_value_labels=labels, missing_ranges={"age": [99]})
    assert tallied(count_ordinary(path)) == {
        (0, 30, "Christianity", 1, "Ogbomoso"): 1,
        (1, None, "Traditional", 2, "Igbo-Ora"): 1,
    }


def test_an_unfamiliar_label_is_not_overruled_by_the_papers_code(tmp_path):
    frame = pd.DataFrame([[0, 30, 0, 1, 1], [1, 31, 1, 2, 0]], columns=HEADINGS)
    pyreadstat.write_sav(frame, tmp_path / "w.sav", variable_value_labels={"type": {0: "Mehrling", 1: "Einling"}})
    assert '"Einling" is neither' in refusal(count_ordinary, tmp_path / "w.sav")


def test_a_stored_number_is_not_subject_to_the_decimal_setting(tmp_path):
    write_sheets(tmp_path / "w.xlsx", {"a": [["type", "x"], ["single", 2.875], ["multiple", "2,875"]]})
    counts = count(tmp_path / "w.xlsx", variables={"x": {}}, records={"decimal": "comma"})
    assert counts.cells["x"].tolist() == [2.875, 2.875]


def test_a_sheet_a_year_makes_one_study_and_a_notes_sheet_is_named(tmp_path):
    sheets = {"Notes": [["Kept by the ward"]], "2014": [HEADINGS, *ROWS[:70]], "2015": [HEADINGS, *ROWS[70:]], "x": []}
    write_sheets(tmp_path / "ward.xlsx", sheets)
    counts = count(tmp_path / "ward.xlsx", variables=VARIABLES | {"year": {"source": "sheet"}})
    assert tallied(counts) == expected(ROWS)
    assert counts.cells.groupby("year")[".records"].sum().to_dict() == {"2014": 70, "2015": 50}
    assert any('"Notes"' in note for note in counts.notes)


@pytest.mark.parametrize(
    ("second", "complaint"),
    [
        ([["type", "agee", *HEADINGS[2:]], *ROWS[:3]], 'sheet 2015: there is no column "age"'),
        (ROWS, "sheet 2015: there is no column"),
        ([HEADINGS, *ROWS], "sheet 2015: it holds the same records as ward.xlsx, sheet 2014"),
    ],
)
def test_a_sheet_of_records_is_never_skipped_or_counted_twice(tmp_path, second, complaint):
    write_sheets(path := tmp_path / "ward.xlsx", {"2014": [HEADINGS, *ROWS], "2015": second})
    assert complaint in refusal(count, path)
    assert tallied(count(path, records={"sheets": "2014"})) == expected(ROWS)


def test_a_sheet_that_gathers_the_others_is_refused(tmp_path):
    sheets = {"a": [HEADINGS, *ROWS[:70]], "b": [HEADINGS, *ROWS[70:]], "all": [HEADINGS, *sorted(ROWS)]}
    write_sheets(tmp_path / "ward.xlsx", sheets)
    assert "sheet all: it holds the records of all the others" in refusal(count, tmp_path / "ward.xlsx")


def test_a_hidden_sheet_of_records_must_be_chosen_or_left(tmp_path):
    book = write_sheets(path := tmp_path / "w.xlsx", {"a": [HEADINGS, *ROWS[:70]], "b": [HEADINGS, *ROWS[70:]]})
    book["b"].sheet_state = "hidden"
    book.save(path)
    assert "sheet b: this sheet is hidden" in refusal(count, path)
    assert tallied(count(path, records={"sheets": ["a", "b"]})) == expected(ROWS)


def test_a_workbook_problem_names_the_row_as_the_spreadsheet_shows_it(tmp_path):
    rows = [[], [None, "Ward 3"], [None, *HEADINGS], [None, *ROWS[0]], [], [None, "twn", "#DIV/0!", *ROWS[1][2:]]]
    write_sheets(tmp_path / "ward.xlsx", {"2014": rows})
    message = refusal(count, tmp_path / "ward.xlsx")
    assert 'ward.xlsx, sheet 2014, row 6, column "type": "twn" is neither' in message
    assert 'row 6, column "age": "#DIV/0!" is not a number' in message


def test_cells_merged_down_over_twins_belong_to_both(tmp_path):
    rows = [[], [None, "id", "type", "age", "sex"], [None, 1, "multiple", 30, "M"], [None] * 4 + ["F"]]
    book = write_sheets(path := tmp_path / "ward.xlsx", {"a": [*rows, [None, 2, "single", 25, "F"]]})
    for column in "BCD":
        book["a"].merge_cells(f"{column}3:{column}4")
    book.save(path)
    counts = count(path, variables={"age": {}}, records={"row": "baby", "delivery": "id"})
    assert counts.cells[["age", BABIES]].values.tolist() == [[30, 2], [25, 1]]


def test_a_workbook_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 12_000)
    write_sheets(tmp_path / "ward.xlsx", {"a": [HEADINGS, *ROWS]})
    assert "Save it as CSV" in refusal(count, tmp_path / "ward.xlsx")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("block", [1, 7, 16, 1000])
def test_fixed_width_lines_are_whole_and_numbered_wherever_a_block_ends(tmp_path, monkeypatch, end, block):
    monkeypatch.setattr(fixed_width, "BLOCK_CHARACTERS", block)
    monkeypatch.setattr(fixed_width, "BATCH_ROWS", 2)
    lines = ["a\ttitle", "é single  21", "  multiple34", "", "x single  2", "  multiple34  more"]
    layout = {"type": [3, 10], "age": [11, 12]}

    def read(*more):
        (tmp_path / "a.txt").write_bytes(end.join([*lines, *more]).encode())
        return count({"path": str(tmp_path / "a.txt"), "layout": layout, "header_row": 1}, variables={"age": {}})

    assert read().cells[["age", ".event", ".records"]].values.tolist() == [[21, 0, 1], [34, 1, 2], [2, 0, 1]]
    assert 'row 7, column "age"' in refusal(read, "  single  ?x")
    assert "row 8 has a tab" in refusal(read, "  single  20", "\tsingle  20")


@pytest.mark.parametrize("seed", range(40))
def test_fixed_width_cells_are_the_slices_of_python_s_own_lines(tmp_path, monkeypatch, seed):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(fixed_width, "BLOCK_CHARACTERS", int(random.integers(1, 40)))
    monkeypatch.setattr(fixed_width, "BATCH_ROWS", int(random.integers(1, 6)))
    letters = [*"abc 123" * 3, "\n", "\r", "\r\n", *("é€" if seed % 2 else "")]
    text, above, layout = "".join(random.choice(letters, random.integers(200))), seed % 3, {"a": (1, 2), "b": (4, 9)}
    (path := tmp_path / "a.txt").write_bytes(text.encode())
    source = Source(path, File(path=path.name, layout=layout, header_row=above or None))
    (table,) = fixed_width.tables(Content.of(source), set())
    found = [
        row
        for batch in table.batches([0, 1])
        for row in zip(batch.rows, *(cells.to_pylist() for cells in batch.cells.values()), strict=True)
    ]
    assert found == [(row, line[:2], line[3:9]) for row, line in enumerate(text.splitlines(), 1)][above:]
