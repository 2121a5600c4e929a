"""The small file that a site shares: estimates and totals, after the same hiding as its report."""

import math
from typing import Literal

from pydantic import Field

from multibirth.sharing.results import Results
from multibirth.study.yaml_file import Keys


class Estimate(Keys):
    link: str
    term: str
    estimate: float
    std_error: float = Field(gt=0)


class SiteExport(Keys):
    format: Literal[1]
    site: str
    synthetic: bool
    outcome: str | None
    model: list[str]
    method: str
    references: dict[str, str]
    units: dict[str, str]
    splines: list[str]
    conventions: list[str]
    n: float
    events: float | None
    estimates: list[Estimate]


def site_export(results: Results) -> SiteExport:
    study, model = results.study, results.model
    return SiteExport(
        format=1,
        site=results.name,
        synthetic=study.synthetic,
        outcome=study.outcome.label,
        model=[":".join(term) for term in study.terms],
        method=model.method,
        references=results.references,
        units={name: each.unit for name, each in study.variables.items() if each.unit},
        splines=list(study.splines),
        conventions=[row.note for row in results.rows("private/notes")],
        n=model.n,
        events=None if math.isnan(model.events) else model.events,
        estimates=[
            Estimate(link=row.link, term=row.term, estimate=row.estimate, std_error=row.std_error)
            for row in results.rows("coefficients")
            if row.term != "intercept" and row.std_error > 0
        ],
    )
