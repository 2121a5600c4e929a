"""JATS XML and HTML, which share their tables' markup."""

import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from multibirth.audit.article import CAPTION, Article, Cell, Grid, Passage, raised, span_of
from multibirth.refusal import Refusal

BREAKS = {"br", "break", "p", "div", "li", "list-item", "title", "label", "fn", "tr"}
UNREAD = {"script", "style", "tex-math", "object-id", "ref-list", "nav", "head", "noscript", "template"}
APART = {"table", "table-wrap", "fig", "figure"}  # these are read by themselves, even inside a paragraph


def read_jats(path: Path) -> Article:
    # Nothing that the file points to is fetched or expanded.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    try:
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise Refusal(f"{path.name} is not well-formed XML ({error.msg}). Download it again.") from None
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == "html":
        return _page(root)
    if root.tag != "article" and root.find(".//article") is None:
        raise Refusal(f"{path.name} is XML, but holds no JATS <article>. Give the article's HTML, Word or PDF file.")
    etree.strip_elements(root, "sub-article", "ref-list", with_tail=False)  # reviews, and other works' titles
    article = Article(_flat(root.find(".//article-title")))
    for paragraph in root.iter("p"):
        if not any(each.tag in ("table-wrap", "p") for each in paragraph.iterancestors()):
            article.passages.append(Passage(_section(paragraph), _text(paragraph)))
    for number, wrap in enumerate(root.iter("table-wrap"), start=1):
        label = _flat(wrap.find("label")).rstrip(".: ") or f"Unlabelled table {number}"
        caption, notes = _flat(wrap.find("caption")), _flat(wrap.find("table-wrap-foot"))
        article.grids += [_grid(table, label, caption, notes) for table in wrap.iter("table")]
        if wrap.find(".//table") is None:
            article.unread.append(Passage(label, "It is a picture, with no text to read."))
    return article


def read_html(path: Path) -> Article:
    parser = etree.HTMLParser(no_network=True, remove_comments=True)
    content = path.read_bytes()
    if b"charset" not in content[:4096].lower():
        parser = etree.HTMLParser(no_network=True, remove_comments=True, encoding="utf-8")
    root = etree.fromstring(content, parser) if content.strip() else None
    return Article() if root is None else _page(root)


def _page(root: Any) -> Article:
    article, section = Article(_flat(root.find(".//h1")) or _flat(root.find(".//title"))), "Text"
    etree.strip_elements(root, *UNREAD, with_tail=False)
    for element in root.iter("h1", "h2", "h3", "h4", "p", "li", "table"):
        if element.tag == "table":
            if element.find(".//table") is None:  # else it only lays out the page
                caption, notes = _around(element)
                found = CAPTION.match(caption)
                label = found[1] if found else f"Unlabelled table {len(article.grids) + 1}"
                article.grids.append(_grid(element, label, caption[found.end() if found else 0 :], notes))
        elif element.tag.startswith("h"):
            section = section if CAPTION.match(_flat(element)) else _flat(element)[:60] or section
        elif not any(each.tag in ("p", "li") or _is_a_data_table(each) for each in element.iterancestors()):
            article.passages.append(Passage(section, _text(element)))
    return article


def _is_a_data_table(element: Any) -> bool:
    return bool(element.tag == "table" and element.find(".//table") is None)


def _around(table: Any) -> tuple[str, str]:
    """Its caption and its notes, which publishers put beside it or beside a box that holds it."""
    box = table
    while box.getparent() is not None and len(box.getparent()) == 1:
        box = box.getparent()
    before = [_flat(each) for _, each in zip(range(3), box.itersiblings(etree.Element, preceding=True), strict=False)]
    start = next((at for at, text in enumerate(before) if CAPTION.match(text) and len(text) < 600), None)
    caption = _flat(table.find("caption"))
    if start is not None and not CAPTION.match(caption):
        caption = " ".join([*before[start::-1], caption])
    after = next(box.itersiblings(etree.Element), None)
    return caption, "" if after is None or CAPTION.match(_flat(after)) else _flat(after)[:2000]


def _section(paragraph: Any) -> str:
    ancestors = list(paragraph.iterancestors())
    if any(each.tag in ("abstract", "trans-abstract") for each in ancestors):
        return "Abstract"
    figure = [_flat(each.find("label")) for each in ancestors if each.tag == "fig"]
    titles = [_flat(each.find("title"))[:60] for each in reversed(ancestors) if each.tag == "sec"]
    return next(filter(None, figure + titles), "Text")


def _grid(table: Any, label: str, caption: str, notes: str) -> Grid:
    def cells(row: Any) -> Iterator[Cell]:
        for each in (each for each in row if each.tag in ("td", "th")):
            spans = span_of(each.get("colspan")), span_of(each.get("rowspan"))
            yield Cell(_text(each), *spans, is_heading=row.getparent().tag == "thead")

    return Grid.of(label, (list(cells(row)) for row in table.iter("tr")), caption, notes)


def _flat(element: Any) -> str:
    return "" if element is None else " ".join(_text(element).split())


def _text(element: Any) -> str:
    """With a new line for each break, and none for the file's own."""

    def parts(node: Any) -> Iterator[str]:
        yield (node.text or "").replace("\n", " ")
        for child in node:
            if child.tag is etree.Entity:
                yield html.unescape(child.text)
            elif child.tag == "sup" or (child.tag == "xref" and child.get("ref-type") in ("table-fn", "fn")):
                yield raised("".join(child.itertext()))
            elif isinstance(child.tag, str) and child.tag not in UNREAD | APART:
                yield from ("\n" if child.tag in BREAKS else "", *parts(child), "\n" if child.tag in BREAKS else "")
            yield (child.tail or "").replace("\n", " ")

    return "".join(parts(element)).strip(" \t\r\n")
