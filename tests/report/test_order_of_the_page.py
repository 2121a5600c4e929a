import re

import pytest

from pages import document_of, page_of
from registers import twin_study
from shared_material import ROOT


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return twin_study(tmp_path_factory.mktemp("order"))


def test_a_reader_gets_a_papers_order_with_the_rest_folded(study):
    sections = document_of(study, figures=True).sections
    main = ["Summary", "Who was counted", "How common it is", "What goes with multiple birth", "The babies"]
    assert [(section.title, section.folded) for section in sections[:5]] == [(title, False) for title in main]
    assert all(section.folded for section in sections[5:])
    assert {"Model checks", "Methods", "Provenance"} < {section.title for section in sections[5:]}


def test_tables_and_figures_are_numbered_as_they_are_read_and_the_contents_link_to_each(study):
    contents, body = page_of(study, figures=True).read_text().split("<main")
    for kind in ("Table", "Figure"):
        numbers = re.findall(rf"<b>{kind} (S?\d+)\.</b>", body)
        main = sum(number.isdigit() for number in numbers)
        assert main >= 4 and numbers == [
            *map(str, range(1, main + 1)),
            *(f"S{n + 1}" for n in range(len(numbers) - main)),
        ]
        assert re.findall(rf'href="#{kind.lower()}-(s?\d+)"', contents) == [number.lower() for number in numbers]


def test_the_text_cites_every_main_table_and_figure(study):
    document = document_of(study, figures=True)
    cited = {
        each.label
        for section in document.sections
        for block in section.blocks
        for each in getattr(block, "refers_to", [])
    }
    assert {block.label for block in document.numbered if "S" not in block.label} <= cited


def test_the_nigerian_study_keeps_the_papers_numbers_in_its_order():
    blocks = document_of(ROOT / "config/studies/paper_synthetic.yaml", figures=True).numbered
    assert [(block.label, block.caption.split()[0]) for block in blocks[:10]] == [
        *[("Table 1", "The"), ("Figure 1", "Age"), ("Figure 2", "Scatterplot"), ("Table 2", "Regression")],
        *[("Figure 3", "Diagnostic"), ("Figure 4", "Diagnostic"), ("Table 3", "AIC"), ("Figure 5", "ROC")],
        *[("Figure 6", "From"), ("Table 4", "Characteristics")],
    ]
