"""Files that look fine and were once read wrongly, or refused for the wrong reason."""

import struct
import zipfile
import zlib
from datetime import date, timedelta

import inflate64
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import shapefile
import xlwt
from odf.opendocument import load
from odf.table import TableCell, TableRow

import multibirth
from multibirth.counts.table import EVENT, RECORDS, cases_of, known_of
from records.made_registers import (
    HEADINGS,
    coding_of,
    count,
    count_ordinary,
    deliveries,
    expected,
    read_column,
    refusal,
    study_counts_of,
    tallied,
    write_csv,
)
from registers import overall
from shared_material import ROOT, SHARED, needs_shared

ROWS = deliveries()
FRAME = pd.DataFrame(ROWS, columns=HEADINGS)
DAYS = [date(2014, 1, 3) + timedelta(6 * at) for at in range(len(ROWS))]
YEARS = pd.Series([day.year for day in DAYS]).value_counts().to_dict()
YEAR = {"year": {"year_of": "day"}}
CLEAN = {"age": -0.01057, "parity": -0.14626}


def years(path, **records):
    return count(path, variables=YEAR, records=records).cells.groupby("year")[RECORDS].sum().to_dict()


@needs_shared
@pytest.mark.parametrize(
    ("case", "counts", "estimates"),
    [
        ("dbf/ward.dbf", (120, 20), {}),
        ("encoding-name/study.yaml", (120, 20), CLEAN),
        ("fixed-width-bom/study.yaml", (120, 20), CLEAN),
        ("footer-of-one-word-lines/study.yaml", (74_049, 1198), {}),
        ("gestation-taken-for-age/ward.csv", (120, 20), {"age": 0.02094}),
        ("labelled-number-read-as-code/study.yaml", (120, 20), {"intercept": -0.90979}),
        ("multiline-note-with-commas/ward.csv", (120, 20), {}),
        ("or-higher-plurality/study.yaml", (74_049, 1198), {}),
        ("plurality-in-other-words/study.yaml", (120, 20), CLEAN),
        ("plurality-word-multiple/study.yaml", (120, 20), CLEAN),
        ("spss-bad-date-in-unused-column/ward.sav", (120, 20), {}),
        ("spss-user-missing-as-blank/study.yaml", (110, 20), {}),
        ("stata-date-display-format/between.yaml", (120, 20), CLEAN),
        ("text-named-xls/ward.xls", (120, 20), {}),
        ("xlsx-hidden-column/ward.xlsx", (120, 20), {"age": 0.02094}),
        ("xlsx-merged-block/study.yaml", (120, 20), CLEAN),
        ("zipped-csv/ward.zip", (120, 20), {}),
    ],
)
def test_a_shared_case_gives_its_right_answer(case, counts, estimates):
    tables = multibirth.analyse(SHARED / "cases" / case)
    found = tables["coefficients"].query("link == 'logit'").set_index("term")["estimate"]
    assert overall(tables) == counts
    assert found[list(estimates)].to_dict() == pytest.approx(estimates, abs=1e-5)


@needs_shared
@pytest.mark.parametrize(
    "case",
    [
        "date-ddmmyyyy/study",
        "sas-date-format/worddate",
        *(f"stata-date-display-format/{name}" for name in ("dmy", "mdy", "redcap", "td")),
        *(f"xlsx-1904/{name}" for name in ("general", "formatted", "old")),
    ],
)
def test_a_shared_case_gives_its_right_years(case):
    rates = multibirth.analyse(SHARED / "cases" / f"{case}.yaml")["rates"].query("variable == 'year'")
    assert dict(zip(rates["level"], rates["events"] + rates["nonevents"], strict=True)) == {"2014": 58, "2015": 62}


