"""Write a document as a Word file, in Word's own styles so that an author can restyle it."""

import io
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from multibirth.report.blocks import Block, Card, Document, Figure, Heading, Paragraph, Points, Prompt, Table
from multibirth.results.copy import printable

PAGE = (21, 29.7)  # A4, in centimetres like the next two
TEXT_WIDTH = 17
TALLEST_FIGURE = 20.5
FONT = "Arial"
KEPT_WHOLE = 24  # rows. A longer table may run over a page, with its header repeated
STYLES = {  # the size, and the space before and after, in points
    "Normal": (10.5, 0, 7),
    "Title": (18, 0, 12),
    "Heading 1": (14, 16, 5),
    "Heading 2": (11.5, 12, 3),
    "Heading 3": (10.5, 10, 3),
    "Caption": (9.5, 9, 5),
    "Table Text": (8.5, 1.5, 1.5),
    "Table Note": (8, 3, 10),
    "Header": (8, 0, 0),
}


def as_word(document: Document, pictures: dict[str, bytes]) -> bytes:
    word = _blank(document)
    word.add_paragraph(printable(document.title), "Title")
    was_folded = False
    for section in document.sections:
        word.add_heading(printable(section.title), 1).paragraph_format.page_break_before = (
            section.folded and not was_folded
        )
        was_folded = section.folded
        for block in section.blocks:
            _add(word, block, pictures)
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()


def _blank(document: Document) -> Any:
    word = docx.Document()
    word.core_properties.author = word.core_properties.comments = word.core_properties.last_modified_by = ""
    word.core_properties.title = printable(document.title)[:255]
    for name, (size, before, after) in STYLES.items():
        style: Any = word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
        # A theme's font would win over the one that is named.
        style.element.rPr.rFonts.attrib.pop(qn("w:asciiTheme"), None)
        style.element.rPr.rFonts.attrib.pop(qn("w:hAnsiTheme"), None)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1.25 if name == "Normal" else 1
    word.styles["Caption"].font.bold = False
    page = word.sections[0]
    page.page_width, page.page_height = map(Cm, PAGE)
    page.left_margin = page.right_margin = Cm((PAGE[0] - TEXT_WIDTH) / 2)
    page.header.paragraphs[0].text = document.banner
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add_field(page.footer.paragraphs[0], "PAGE", "1")
    return word


def _add(word: Any, block: Block, pictures: dict[str, bytes]) -> None:
    match block:
        case Heading():
            word.add_heading(printable(block.text), block.level + 1)
        case Paragraph():
            labels = ", ".join(each.label for each in block.refers_to)
            word.add_paragraph(printable(f"{block.text.removesuffix('.')} ({labels})." if labels else block.text))
        case Prompt():
            word.add_paragraph().add_run(f"[Author: {block.text}]").font.highlight_color = WD_COLOR_INDEX.YELLOW
        case Points():
            if block.title:
                word.add_heading(printable(block.title), 3)
            for item in block.items:
                word.add_paragraph(printable(item), "List Bullet")
        case Card():
            paragraph, facts = word.add_paragraph(style="List Bullet"), block.facts.items()
            paragraph.add_run(printable(f"{block.title}: {block.verdict}. ")).bold = True
            paragraph.add_run(
                printable(" ".join([block.reason, *(f"{name}: {fact.rstrip('.')}." for name, fact in facts if fact)]))
            )
        case Table():
            _add_table(word, block)
        case Figure():
            _add_figure(word, block, pictures[block.name])


def _add_caption(word: Any, block: Table | Figure) -> Any:
    """Its number is a field, so that Word can renumber it and list it."""
    paragraph, start = word.add_paragraph(style="Caption"), block.label.rstrip("0123456789")
    paragraph.add_run(start).bold = True
    _add_field(paragraph, f"SEQ {start.replace(' ', '')} \\* ARABIC", block.label.removeprefix(start)).bold = True
    paragraph.add_run(". ").bold = True
    paragraph.add_run(printable(block.caption))
    return paragraph


def _add_figure(word: Any, figure: Figure, png: bytes) -> None:
    paragraph = word.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    paragraph.paragraph_format.line_spacing = 1
    picture = paragraph.add_run().add_picture(io.BytesIO(png))
    scale = min(1, Cm(TEXT_WIDTH) / picture.width, Cm(TALLEST_FIGURE) / picture.height)
    picture.width, picture.height = round(scale * picture.width), round(scale * picture.height)
    picture._inline.docPr.set("descr", printable(figure.alt))
    _add_caption(word, figure).paragraph_format.space_before = Pt(0)


def _add_table(word: Any, table: Table) -> None:
    if table.label:
        _add_caption(word, table).paragraph_format.keep_with_next = True
    grid, rows = word.add_table(0, len(table.header)), [table.header, *table.rows]
    # Word would give every column the same width. A heading may wrap, and so may a long label.
    widths = [min(width, 26) + 4 for width in table.column_widths(wrap_header=True)]
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Cm(TEXT_WIDTH * width / sum(widths))
    style, is_headed = word.styles["Table Text"].style_id, False
    for at, texts in enumerate(rows):
        row, is_heading = grid.add_row(), len(texts) == 1
        row._tr.get_or_add_trPr().extend(map(OxmlElement, ["w:cantSplit", *(["w:tblHeader"] if at == 0 else [])]))
        cells = [row.cells[0].merge(row.cells[-1])] if is_heading else row.cells
        for index, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style  # by name, each cell would search all the styles
            paragraph.add_run(printable(text)).bold = at == 0 or is_heading
            paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if index < table.text_columns else WD_ALIGN_PARAGRAPH.RIGHT
            paragraph.paragraph_format.keep_with_next = (
                is_heading or at in (0, len(rows) - 1) or len(rows) <= KEPT_WHOLE
            )
            if is_headed and not is_heading and index == 0:
                paragraph.paragraph_format.left_indent = Cm(0.25)
            _rule(cell, (["top"] if at == 0 else []) + (["bottom"] if at in (0, len(rows) - 1) else []))
        is_headed |= is_heading
    word.add_paragraph(printable(table.note), "Table Note")


def _rule(cell: Any, sides: list[str]) -> None:
    if sides:
        borders = OxmlElement("w:tcBorders")
        borders.extend(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}) for side in sides)
        cell._tc.get_or_add_tcPr().append(borders)


def _add_field(paragraph: Any, instruction: str, shown: str) -> Any:
    run, field = paragraph.add_run(shown), OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    paragraph._p.append(field)
    field.append(run._r)
    return run
