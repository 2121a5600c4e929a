"""Write a document's tables as a Word file."""

import io

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Cm, Pt

from multibirth.report.blocks import Document, Table
from multibirth.results.copy import printable

TEXT_WIDTH = 17.5  # centimetres


def as_word(document: Document) -> bytes:
    word = docx.Document()
    word.core_properties.author = word.core_properties.comments = ""
    word.styles["Normal"].font.size = Pt(8.5)
    word.styles["Normal"].font.name = "Arial"
    page = word.sections[0]
    page.left_margin = page.right_margin = Cm(2)
    page.header.paragraphs[0].text = document.banner
    word.add_heading(printable(document.title), 1)
    for table in document.blocks(Table):
        caption = word.add_paragraph(printable(f"{table.label}. {table.caption}"), "Caption").paragraph_format
        caption.keep_with_next, caption.space_before = True, Pt(14)
        grid = word.add_table(0, len(table.header), "Table Grid")
        # Word would give every column the same width. A heading may wrap, and so may a long label.
        widths = [min(width, 20) + 6 for width in table.column_widths(wrap_header=True)]
        grid.autofit = False
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Cm(TEXT_WIDTH * width / sum(widths))
        for row in (table.header, *table.rows):
            cells = grid.add_row().cells
            if len(row) == 1:
                cells[0].merge(cells[-1])
            for index, (cell, text) in enumerate(zip(cells, row, strict=False)):
                paragraph = cell.paragraphs[0]
                paragraph.add_run(printable(text)).bold = row is table.header or len(row) == 1
                paragraph.alignment = (
                    WD_ALIGN_PARAGRAPH.LEFT if index < table.text_columns else WD_ALIGN_PARAGRAPH.RIGHT
                )
        word.add_paragraph(printable(f"{table.note} {document.banner}".strip()))
    file = io.BytesIO()
    word.save(file)
    return file.getvalue()