@needs_shared
@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("babies-hidden-by-a-baby-variable/study.yaml", "look like babies"),
        ("babies-not-adjacent/study.yaml", "a delivery or a baby"),
        ("ditto-marks/ward.csv", "in row 6, a quotation mark"),
        ("html-named-xls/ward.xls", "a web page"),
        ("labelled-number-read-as-code/banded.sav", '"1-2" is not a number'),
        ("suppressed-count/study.yaml", "records.filters"),
        ("utf16-bom/ward.txt", "--encoding"),
        ("xlsx-error-as-level/ward.xlsx", "a spreadsheet's error"),
        (
            "xlsx-formula-no-saved-value/ward.xlsx",
            'rows 92, 93, 94, 95, 96 and 25 more, column "type": the cell holds a',
        ),
    ],
)
def test_a_shared_case_is_refused_for_its_true_cause(case, cause):
    assert cause in refusal(multibirth.analyse, SHARED / "cases" / case)


@pytest.mark.parametrize(
    ("ending", "shown_as", "day_zero", "steps"),
    [
        *(("dta", each, date(1960, 1, 1), 1) for each in ("%tdDD/NN/CCYY", "%-td", "%dD_m_Y", "%10.0g")),
        ("dta", "%tcDD/NN/CCYY_HH:MM", date(1960, 1, 1), 86_400_000),
        *(("xpt", each, date(1960, 1, 1), 1) for each in ("WEEKDATX29.", "DDMMYYS10.", "NLDATE20.", "BEST12.")),
        ("xpt", "E8601DT19.", date(1960, 1, 1), 86_400),
        *(("sav", each, date(1582, 10, 14), 86_400) for each in ("SDATE10", "MOYR8", "DATETIME20")),
    ],
)
def test_a_statistical_packages_dates_are_right_in_any_display_format(tmp_path, ending, shown_as, day_zero, steps):
    frame = FRAME.assign(day=[float((day - day_zero).days * steps) for day in DAYS])
    write = {"dta": pyreadstat.write_dta, "xpt": pyreadstat.write_xport, "sav": pyreadstat.write_sav}[ending]
    write(frame, path := tmp_path / f"ward.{ending}", variable_format={"day": shown_as})
    assert years(path) == YEARS


def test_numbers_of_days_from_an_unknown_day_are_refused(tmp_path):
    FRAME.assign(day=[(day - date(1960, 1, 1)).days for day in DAYS]).to_csv(path := tmp_path / "a.csv", index=False)
    assert "records.day_zero: 1960-01-01" in refusal(years, path)
    assert years(path, day_zero="1960-01-01") == YEARS
    FRAME.assign(day=[(day - date(1899, 12, 30)).days for day in DAYS]).to_stata(path := tmp_path / "a.dta")
    assert "records.day_zero: 1899-12-30" in refusal(years, path)


def test_bare_dates_in_an_old_mac_workbook_count_from_1904(tmp_path):
    book = xlwt.Workbook()
    book.dates_1904, sheet = True, book.add_sheet("births")
    for at, cells in enumerate(
        [["type", "day"], *([row[0], (day - date(1904, 1, 1)).days] for row, day in zip(ROWS, DAYS, strict=True))]
    ):
        sheet.write(at, 0, cells[0])
        sheet.write(at, 1, cells[1])
    book.save(tmp_path / "ward.xls")
    assert years(tmp_path / "ward.xls") == YEARS


def test_dates_without_separators_are_read_even_when_a_zero_was_lost(tmp_path):
    cells = ["27032014", "3012015", "20140327", "03JAN2016:00:00:00", "20121999"]
    assert read_column(tmp_path, cells, {"year_of": "x"}, dates="day_first") == [2014, 2015, 2014, 2016, 1999]


