"""Plain text: the output of R, Stata or SAS as a console printed it, a pasted table, or an article's sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from multibirth.audit.article import Article, Cell, Grid, Passage
from multibirth.audit.formats.sheets import delimited, headings_in, text_of

_FIGURE = r"(?:[<>] ?)?[-+]?(?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|NA|NaN|-?Inf|\."
# Headings with a space in them come first, and each is given the name that the reader knows.
_HEADINGS = {
    r"Std\.? ?[Ee]rr(?:or|\.)?|se\(coef\)|robust se|Standard Error|\bError\b": ["SE"],
    r"Pr ?\(>\|?[zt]\|?\)|P ?> ?\|[zt]\||Pr > (?:ChiSq|\|[tZ]\|)|(?<!\S)p(?!\S)": ["p"],
    r"\[?(\d\d)% [Cc]onf\. [Ii]nterval\]|Confidence Limits": ["Lower", "Upper"],
    r"Odds [Rr]atio|\bOR\b|Point Estimate": ["Odds ratio"],
    r"Haz\. [Rr]atio|Hazard Ratio|exp\(coef\)": ["Hazard ratio"],
    r"Risk [Rr]atio|\bIRR\b|\bRRR\b": ["Risk ratio"],
    r"\b[zt](?: [Vv]alue)?(?!\S)|Chi-Square": ["Statistic"],
    r"\bEstimate\b|\bCoef(?:ficient|\.)|\bcoef\b": ["Estimate"],
    r"2\.5 ?%|lower \.95": ["Lower"],
    r"97\.5 ?%|upper \.95": ["Upper"],
    r"\bDF\b": ["DF"],
    r"exp\(-coef\)": ["Reciprocal"],
}
_HEADING = re.compile("|".join(f"(?P<h{at}>{pattern})" for at, pattern in enumerate(_HEADINGS)))
_FIT = {
    r"Null deviance: +([\d.]+) +on +(\d+)": ("Null deviance", "df null"),
    r"Residual deviance: +([\d.]+) +on +(\d+)": ("Residual deviance", "df residual"),
    r"^AIC: +([\d.]+)": ("AIC",),
}
CONTEXT = 25  # lines before a table that may name its model


def read_text(path: Path) -> Article:
    text = text_of(path)
    lines = text.splitlines()
    if grids := list(_console_tables(lines)):
        return Article(grids=grids, is_a_table=True)
    grid = delimited(text, path)
    if (
        any(headings_in(row := [cell.text for cell in cells]) and max(map(len, row)) < 80 for cells in grid.rows[:30])
        and max(map(len, lines)) < 400
    ):
        return Article(grids=[grid], is_a_table=True)
    # A paragraph is a line, unless the text was wrapped.
    paragraphs = re.split(r"\n\s*\n", text) if max(map(len, lines), default=0) < 200 else filter(str.strip, lines)
    return Article(passages=[Passage("Text", each) for each in paragraphs])


def _console_tables(lines: list[str]) -> Iterator[Grid]:
    number = 0
    for at, line in enumerate(lines):
        headings = _headings(line, " ".join(lines[max(at - 3, 0) : at]))
        if headings and (rows := list(_rows(lines, at + 1, len(headings)))):
            number += 1
            before, after = lines[max(at - CONTEXT, 0) : at], lines[at + len(rows) : at + len(rows) + CONTEXT]
            if "Estimate" in headings:
                rows += [[name, *[""] * headings.index("Estimate"), figure] for name, figure in _fit(after)]
            caption = " ".join(re.findall(r"(?i)probit|cloglog|logistic|logit|\bcox", " ".join(before))[-1:])
            head = [Cell(each, is_heading=True) for each in ["Term", *headings]]
            yield Grid.of(f"Output {number}", [head, *([Cell(each) for each in row] for row in rows)], caption)


def _headings(line: str, above: str) -> list[str]:
    if len(line) > 300 or re.search(r"[\t;,]|\|.*\|.*\|.*\|", line):
        return []
    found = []
    for match in _HEADING.finditer(line):
        names = list(_HEADINGS.values())[int(str(match.lastgroup)[1:])]
        level = re.search(r"(\d\d)% (?:[Cc]onf|Wald)", match[0] if "%" in match[0] else above)
        found += [f"{name} {level[1]}% CI" if level and len(names) == 2 else name for name in names]
    if "Point" in above and found[:1] == ["Estimate"]:
        found[0] = "Odds ratio"  # SAS puts the words of a heading on two lines
    if "Hazard" in above and line.rstrip().endswith(" Ratio"):
        found.append("Hazard ratio")
    is_prose = len(_HEADING.sub("", line).split()) > 3
    return (
        found
        if len(found) >= 3 and not is_prose and {"Estimate", "Odds ratio", "Hazard ratio", "Risk ratio"} & set(found)
        else []
    )


def _rows(lines: list[str], start: int, width: int) -> Iterator[list[str]]:
    """Each row's last figures are its columns', and all before them is its name."""
    pattern, blanks = re.compile(rf"((?:\s+(?:{_FIGURE})){{{width}}})(?:\s+(?:\*+|\.))?\s*$"), 0
    for line in (lines[at][:300] for at in range(start, len(lines))):
        if found := pattern.search(line.replace("|", " ")):
            blanks = 0
            yield [line[: found.start()].strip(" |"), *re.findall(_FIGURE, found[1])]
        elif "|" in line and not _HEADING.search(line):
            yield from [[line.partition("|")[0].strip()]] if line.strip("|-+ ") else []  # Stata's name of a factor
        elif (blanks := blanks + 1) > 1 or line.strip("-+ ") or set(line.strip()) == {"-"}:
            return


def _fit(after: list[str]) -> Iterator[tuple[str, str]]:
    """R's own summary of a binomial model."""
    text = "\n".join(after)
    for pattern, names in _FIT.items() if "binomial family" in text else []:
        if found := re.search(pattern, text, re.MULTILINE):
            yield from zip(names, found.groups(), strict=True)
