"""Write a document as one HTML file that needs no network."""

import base64
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from multibirth.report.blocks import Document


def as_html(document: Document) -> bytes:
    return _templates().get_template("page.html").render(document=document).encode(errors="replace")


@cache
def _templates() -> Environment:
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
    return templates