@pytest.mark.parametrize(
    ("labels", "outcome"),
    [
        ({0: "none", 5: "5+"}, 0),
        ({at: str(at + 10) for at in range(6)}, 10),
        ({0: "nulliparous", 1: "primiparous", 2: "multiparous"}, '"primiparous" is not a number'),
        ({at: f"{2 * at}-{2 * at + 1}" for at in range(6)}, '"0-1" is not a number'),
    ],
)
def test_a_labelled_number_is_its_label_unless_the_two_agree(tmp_path, labels, outcome):
    pyreadstat.write_dta(FRAME, path := tmp_path / "ward.dta", variable_value_labels={"parity": labels})
    if isinstance(outcome, str):
        assert outcome in refusal(count, path)
    else:
        assert tallied(count(path)) == expected([[*row[:3], row[3] + outcome, row[4]] for row in ROWS])


def test_statas_own_missing_codes_are_unknown_even_where_a_blank_has_a_meaning(tmp_path):
    frame = FRAME.assign(
        type=pd.Series(["a", "a", *np.where(FRAME["type"][2:] == "multiple", 1.0, np.nan).tolist()], dtype=object)
    )
    pyreadstat.write_dta(frame, path := tmp_path / "ward.dta", missing_user_values={"type": ["a"]})
    cells = count(path, outcome={"column": "type", "event": [1], "nonevent": [""]}).cells
    assert cells[RECORDS][cells[EVENT].isna()].sum() == 2 and cells[RECORDS].sum() == len(ROWS)


def test_a_cell_merged_downwards_in_opendocument_fills_its_rows(tmp_path):
    rows = [ROWS[0], [ROWS[1][0], None, *ROWS[1][2:]], *ROWS[2:]]
    pd.DataFrame(rows, columns=HEADINGS).to_excel(path := tmp_path / "ward.ods", engine="odf", index=False)
    book = load(path)
    book.getElementsByType(TableRow)[1].getElementsByType(TableCell)[1].setAttribute("numberrowsspanned", 2)
    book.save(path)
    assert tallied(count(path)) == expected([ROWS[0], [ROWS[1][0], ROWS[0][1], *ROWS[1][2:]], *ROWS[2:]])


def test_what_a_workbook_hides_is_told(tmp_path):
    FRAME.to_excel(path := tmp_path / "ward.xlsx", index=False, startcol=1)
    book = openpyxl.load_workbook(path)
    book.active.row_dimensions[5].hidden = book.active.column_dimensions["C"].hidden = True
    book.save(path)
    counts = count(path)
    assert tallied(counts) == expected(ROWS)
    assert [n for n in counts.notes if "column" in n] == ['The column "age" was read, though the workbook hides it.']
    assert any(note.startswith("Rows that the workbook hides") for note in counts.notes)


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#NAME?", "#¡VALOR!", "Err:502", "########"])
def test_a_spreadsheets_error_is_neither_a_level_nor_an_identifier(tmp_path, error):
    FRAME.assign(tribe=[error] * 6 + list(FRAME["tribe"][6:])).to_csv(path := tmp_path / "a.csv", index=False)
    assert "a spreadsheet's error" in refusal(count_ordinary, path)
    assert "names nothing" in refusal(count, path, variables={"age": {}}, cluster="tribe")


@pytest.mark.parametrize("heading", ["Age at birth (weeks)", "Age [father]", "Age (days)"])
def test_anothers_age_is_not_taken_for_the_mothers(tmp_path, heading):
    FRAME.rename(columns={"age": heading}).to_csv(path := tmp_path / "a.csv", index=False)
    assert 'there is no column "mother\'s age"' in refusal(count_ordinary, path)


