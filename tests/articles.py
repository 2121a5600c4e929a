"""A made-up article in each format, so that the truth of each figure is known."""

import math

import docx
import matplotlib.pyplot as plt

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
