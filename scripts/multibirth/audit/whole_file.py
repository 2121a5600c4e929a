"""Audit one file of any kind: a claims file, a copied table or an article."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from multibirth.arrays import Tables
from multibirth.audit.article import Article, Passage
from multibirth.audit.claims import is_claims_file, load_claims
from multibirth.audit.estimate import HIGH, LOW, RATIO, Estimate
from multibirth.audit.finding import Finding, Verdict
from multibirth.audit.formats import read_file
from multibirth.audit.in_articles import counts, fits, misprints, percentages, repeats, rows, significance
from multibirth.audit.prose import ratios_in
from multibirth.audit.run import audit_claims, without_records
from multibirth.audit.span import VAST
from multibirth.audit.tables.headings import measure_of
from multibirth.audit.tables.reading import ReadTable, read_table
from multibirth.refusal import Refusal

MAX_ESTIMATES = 10_000


@dataclass
class Reading:
    """What was made of an article or a table."""

    article: Article
    tables: list[ReadTable]
    in_text: list[Estimate]

    @classmethod
    def of(cls, path: Path) -> "Reading":
        try:
            article = read_file(path)
        except OSError as error:
            raise Refusal(f"{path.name} cannot be read ({error.strerror}). Check the path.") from None
        in_text = ratios_in(article.passages)
        usual = _usual_measure(article, in_text)
        reading = cls(article, [read_table(grid, article.is_a_table, usual) for grid in article.grids], in_text)
        if len(reading.in_tables) + len(reading.in_text) > MAX_ESTIMATES:
            raise Refusal(f"{path.name} prints more than the limit of {MAX_ESTIMATES:,} estimates. Split it.")
        if article.is_a_table and not reading.in_tables:
            raise Refusal(
                f"{path.name} has no table of coefficients that can be read. It needs a column of terms, and then "
                "headings such as Estimate, SE, z, p or OR (95% CI), each in a cell of its own."
                + "".join(f"\n{each.where}: {each.text}" for each in reading.unread[:20])
            )
        return reading

    @property
    def in_tables(self) -> list[Estimate]:
        return [each for table in self.tables for model in table.models for each in model.every]

    @property
    def ratios(self) -> list[Estimate]:
        return [each for each in self.in_tables + self.in_text if each.is_ratio]

    @property
    def unread(self) -> list[Passage]:
        return [*self.article.unread, *(each for table in self.tables for each in table.unread)]

    def findings(self) -> list[Finding]:
        found: list[Finding] = []
        for table in self.tables:
            found += [*rows.table_findings(table), *misprints.misprint_findings(table)]
            for model in table.models:
                found += [*counts.count_findings(model), *significance.star_findings(model)]
            found += percentages.percentage_findings(table)
        repeated = list(repeats.repeat_findings(self.in_text, self.in_tables))
        # A slip that the text copies from a table is one slip.
        slips = {each.where: each.slip for each in repeated}
        in_text = [*rows.text_findings(self.in_text), *significance.word_findings(self.in_text)]
        found += [*repeated, *(replace(each, slip=slips.get(each.where, each.slip)) for each in in_text)]
        found += fits.fit_findings(self.article.passages)
        unread = [
            Finding("Not read", "", "", "", Verdict.NOT_CHECKABLE, each.text, where=each.where) for each in self.unread
        ]
        return found + unread


def _usual_measure(article: Article, in_text: list[Estimate]) -> str:
    if in_text:
        return Counter(each.measure for each in in_text).most_common(1)[0][0]
    text = " ".join(each.text for each in article.passages if "atio" in each.text or "ogistic" in each.text)[:200_000]
    return measure_of(text) or ("odds ratio" if "ogistic regression" in text else "")


@dataclass
class Audited:
    title: str
    tables: Tables = field(default_factory=dict)
    reading: Reading | None = None  # a claims file has none


def audit_path(path: Path) -> Audited:
    if is_claims_file(path):
        claims = load_claims(path)
        return Audited(claims.title or "", {"audit": audit_claims(claims)})
    reading = Reading.of(path)
    audit = without_records(reading.findings())
    return Audited(reading.article.title, {"audit": audit, "ratios": _ratios(reading, audit)}, reading)


def _ratios(reading: Reading, audit: pd.DataFrame) -> pd.DataFrame:
    """Each has the worst verdict of its checks, but that one check which can be made outweighs one which cannot."""
    verdicts: dict[str, str] = {}
    for verdict in (Verdict.NOT_CHECKABLE, Verdict.CONSISTENT, Verdict.SUSPECT, Verdict.INCONSISTENT):
        verdicts |= dict.fromkeys(audit["where"][audit["verdict"] == verdict], str(verdict))
    found = []
    for each in reading.ratios:
        values = [each.figures[key].value if key in each.figures else None for key in (RATIO, LOW, HIGH)]
        values = [math.inf if value and value >= VAST else value for value in values]
        own = verdicts.get(each.where, str(Verdict.NOT_CHECKABLE))
        found.append((each.where, each.subject, each.measure, *values, str(each.figures.get("p_value", "")), own))
    return pd.DataFrame(found, columns=["where", "subject", "measure", "estimate", "low", "high", "p_value", "verdict"])