def test_weeks_under_the_heading_of_an_age_are_not_guessed_to_be_years(tmp_path):
    FRAME.assign(age=37 + FRAME["age"] % 5).rename(columns={"age": "Age at birth"}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    assert "weeks of gestation" in refusal(count_ordinary, path)


def write_deflate64(path, content):
    """Python's zipfile cannot write this method, so the packed bytes are stored and their headers then corrected."""
    deflater = inflate64.Deflater()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Ward 3/ward.csv", deflater.deflate(content) + deflater.flush())
    packed = bytearray(path.read_bytes())
    for method in (8, packed.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", packed, method, 9)
        struct.pack_into("<I", packed, method + 6, zlib.crc32(content))
        struct.pack_into("<I", packed, method + 14, len(content))
    path.write_bytes(packed)


def test_a_deflate64_archive_is_read_and_a_damaged_one_is_refused(tmp_path):
    rows = deliveries(40_000)
    write_deflate64(path := tmp_path / "ward.zip", pd.DataFrame(rows, columns=HEADINGS).to_csv(index=False).encode())
    assert tallied(count(path)) == expected(rows)
    path.write_bytes(path.read_bytes()[:30_000] + b"damage" + path.read_bytes()[30_006:])
    assert "not a whole ZIP archive" in refusal(count, path)


def test_the_records_are_picked_from_among_an_archives_papers(tmp_path):
    FRAME.to_stata(tmp_path / "WARD.DTA", write_index=False)
    with zipfile.ZipFile(path := tmp_path / "ward.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "WARD.DTA", "WARD.DTA")
        for name in ("WARD.DO", "WARD.MAP", "readme.txt", "__MACOSX/._WARD.DTA"):
            archive.writestr(name, "about the file")
    assert tallied(count(path)) == expected(ROWS)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.csv", FRAME[:60].to_csv(index=False))
    assert "records.member: WARD.DTA" in refusal(count, path)
    assert tallied(count(path, records={"member": "other.csv"})) == expected(ROWS[:60])


def test_a_dbase_table_loses_its_deleted_records_and_no_others(tmp_path):
    with shapefile.Writer(dbf=tmp_path / "ward.dbf") as table:
        for heading in HEADINGS:
            table.field(heading.upper(), "N" if heading in ("age", "parity") else "C", 12)
        for row in ROWS:
            table.record(*row)
    content = bytearray((path := tmp_path / "ward.dbf").read_bytes())
    content[struct.unpack_from("<H", content, 8)[0]] = ord("*")
    path.write_bytes(content)
    assert tallied(count(path)) == expected(ROWS[1:])
    path.write_bytes(content[:-500])
    assert "cut short" in refusal(count, path)


@pytest.mark.parametrize("name", ["ward.rds", "ward.RData"])
def test_rs_files_are_read_with_their_factors_dates_and_labels(name):
    variables = {"age": {}, "town": {"open_levels": True}, "parity": {}, "twin": {"levels": ["TRUE", "FALSE"]}}
    variables |= {"year": {"year_of": "day"}, "then": {"year_of": "moment"}}
    assert tallied(count(ROOT / "tests/records/from_r" / name, variables=variables), list(variables)) == {
        (0.0, 31, "São Paulo", 0, "FALSE", 2014, 2014): 1,
        (1.0, None, "Ibadan", 1, "TRUE", 2015, 2015): 1,
        (0.0, 24, None, 2, "FALSE", None, None): 1,
        (None, 40, "Ibadan", None, None, 1890, 2016): 1,
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ward.csv", b"PK\x03\x04\0\0", "a ZIP archive"),
        ("ward.csv", b"\x1f\x8b\x08\0", "gzip"),
        ("ward.pdf", b"%PDF-1.7", "a PDF"),
        ("ward.accdb", b"\0\x01\0\0Standard ACE DB", "Access"),
        ("DNPB2000.dbc", b"\x03\x64\0\0", "DATASUS"),
        ("ward.xls", b'<?xml version="1.0"?><Workbook>', "XML"),
        ("ward.zip", b"PK\x03\x04 cut short", "not a whole ZIP"),
        ("ward.rds", b"not R", "a file of R's"),
        ("ward.dbf", b"not dBase", "dBase"),
    ],
)
def test_a_file_that_is_not_read_is_called_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    message = refusal(multibirth.analyse, tmp_path / name)
    assert cause in message and "encoding" not in message


def test_a_formula_is_arithmetic_as_it_is_taught(tmp_path):
    FRAME.rename(columns={"age": "mother's age"}).assign(**{"in": [62, 99] * 60}).to_csv(
        path := tmp_path / "a.csv", index=False
    )
    formula = {"formula": "-2 ^ 2 + 703 * `mother's age` / in ^ 2 - (parity - 1) / .5e1", "missing": [99]}
    found = count(path, variables={"x": formula}).cells
    right = (-4 + 703 * FRAME["age"] / 62**2 - (FRAME["parity"] - 1) / 5)[::2]
    assert sorted(found["x"].repeat(found[RECORDS]).dropna()) == pytest.approx(sorted(right))
    assert "gives no number" in refusal(count, path, variables={"x": {"formula": "in / parity"}})
    assert "outside the possible range" in refusal(
        count, path, variables={"x": {"formula": "in * 2", "range": [0, 150]}}
    )


@pytest.mark.parametrize("formula", ["__import__('os')", "age.real", "log(age)", "age ** 2", "age +", "2 + 2", "()"])
def test_a_formula_that_is_more_than_arithmetic_is_refused(tmp_path, formula):
    assert "variables.x.formula" in refusal(count, tmp_path / "a.csv", variables={"x": {"formula": formula}})


@pytest.mark.parametrize(
    ("variable", "stray", "sound", "value"),
    [
        ({"levels": {"Ibadan": ["0901"], "Ife": ["0902"]}}, "1{:03}", "0902", "Ife"),
        ({"range": [10, 60]}, "7{:03}", "32 yrs", 32),
        ({"year_of": "x"}, "ward {}", "2014-03-27", 2014),
    ],
)
def test_a_sound_value_is_read_after_any_number_of_stray_ones(tmp_path, variable, stray, sound, value):
    cells = [*map(stray.format, range(500)), sound]
    assert read_column(tmp_path, cells, variable | {"stray_values": "unknown"}) == [None] * 500 + [value]


def test_a_babys_outcome_is_read_after_any_number_of_stray_words(tmp_path):
    words = [*(f"P{code}" for code in range(500)), *["died", "lived"] * 10]
    rows = [[["single", "multiple"][at % 3 == 0], at, word] for at, word in enumerate(words)]
    outcome = {"column": "fate", "event": ["died"], "nonevent": ["lived"], "stray_values": "unknown"}
    coding = coding_of(
        write_csv(tmp_path / "fates.csv", rows, ["type", "index", "fate"]),
        records={"row": "baby", "assume_twins": True},
        variables={"index": {}},
        babies={"outcomes": {"death": outcome}},
    )
    babies = study_counts_of(coding).babies
    assert [babies.cells[RECORDS] @ babies.cells[each("death")] for each in (known_of, cases_of)] == [20, 10]


@pytest.mark.parametrize("spelling", ["{}", "H-{}"])
def test_identifiers_that_seldom_repeat_are_still_joined_and_their_blanks_named(tmp_path, spelling):
    rows = [[spelling.format(at), "single", 20 + at % 20] for at in range(3000)]
    for at in range(9000, 9040):
        rows += [[spelling.format(at), "multiple", 30], [f" {spelling.format(at).lower()}", "multiple", 30]]
    keys = {"records": {"row": "baby", "delivery": ["mother"]}, "variables": {"age": {}}}
    cells = count(write_csv(tmp_path / "a.csv", rows, ["mother", "type", "age"]), **keys).cells
    assert cells.groupby(EVENT)[RECORDS].sum().tolist() == [3000, 40]
    rows += [["", "single", 25]] * 400
    message = refusal(count, write_csv(tmp_path / "b.csv", rows, ["mother", "type", "age"]), **keys)
    assert 'rows 3082, 3083, 3084, 3085, 3086 and 395 more, column "mother": the cell is blank' in message
    assert "further" not in message
