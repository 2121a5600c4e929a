"""Sentences about a whole fit: its deviance, and its AUC."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from multibirth.audit.article import Passage
from multibirth.audit.checks import deviance, method
from multibirth.audit.checks.intervals import containment
from multibirth.audit.finding import Finding, Verdict
from multibirth.audit.notation import BETWEEN, CONFIDENCE, NUMBER, cleaned
from multibirth.audit.printed import read_number
from multibirth.audit.prose import numbered
from multibirth.audit.schema import Claims, Model

_DEVIANCE = re.compile(
    rf"deviance (?:of |was |= ?)({NUMBER}) (?:on|with) (\d{{1,9}}) (?:d\.?f\.?|degrees of freedom)"
    rf"[^\d;]{{0,30}}?\b[Pp](?:-value)? ?(?:of|=) ?({NUMBER})"
)
_AREA = re.compile(
    rf"(?:\bAUC\b|area under the (?:ROC )?curve)[^\d.;]{{0,40}}?(?P<value>0?\.\d+)"
    rf",? \(?(?:with (?:an? )?)?{CONFIDENCE}(?: of)?[:,]? (?P<low>0?\.\d+){BETWEEN}(?P<high>[01]?\.\d+)"
)
_SIZE = re.compile(r"\b(\d{2,9}) (?:women|patients|participants|subjects|mothers|children|deliveries|records)\b")


def fit_findings(passages: list[Passage]) -> Iterator[Finding]:
    for where, passage in numbered(passages):
        if not re.search("deviance|AUC|area under", passage.text):
            continue
        text = cleaned(passage.text)[0]
        for match in _AREA.finditer(text):
            found = containment("AUC", *(read_number(match[key]) for key in ("value", "low", "high")))
            # A sentence may go on to another figure's interval.
            yield from (
                replace(each, where=where, verdict=max(each.verdict, Verdict.SUSPECT, key=list(Verdict).index))
                for each in found
            )
        for match in _DEVIANCE.finditer(text):
            with suppress(ValueError):
                yield from _of_deviance(match, where, passages)


def _of_deviance(match: re.Match[str], where: str, passages: list[Passage]) -> Iterator[Finding]:
    df = int(match[2])
    # A stated number of people a little above the df shows that the records were not grouped.
    sizes = [int(size) for each in passages for size in _SIZE.findall(each.text) if df < int(size) < 1.2 * df]
    figures = {"deviance": read_number(match[1]), "df_residual": df, "deviance_p": read_number(match[3])}
    claims = Claims.model_construct(n=min(sizes, default=None), models=[Model.model_construct(**figures)], where=where)  # type: ignore[arg-type]
    for check in (deviance.deviance_p_value, method.deviance_as_test_of_fit):
        yield from (replace(each, link="") for each in check(claims))
