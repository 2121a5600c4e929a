import pandas as pd
import pytest

from multibirth.audit.whole_file import audit_path
from shared_material import SHARED, needs_shared

pytestmark = needs_shared


def audited(name, table=""):
    found = audit_path(SHARED / f"articles/xml/{name}.xml").tables
    return (found[each][found[each]["where"].str.startswith(table)] for each in ("ratios", "audit"))


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("journal.pmed.1001300", "Table 5"),
        ("PMC6238371", "Table 4"),
        ("PMC4222660", "Table 3"),
        ("PMC2762858", "Table 3"),
        ("PMC3782125", "Table 3"),
        ("PMC3954418", "Table 2"),
        ("PMC5850777", "Table IV"),
    ],
)
def test_tables_of_awkward_layout_are_read_whole_and_accuse_no_one(name, table):
    listed = pd.read_csv(SHARED / "articles/ratios.csv").query("article == @name and table == @table")
    estimates = audit_path(SHARED / f"articles/xml/{name}.xml").reading.in_tables
    read = {tuple(figure.value for figure in each.whole) for each in estimates if each.where.startswith(table)}
    assert set() < set(map(tuple, listed[["estimate", "low", "high"]].to_numpy())) <= read
    _, audit = audited(name, table)
    assert set(audit.dropna(subset="finding")["check"]) <= {"Crude interval"}


def test_two_swapped_ratios_are_found_from_their_counts():
    _, audit = audited("PMC8176110", "Table 3")
    swapped = audit[audit["correction"].str.contains("changed places")]
    assert (len(swapped), swapped["finding"].nunique(), set(swapped["verdict"])) == (2, 1, {"inconsistent"})


def test_a_limit_that_the_text_miscopied_is_found():
    _, audit = audited("PMC5791185")
    assert "2.91 (1.99 to 0.89)" in set(audit.query("verdict == 'inconsistent'")["published"])
    assert "suspect" in set(audit.query("check == 'Text against table'")["verdict"])


def test_a_lopsided_interval_is_not_excused_as_a_profile():
    _, audit = audited("PMC4377015", "Table 3, row 16, column 5")
    assert set(audit.query("verdict == 'suspect'")["check"]) == {"Interval", "Crude ratio against its counts"}
    assert audit["correction"].str.contains(f"{37 * 68 / (57 * 33):.2f}").any()


def test_a_pdf_gives_the_ratios_of_its_xml():
    path = min((SHARED / "articles/pdf").glob("*.pdf"))
    xml, _ = audited(path.stem, "Table")
    pdf = audit_path(path).tables["ratios"].query("where.str.startswith('Table')")
    assert len(xml) and sorted(pdf["estimate"]) == sorted(xml["estimate"])


def test_the_nigerian_papers_own_text_gives_the_doubt_about_its_test_of_fit():
    audit = audit_path(SHARED / "paper/paper.txt").tables["audit"]
    assert set(audit[audit["finding"].notna()]["check"]) == {"Method: test of fit"}
    assert (audit["verdict"] == "consistent").sum() == 7
