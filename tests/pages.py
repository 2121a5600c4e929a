"""Reports made in this process, for tests of what they say."""

import html
import re

import multibirth
from multibirth.figures.catalogue import draw_all
from multibirth.pipeline import provenance
from multibirth.pipeline.inputs import Inputs
from multibirth.report.html import as_html
from multibirth.report.study_report import study_report
from multibirth.sharing.results import Results


def results_of(study):
    return Results.of(study.stem, Inputs.load(study).study, multibirth.analyse(study))


def document_of(study, figures=False):
    results = results_of(study)
    drawn = {name: files["svg"].decode() for name, files in draw_all(results).items()} if figures else {}
    return study_report(results, drawn, provenance.describe({}, results.study))


def page_of(study, figures=False):
    study.with_suffix(".html").write_bytes(as_html(document_of(study, figures)))
    return study.with_suffix(".html")


def text_of(study, figures=False):
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", page_of(study, figures).read_text())
    return html.unescape(re.sub(r"<[^>]*>", " ", page))
