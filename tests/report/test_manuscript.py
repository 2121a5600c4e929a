import io
import re
from pathlib import Path

import docx
import pytest
import yaml

import multibirth.report
from multibirth.figures.catalogue import draw_all
from multibirth.report.blocks import Figure, Table
from multibirth.report.manuscript import manuscript
from multibirth.report.word import as_word
from pages import document_of, results_of
from registers import twin_study

REPORT = Path(multibirth.report.__file__).parent
CITATION = r"[(;] ?((?:van |von )?[A-Z][\w, ]+? (?:19|20)\d\d)\)"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    study = twin_study(tmp_path_factory.mktemp("manuscript"))
    results, page = results_of(study), document_of(study, figures=True)
    pictures = {name: files["png"] for name, files in draw_all(results, ("png",), 40).items()}
    return page, docx.Document(io.BytesIO(as_word(manuscript(results, page), pictures)))


def full_text(paragraph):
    """With its fields."""
    return "".join(part.text for part in paragraph._p.xpath(".//w:t"))


def under(word, title):
    parts = {}
    for paragraph in word.paragraphs:
        if paragraph.style.name == "Heading 1":
            own = parts.setdefault(paragraph.text, [])
        elif parts:
            own.append(paragraph.text)
    return parts[title]


def test_it_has_a_journals_parts_and_a_structured_abstract_with_the_pages_rate(made):
    page, word = made
    titles = [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == "Heading 1"]
    expected = "Abstract, Introduction, Methods, Results, Discussion, Declarations, References, STROBE checklist"
    assert titles[:8] == expected.split(", ")
    abstract = under(word, "Abstract")
    assert [text for text in abstract if " " not in text] == ["Background", "Methods", "Results", "Conclusions"]
    assert page.sections[0].blocks[0].items[1] in abstract[abstract.index("Results") + 1]
    assert len(" ".join(abstract).split()) < 350 and "Calculator" not in under(word, "Results")


def test_every_table_and_figure_of_the_page_is_there_under_its_caption(made):
    page, word = made
    captions = [full_text(paragraph) for paragraph in word.paragraphs if paragraph.style.name == "Caption"]
    assert captions == [f"{block.label}. {block.caption}" for block in page.numbered]
    tables = [table for table in word.tables if table.cell(0, 0).text != "Item"]
    for table, block in zip(tables, page.blocks(Table), strict=True):
        assert [
            [cell.text for cell in row.cells][: len(own)] for row, own in zip(table.rows[1:], block.rows, strict=True)
        ] == block.rows
    assert [shape._inline.docPr.get("descr") for shape in word.inline_shapes] == [
        each.alt for each in page.blocks(Figure)
    ]


def test_the_references_are_those_that_the_methods_cite(made):
    cited, listed = set(re.findall(CITATION, " ".join(under(made[1], "Methods")))), under(made[1], "References")
    assert len(cited) == len(listed) >= 10
    for name in cited:
        assert any(entry.startswith(name.split()[0].rstrip(",")) and name[-4:] in entry for entry in listed), name


def test_every_source_that_any_report_may_cite_has_an_entry_and_every_entry_is_cited():
    files = [*REPORT.rglob("*.py"), REPORT.parent / "study/design.py"]
    code, known = "".join(path.read_text() for path in files), yaml.safe_load((REPORT / "references.yaml").read_bytes())
    assert set(re.findall(CITATION, code)) <= set(known) and all(name in code for name in known)


def test_the_checklist_has_all_22_items_and_points_only_to_what_is_there(made):
    page, word = made
    rows = {
        row.cells[0].text: row.cells[1].text for row in next(t for t in word.tables if t.cell(0, 0).text == "Item").rows
    }
    assert {int(re.match(r"\d+", item)[0]) for item in list(rows)[1:]} == set(range(1, 23))
    flow = next(figure.label for figure in page.blocks(Figure) if figure.name == "flow")
    assert (rows["13c. Flow diagram"], rows["22. Funding"], rows["12b. Subgroups and interactions"]) == (
        flow,
        "Not covered",
        "Not covered",
    )
