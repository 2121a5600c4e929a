import base64
import re
from xml.etree import ElementTree

import docx
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import multibirth
from registers import ward, write_study

NASTY = {"West": "=1+1", "East": "<script>x</script> $5-$9 _\\frac"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    variables = {"age": {}, "town": {"levels": list(NASTY.values())}}
    rows = ward().replace(NASTY).assign(mother=[f"MRN-{n:05}" for n in range(300)] * 2)
    study = write_study(folder, rows, variables=variables, model="age * town", cluster="mother", title="<b>Ward</b>")
    multibirth.run(study, folder / "out", exports=True)
    return folder / "out"


def test_text_from_records_stays_text_in_the_page_and_its_figures(out):
    page = (out / "reports/ward.html").read_text()
    assert "<script>x" not in page and "<b>Ward" not in page and "&lt;script&gt;x" in page
    figures = [ElementTree.fromstring(base64.b64decode(svg)) for svg in re.findall(r'base64,([^"]+)', page)]
    assert any("$5-$9" in "".join(figure.itertext()) for figure in figures)
    assert not [part for figure in figures for part in figure.iter() if part.tag.endswith("script")]


def test_no_cell_of_a_workbook_or_csv_is_a_formula(out):
    cells = [cell for sheet in openpyxl.load_workbook(out / "reports/ward.xlsx") for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"} and "=1+1" in {cell.value for cell in cells}
    assert "'=1+1" in set(pd.read_csv(out / "results/ward/rates.csv")["level"])


def test_word_and_excel_hold_the_pages_tables_and_numbers(out):
    tables, book = docx.Document(out / "reports/ward.docx").tables, openpyxl.load_workbook(out / "reports/ward.xlsx")
    assert len(tables) - 1 == len(book.sheetnames) == (out / "reports/ward.html").read_text().count("<table")
    intercept = pd.read_csv(out / "results/ward/coefficients.csv")["estimate"][0]
    sheet = next(sheet for sheet in book if "Regression of" in sheet["A1"].value)
    table = next(table for table in tables if table.cell(0, 1).text == "Estimate")
    assert sheet["B5"].value == round(intercept, 3) == float(table.cell(2, 1).text.replace("−", "-"))


def test_each_figure_is_also_a_vector_and_a_300_dpi_file(out):
    folder, count = out / "reports/ward.figures", (out / "reports/ward.html").read_text().count("<figure")
    assert [len(list(folder.glob(f"*.{ending}"))) for ending in ("svg", "pdf", "png")] == [count] * 3
    assert Image.open(folder / "figure_1_flow.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_no_output_holds_an_identifier_and_no_shared_one_a_path(out):
    for path in (path for path in out.rglob("*") if path.is_file()):
        assert b"MRN-" not in path.read_bytes(), path
    for name in ("reports/ward.html", "reports/ward.site.json", "results/ward/provenance.json"):
        assert str(out.parent) not in (out / name).read_text()
