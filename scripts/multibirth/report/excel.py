"""Write a document's tables as an Excel workbook, a sheet each."""

import io
import re
from functools import cache

import xlsxwriter

from multibirth.report.blocks import Document, Table

NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?")


def as_excel(document: Document) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        style = cache(lambda **settings: book.add_format(settings))
        for table in document.blocks(Table):
            # write_string, never write: that one runs text which starts with "=".
            sheet = book.add_worksheet(table.label)
            sheet.write_string(0, 0, f"{table.label}. {table.caption}", style(bold=True))
            sheet.write_string(1, 0, document.banner, style(italic=True))
            for line, row in enumerate([table.header, *table.rows], start=2):
                for column, text in enumerate(row):
                    is_figure = column >= table.text_columns
                    if is_figure and line > 2 and (number := NUMBER.fullmatch(text)):
                        digits = "#,##0" if "," in text else "0"
                        shown = style(num_format=digits + re.sub(r"\d", "0", number[1] or ""))
                        sheet.write_number(line, column, float(text.replace(",", "").replace("−", "-")), shown)
                    else:
                        look = style(bold=line == 2 or len(row) == 1, align="right" if is_figure else "left")
                        sheet.write_string(line, column, text, look)
            sheet.write_string(len(table.rows) + 4, 0, table.note)
            for column, width in enumerate(table.column_widths()):
                sheet.set_column(column, column, min(width + 2, 60))
    return file.getvalue()
