"""Articles that we made up, so that the truth of each figure is known."""

import math

import docx
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from lxml import etree

from multibirth import audit_file, verify
from multibirth.audit.whole_file import audit_path
from multibirth.refusal import Refusal

HEADINGS = ["Town", "Twins, n", "Singletons, n", "Crude OR (95% CI)"]
COUNTS = {"Aba": (20, 400), "Bida": (45, 380), "Ede": (12, 410), "Ife": (70, 350), "Jos": (31, 395), "Kano": (9, 420)}


def woolf(town):
    (a, b), (c, d) = COUNTS[town], COUNTS["Aba"]
    ratio, error = a * d / (b * c), math.sqrt(1 / a + 1 / b + 1 / c + 1 / d)
    return f"{ratio:.2f} ({ratio * math.exp(-1.96 * error):.2f}–{ratio * math.exp(1.96 * error):.2f})"


def towns(**printed):
    ratios = {town: woolf(town) for town in COUNTS} | {"Aba": "1.00"} | printed
    return [HEADINGS, *([town, *map(str, COUNTS[town]), ratios[town]] for town in COUNTS)]


def markup(rows):
    head, *body = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def jats(folder, rows=None, text="", notes="", prolog=""):
    table = f"<label>Table 2</label><caption><p>Twins by town</p></caption>{markup(rows or towns())}"
    (folder / "a.xml").write_text(
        f"{prolog}<article><front><abstract><p>{text}</p></abstract></front><body><table-wrap>{table}"
        f"<table-wrap-foot><p>{notes}</p></table-wrap-foot></table-wrap></body></article>"
    )
    return folder / "a.xml"


def page(folder, rows, text):
    (folder / "a.html").write_text(f"<h2>Abstract</h2><p>{text}</p><p>Table 2. Twins by town</p>{markup(rows)}")
    return folder / "a.html"


def word(folder, rows, text):
    document = docx.Document()
    for each in (text, "Table 2. Twins by town"):
        document.add_paragraph(each)
    for line, row in zip(document.add_table(len(rows), len(rows[0])).rows, rows, strict=True):
        for cell, content in zip(line.cells, row, strict=True):
            cell.text = content
    document.save(folder / "a.docx")
    return folder / "a.docx"


def pdf(folder, rows, text):
    figure = plt.figure(figsize=(8.3, 11.7))
    figure.text(0.1, 0.9, text, size=9)
    figure.text(0.1, 0.8, "Table 2. Twins by town", size=9)
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            figure.text(0.1 + 0.18 * across, 0.78 - 0.015 * down, cell, size=9)
    with plt.rc_context({"pdf.fonttype": 42}):
        figure.savefig(folder / "a.pdf")
    plt.close(figure)
    return folder / "a.pdf"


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
    assert findings(jats(tmp_path, text="In Ife (OR 4.0, 95% CI 2.4-6.7).")).empty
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
    assert "2 findings: 1 inconsistent and 1 suspect" in text and "the lower limit is about 0.88" in text
    assert "1. Table 2, “<script>Jos”" in text and text.count("Could you check this?") == 2
    assert len(pd.read_csv(tmp_path / "results/a/ratios.csv")) == 4
    assert not any(verify(tmp_path).values())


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
