"""A Word manuscript, with tracked changes taken as accepted."""

import zipfile
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from multibirth.audit.article import CAPTION, Article, Cell, Grid, Passage, raised, span_of
from multibirth.refusal import Refusal

MAX_UNPACKED = 300_000_000
MAX_NOTES = 6  # paragraphs under a table
SIGNS = {qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:tab"): " ", qn("w:noBreakHyphen"): "-"}
SYMBOL_FONT = {"F02D": "-", "F03C": "<", "F03E": ">", "F0A3": "≤", "F0B3": "≥", "F0B1": "±", "F062": "β", "F0B4": "×"}


def read_word(path: Path) -> Article:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED:
                raise Refusal(f"{path.name} unpacks to over {MAX_UNPACKED // 10**6} MB. Save it without its pictures.")
        body = docx.Document(str(path)).element.body
    except (zipfile.BadZipFile, OpcError, KeyError, ValueError, etree.XMLSyntaxError):
        raise Refusal(f"{path.name} is encrypted, damaged or no Word file. Save a copy with no password.") from None
    parts = body.xpath("./w:p | ./w:tbl | ./w:sdt/w:sdtContent/w:p | ./w:sdt/w:sdtContent/w:tbl")
    parts = [(part, "" if part.tag == qn("w:tbl") else _text(part)) for part in parts]
    parts = [(part, text) for part, text in parts if text or part.tag == qn("w:tbl")]
    article, section = Article(), "Text"
    for at, (part, text) in enumerate(parts):
        style = _style(part)
        if part.tag == qn("w:tbl"):
            article.grids.append(
                _grid(part, parts[max(at - 2, 0) : at], parts[at + 1 : at + 1 + MAX_NOTES], len(article.grids) + 1)
            )
        elif style == "Title":
            article.title = article.title or text
        elif style.startswith("Heading") or text.lower().strip(" :.") in (
            "abstract",
            "methods",
            "results",
            "discussion",
        ):
            section = text[:60]
        else:
            article.passages.append(Passage("Abstract" if style == "Abstract" else section, text))
    return article


def _style(part: Any) -> str:
    return "".join(part.xpath("./w:pPr/w:pStyle/@w:val"))


def _grid(table: Any, before: list[tuple[Any, str]], after: list[tuple[Any, str]], number: int) -> Grid:
    texts = [text for _, text in before]
    start = next((at for at in reversed(range(len(texts))) if CAPTION.match(texts[at])), len(texts) - 1)
    caption = (
        " ".join(texts[start:]) if texts and (CAPTION.match(texts[start]) or "Caption" in _style(before[-1][0])) else ""
    )
    notes = takewhile(
        lambda each: (
            each[1]
            and len(each[1]) < 600
            and not CAPTION.match(each[1])
            and "Caption" not in _style(each[0])
            and "Heading" not in _style(each[0])
        ),
        after,
    )
    found = CAPTION.match(caption)
    label, caption = (found[1], caption[found.end() :]) if found else (f"Unlabelled table {number}", caption)
    return Grid.of(label, list(_rows(table)), caption, " ".join(text for _, text in notes))


def _rows(table: Any) -> Iterator[list[Cell]]:
    above: dict[int, Cell] = {}
    for row in table.xpath("./w:tr[not(w:trPr/w:del)]"):
        is_heading = bool(row.xpath("./w:trPr/w:tblHeader[not(@w:val='false' or @w:val='0' or @w:val='off')]"))
        column = span_of("".join(skipped)) if (skipped := row.xpath("./w:trPr/w:gridBefore[@w:val!='0']/@w:val")) else 0
        cells = [Cell("", column, is_heading=is_heading)] if column else []
        for each in row.xpath("./w:tc"):
            width = span_of("".join(each.xpath("./w:tcPr/w:gridSpan/@w:val")))
            if column in above and each.xpath("./w:tcPr/w:vMerge[not(@w:val='restart')]"):
                above[column].rows += 1
            else:
                above[column] = Cell("\n".join(map(_text, each.iter(qn("w:p")))).strip(), width, 1, is_heading)
                cells.append(above[column])
            column += width
        yield cells


def _text(paragraph: Any) -> str:
    parts = []
    for run in paragraph.iter(qn("w:r"), qn("m:r")):
        if run.getparent().tag == qn("w:moveFrom"):
            continue
        text = "".join(
            each.text or ""
            if each.tag in (qn("w:t"), qn("m:t"))
            else SIGNS.get(each.tag) or SYMBOL_FONT.get(each.get(qn("w:char"), "").upper(), "")
            for each in run
        )
        alignment = run.find(f"{qn('w:rPr')}/{qn('w:vertAlign')}")
        parts.append(raised(text) if alignment is not None and alignment.get(qn("w:val")) == "superscript" else text)
    return "".join(parts).strip()
