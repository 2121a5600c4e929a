"""Each kind of file, read as an article."""

from collections import Counter
from pathlib import Path

from multibirth.audit.article import Article
from multibirth.audit.formats import markup, pdf, sheets, text, word
from multibirth.records.formats import FORMATS
from multibirth.refusal import Refusal

MAX_BYTES = 50_000_000
READERS = {
    **dict.fromkeys((".xml", ".nxml"), markup.read_jats),
    **dict.fromkeys((".html", ".htm", ".xhtml"), markup.read_html),
    ".docx": word.read_word,
    ".pdf": pdf.read_pdf,
    **dict.fromkeys((".csv", ".tsv"), sheets.read_delimited),
    **dict.fromkeys(FORMATS["workbook"], sheets.read_workbook),
    **dict.fromkeys((".txt", ".md", ".log", ".lst", ".rout", ".out"), text.read_text),
}


def read_file(path: Path) -> Article:
    ending = path.suffix.lower()
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name} is past the limit of {MAX_BYTES // 10**6} MB. Save it without its pictures.")
    if ending in (".doc", ".rtf", ".odt"):
        raise Refusal(f"{path.name} is not a .docx file. Open it in a word processor, and save it as one.")
    article = READERS.get(ending, sheets.read_delimited)(path)
    uses = Counter(grid.label for grid in article.grids)
    seen = Counter[str]()
    for grid in (grid for grid in article.grids if uses[grid.label] > 1):
        # Every place must have one name.
        seen[grid.label] += 1
        grid.label += f", part {seen[grid.label]}" if seen[grid.label] > 1 else ""
    return article
