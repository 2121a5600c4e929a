import matplotlib.pyplot as plt
import pandas as pd
import pytest
from lxml import etree

from articles import COUNTS, HEADINGS, jats, page, pdf, towns, woolf, word
from multibirth import audit_file, verify
from multibirth.audit.whole_file import audit_path
from multibirth.refusal import Refusal


def findings(path):
    audit = audit_file(path)
    return audit[audit["finding"].notna()]


@pytest.mark.parametrize("write", [jats, page, word, pdf])
def test_every_format_gives_the_same_ratios_and_the_same_finding(tmp_path, write):
    text = "Twins were commoner in Ife (OR 4.00, 95% CI 2.38 to 6.71)."
    assert woolf("Ife") == "4.00 (2.38–6.71)" and findings(write(tmp_path, towns(), text)).empty
    path = write(tmp_path, towns(Bida="2.37 (3.17–4.08)"), text)
    ratios = audit_path(path).tables["ratios"]
    assert list(ratios["estimate"]) == [2.37, 0.59, 4.0, 1.57, 0.43, 4.0]
    assert list(ratios["verdict"]) == ["inconsistent", *["consistent"] * 5]
    assert set(findings(path)["finding"]) == {1} and ratios["where"][0] == "Table 2, row 3"


def test_two_ratios_that_changed_places_are_one_finding(tmp_path):
    rows = towns(Ede=woolf("Jos"), Jos=woolf("Ede"))
    found = findings(jats(tmp_path, rows))
    assert (set(found["finding"]), set(found["subject"])) == ({1}, {"Ede", "Jos"})
    assert found["correction"].str.contains("changed places").all()


def test_an_adjusted_ratio_is_not_held_to_the_counts(tmp_path):
    rows = towns(Ede="0.91 (0.44–1.88)")
    assert list(findings(jats(tmp_path, rows))["check"]) == ["Crude ratio against its counts"]
    assert findings(jats(tmp_path, [[*HEADINGS[:3], "Adjusted OR (95% CI)"], *rows[1:]])).empty


def test_the_abstract_is_held_to_the_table_but_may_round_it(tmp_path):
    rounded = audit_file(jats(tmp_path, text="In Ife (OR 4.0, 95% CI 2.4-6.7)."))
    assert set(rounded["verdict"]) == {"consistent"} and "Text against table" in set(rounded["check"])
    found = findings(jats(tmp_path, text="In Ife (OR 4.00, 95% CI 2.38-7.61)."))
    own = found[found["check"] == "Text against table"].iloc[0]
    assert set(found["finding"]) == {1} and own["where"] == "Abstract" and own["correction"].startswith("6.71 fits")


@pytest.mark.parametrize(
    ("words", "town", "is_found"),
    [
        ("were significantly commoner", "Jos", True),
        ("were not significantly commoner", "Ife", True),
        ("were significantly commoner", "Ife", False),
        ("were not significantly commoner", "Jos", False),
        ("were marginally significantly commoner", "Jos", False),
    ],
)
def test_words_of_significance_are_held_to_the_interval(tmp_path, words, town, is_found):
    found = findings(jats(tmp_path, text=f"Twins {words} in {town}, with an odds ratio of {woolf(town)}."))
    assert list(found["weight"]) == ["may change a conclusion"] * is_found


def test_stars_are_held_to_the_interval_only_if_the_table_says_what_they_mean(tmp_path):
    rows = towns(**{town: woolf(town) + "*" for town in ("Bida", "Ife", "Kano", "Ede")})
    assert list(findings(jats(tmp_path, rows, notes="* p &lt; 0.05"))["subject"]) == ["Ede"]
    assert findings(jats(tmp_path, rows, notes="* Includes referrals")).empty


def test_a_percentage_is_held_to_its_columns_total(tmp_path):
    rows = [["Town", "Twins (n = 187)"], *([town, f"{a} ({a / 1.87:.1f})"] for town, (a, _) in COUNTS.items())]
    assert findings(jats(tmp_path, rows)).empty
    rows[2][1] = "45 (21.4)"
    assert list(findings(jats(tmp_path, rows))["correction"]) == ["45 out of 187 is 24.1%."]


def test_figures_that_ran_together_are_a_finding_and_the_rest_are_read(tmp_path):
    path = jats(tmp_path, towns(Jos="1.64(1.052.56)"))
    assert list(findings(path)["correction"]) == ["It probably reads 1.64 (1.05 to 2.56)."]
    assert len(audit_path(path).tables["ratios"]) == 4


