"""Write a document as one HTML file that needs no network."""

import base64
import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from multibirth.report.blocks import Document


def write_html(document: Document, path: Path) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "kind": lambda block: type(block).__name__.lower(),
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-"),
        "base64": lambda text: base64.b64encode(text.encode()).decode(),
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    # Whole or not at all, so that a killed run leaves no half report.
    draft = path.with_name(f".{path.name}.part")
    draft.write_text(templates.get_template("page.html").render(document=document), "utf-8", errors="replace")
    draft.replace(path)
