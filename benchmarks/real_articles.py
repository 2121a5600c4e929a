"""The audit on real articles: how much it reads, which known errors it flags, and how long it takes.

The folder holds xml/, pdf/, ratios.csv and labels.csv. Word files are made with pandoc, which must be installed.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from html import escape
from pathlib import Path

import pandas as pd
from lxml import etree
from timing import multibirth, table_row

from multibirth.audit.whole_file import Audited, audit_path

# These were known to fail before the reader was written, so they cannot be in the third that was set aside.
KNOWN = {"journal.pmed.1001300", "PMC6238371", "PMC4222660", "PMC2762858", "PMC3782125"}
KNOWN |= {"PMC3954418", "PMC5850777", "PMC8176110", "PMC5791185", "PMC4377015"}
FIGURE = re.compile(r"[<\d.]*\d")
HTML_TAGS = {"table-wrap": "div", "table-wrap-foot": "div", "label": "p", "caption": "div", "break": "br"}
HTML_TAGS |= {tag: tag for tag in ("table", "thead", "tbody", "tr", "th", "td", "p", "sup", "sub")}
HTML_TAGS |= {"sec": "div", "title": "p", "abstract": "div"}


def set_aside(names: list[str]) -> list[str]:
    others = sorted(set(names) - KNOWN, key=lambda name: hashlib.sha256(name.encode()).hexdigest())
    return others[: round(len(names) / 3)]


def as_html(article: Path) -> str:
    """Pandoc's own reader of JATS drops spans, captions and many tables, which a manuscript has."""

    def written(node: etree._Element) -> str:
        if not isinstance(node.tag, str) or node.tag in ("ref-list", "sub-article", "object-id"):
            return ""
        inside = escape(node.text or "") + "".join(written(each) + escape(each.tail or "") for each in node)
        tag = "sup" if node.get("ref-type") == "table-fn" else HTML_TAGS.get(node.tag, "")
        spans = "".join(f' {key}="{node.get(key)}"' for key in ("colspan", "rowspan") if node.get(key))
        if tag == "br":
            return "<br>"
        return f"<{tag}{spans}>{inside}</{tag}>" if tag else inside

    root = etree.parse(article, etree.XMLParser(resolve_entities=False, no_network=True)).getroot()
    return f'<!doctype html><meta charset="utf-8"><body>{written(root)}</body>'


def converted(article: Path, folder: Path, route: str) -> Path:
    page, document = folder / f"{article.stem}.html", folder / f"{article.stem}.docx"
    page.write_text(as_html(article), "utf-8")
    if route == "HTML":
        return page
    source = ["--from=html", str(page)] if route == "Word" else ["--from=jats", "--standalone", str(article)]
    subprocess.run(["pandoc", *source, "--output", document], capture_output=True, check=True)
    return document


def ratios_read(audited: Audited, listed: pd.DataFrame) -> int:
    """Of those listed, each found in a table with all three of its figures."""
    estimates = audited.reading.in_tables if audited.reading else []
    found = Counter(tuple(figure.value for figure in each.whole) for each in estimates)
    return (found & Counter(map(tuple, listed[["estimate", "low", "high"]].to_numpy()))).total()


def is_flagged(audited: Audited, published: str, by_its_row: bool) -> bool:
    """A finding quotes the label's first figure. `by_its_row`, it may blame another figure of the same estimate."""
    audit, figure = audited.tables["audit"], FIGURE.findall(published)[0]
    flagged = audit[audit["finding"].notna()]
    estimates = [*audited.reading.in_tables, *audited.reading.in_text] if audited.reading and by_its_row else []
    own = [" ".join(map(str, each.figures.values())) for each in estimates if each.where in set(flagged["where"])]
    return any(figure in FIGURE.findall(text) for text in [*flagged["published"], *own])


def report(title: str, names: list[str], source: Path, work: Path) -> None:
    ratios, labels = (pd.read_csv(source / f"{name}.csv") for name in ("ratios", "labels"))
    print(f"\n{title}: {len(names)} articles")
    table_row("Format", "Articles", "Ratios read", "Listed", "Inconsistent findings", "Suspect")
    for route in ("XML", "PDF", "HTML", "Word", "Word, straight from JATS"):
        audits = {}
        for name in names:
            path = source / (f"pdf/{name}.pdf" if route == "PDF" else f"xml/{name}.xml")
            if path.exists():
                audits[name] = audit_path(path if route in ("XML", "PDF") else converted(path, work, route))
        read = sum(ratios_read(audited, ratios[ratios["article"] == name]) for name, audited in audits.items())
        checks = pd.concat(audited.tables["audit"].assign(article=name) for name, audited in audits.items())
        findings = checks[checks["finding"].notna()].drop_duplicates(["article", "finding"])
        verdicts = ((findings["verdict"] == verdict).sum() for verdict in ("inconsistent", "suspect"))
        table_row(route, len(audits), read, ratios["article"].isin(list(audits)).sum(), *verdicts)
        findings.to_csv(work / f"{title}, {route}.csv", index=False)
        if route == "XML":
            of_xml, accused = audits, checks[checks["verdict"] == "inconsistent"]
    own = labels[labels["article"].isin(names)]
    errors = own[own["label"] == "error"]
    missed = [row for row in errors.itertuples() if not is_flagged(of_xml[row.article], row.published, True)]
    quoted = sum(is_flagged(of_xml[row.article], row.published, False) for row in errors.itertuples())
    print(f"Labelled errors flagged: {len(errors) - len(missed)} of {len(errors)}, {quoted} by the labelled figure")
    for row in missed:
        print(f"  missed: {row.article}, {row.table}, {row.check}, {row.published}")
    alarms = own[own["label"] != "error"].merge(accused, on=["article", "published"])
    print(f"Labelled false alarms called inconsistent: {len(alarms)} of {len(own) - len(errors)}")


def timings(source: Path, work: Path) -> None:
    articles = sorted((source / "xml").glob("*.xml"))
    (work / "hundred").mkdir(exist_ok=True)
    for at in range(100):
        shutil.copy(articles[at % len(articles)], work / "hundred" / f"{at}.xml")
    print(f"\n100 XML articles, with their pages: {multibirth('audit', 'hundred', cwd=work)}")
    costs = [multibirth("audit", path, cwd=work) for path in sorted((source / "pdf").glob("*.pdf"))]
    print(f"A PDF, start-up included: {min(costs)} to {max(costs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("../shared/articles"))
    parser.add_argument("--out", type=Path, help="keep the lists of findings here")
    parser.add_argument("--only", choices=["development", "aside", "time"])
    arguments = parser.parse_args()
    source = arguments.folder.resolve()
    names = sorted(path.stem for path in (source / "xml").glob("*.xml"))
    aside = set_aside(names)
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.out or Path(temporary)
        work.mkdir(parents=True, exist_ok=True)
        if arguments.only in (None, "development"):
            report("Used in development", [name for name in names if name not in aside], source, work)
        if arguments.only in (None, "aside"):
            report("Set aside", aside, source, work)
        if arguments.only in (None, "time"):
            timings(source, work)


if __name__ == "__main__":
    main()