@pytest.mark.parametrize(
    ("rows", "notes"),
    [
        (towns(Aba="1 (0.00-0.00)"), ""),
        ([["Town", "OR (95% CI)"], ["Ede", "22 (3.0-1)"], ["Ife", woolf("Ife")]], ""),
        ([["Town", "OR (95% CI)", "p"], ["Ede", f"{woolf('Ife')}<break/>{woolf('Jos')}", "0.001<break/>0.13"]], ""),
        (
            [["", "Twins"], ["HR", "70.1 [63 to 78]"], ["pH", "7.3 [7.38 to 7.41]"], ["K", "4.1 [3.9 to 4.3]"]],
            "Medians",
        ),
        ([["", "A (n = 50)"], *[["x", "5 (10.0)"]] * 9, ["Treated", "(n = 80)"], ["y", "5 (6.3)"]], ""),
    ],
    ids=["a filled reference", "infinity", "stacked cells", "medians", "a new denominator"],
)
def test_what_only_looks_like_a_slip_is_no_finding(tmp_path, rows, notes):
    assert findings(jats(tmp_path, rows, notes=notes)).empty


def test_a_superscript_never_joins_a_number(tmp_path):
    path = jats(tmp_path, towns(Ife="4.00<sup>2</sup> (2.38–6.71)<sup>a,3</sup>"))
    assert list(audit_path(path).tables["ratios"].iloc[2][["estimate", "low", "high"]]) == [4, 2.38, 6.71]


def test_the_page_marks_the_cell_puts_the_gravest_first_and_asks_the_authors(tmp_path):
    rows = towns(Bida="1.64(1.052.56)", Jos="1.57 (1.88–2.80)")
    rows[5][0] = "&lt;script&gt;Jos"
    audit_file(jats(tmp_path, rows), tmp_path)
    root = etree.HTML((tmp_path / "reports/a.html").read_text())
    text = " ".join("".join(root.find("body").itertext()).split())
    assert [each.text for each in root.iter("mark")] == ["1.57 (1.88–2.80)", "1.64(1.052.56)"]
    assert "We read 4 ratios, 4 in tables and 0 in the text, and checked 4." in text
    assert "2 findings: 1 inconsistent and 1 suspect" in text and "The counts give an interval of 0.8796" in text
    assert "1. Table 2, “<script>Jos”" in text and text.count("Could you check this?") == 2
    assert len(pd.read_csv(tmp_path / "results/a/ratios.csv")) == 4
    assert not any(verify(tmp_path).values())


def test_a_doubt_about_a_conclusion_comes_before_a_misprint(tmp_path):
    text = f"Twins were significantly commoner in Jos, with an odds ratio of {woolf('Jos')}."
    found = findings(jats(tmp_path, towns(Bida="1.64(1.052.56)"), text))
    assert list(found["check"]) == ["Stated significance", "Misprint"]


def test_xml_is_read_without_what_it_points_to(tmp_path):
    (tmp_path / "other.txt").write_text("It is (OR 7.77, 95% CI 7.11-8.49).")
    prolog = f'<!DOCTYPE article SYSTEM "absent.dtd" [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    assert len(audit_path(jats(tmp_path, text="&other;", prolog=prolog)).tables["ratios"]) == 5


def scan(folder):
    figure = plt.figure()
    figure.figimage([[0, 1], [1, 0]])
    figure.savefig(folder / "scan.pdf")
    plt.close(figure)
    return folder / "scan.pdf"


def encrypted(folder):
    """Its keys fit no password, the empty one included."""
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>] /Root"
    (folder / "locked.pdf").write_bytes(scan(folder).read_bytes().replace(b"/Root", lock.encode()))
    return folder / "locked.pdf"


def vast(folder):
    with (folder / "vast.xml").open("wb") as file:
        file.truncate(50_000_001)
    return folder / "vast.xml"


@pytest.mark.parametrize(("write", "cause"), [(scan, "seems to be a scan"), (encrypted, "encrypted"), (vast, "50 MB")])
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, write, cause):
    with pytest.raises(Refusal, match=cause):
        audit_file(write(tmp_path))


@pytest.mark.parametrize("ending", ["xml", "docx", "pdf", "doc"])
def test_a_damaged_file_is_refused_by_name(tmp_path, ending):
    (tmp_path / f"a.{ending}").write_bytes(b"\xd0\xcf\x11\xe0 and no more")
    with pytest.raises(Refusal, match=f"a.{ending}"):
        audit_file(tmp_path / f"a.{ending}")


def test_a_folder_goes_on_past_a_refusal_and_gets_an_index(tmp_path):
    folder = tmp_path / "issue"
    folder.mkdir()
    jats(folder), scan(folder), page(folder, towns(Bida="2.37 (3.17–4.08)"), "")
    for _ in range(2):  # its own output is not taken for articles
        articles = audit_file(folder, folder).set_index("file")
        assert articles["inconsistent"].fillna(-1).to_dict() == {"a.html": 1, "a.xml": 0, "scan.pdf": -1}
    index = etree.HTML((folder / "reports/issue.html").read_text())
    links = index.xpath("//table//a/@href")
    assert links == ["./a.html.html", "./a.xml.html"] and all((folder / "reports" / each).exists() for each in links)
    assert "seems to be a scan" in "".join(index.itertext())
    assert not any(verify(folder).values())
