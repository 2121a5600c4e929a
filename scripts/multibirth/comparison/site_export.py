"""The small file that a site shares: estimates and totals, after the same hiding as its report."""

import math
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, ValidationError

from multibirth.arrays import to_digits
from multibirth.models.inference import as_normal
from multibirth.refusal import Refusal
from multibirth.results.copy import Results
from multibirth.results.digits import coefficient_decimals
from multibirth.results.terms import INTERCEPT
from multibirth.study.formula import NAME, Term, term_name
from multibirth.study.yaml_file import Keys

MAX_BYTES = 1_000_000


class Estimate(Keys):
    link: str
    term: str
    estimate: float
    std_error: float = Field(gt=0)

    @property
    def variable(self) -> str:
        """The first in its term. The file holds terms as text, and this and `terms` are all that read them."""
        return "".join(re.findall(f"^{NAME}", self.term))


class Rates(Keys):
    """Of all whose outcome is known."""

    deliveries: float
    events: float
    rate: float
    std_error: float
    standardised: float | None  # to the standard mothers, as are the next three
    standardised_error: float | None
    standardised_low: float | None
    standardised_high: float | None


class Scale(Keys):
    """A model's variable is the recorded value less `subtract`, over `divide_by`."""

    subtract: float
    divide_by: float = Field(gt=0)
    spread: float = Field(gt=0)  # its standard deviation, to one digit
    years_a_unit: float | None  # for the mother's age


class SiteExport(Keys):
    format: Literal[1, 2]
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
    # From format 2.
    rates: Rates | None = None
    scales: dict[str, Scale] = Field(default={})
    random_intercept: bool = False

    @property
    def terms(self) -> list[Term]:
        return [tuple(term.split(":")) for term in self.model]


def site_export(results: Results) -> SiteExport:
    study, everyone = results.study, results.rows("rates")[0]
    method, n, events = ("none", everyone.total, everyone.events)
    if study.model:
        method, n, events = results.model.method, results.model.n, results.model.events
    if results.hides:
        n, events = np.round([n, events]).tolist()  # a third of a delivery would tell of a triplet
    return SiteExport(
        format=2,
        site=results.name,
        synthetic=study.synthetic,
        outcome=study.outcome.label,
        model=[term_name(term) for term in study.analysis.terms],
        method=method,
        references=results.references,
        units={name: each.unit for name, each in study.variables.items() if each.unit},
        splines=list(study.splines),
        conventions=[row.note for row in results.rows("private/notes")],
        n=n,
        events=None if math.isnan(events) else events,
        rates=_rates(results),
        scales={row.variable: _scale(results, row) for row in results.rows("private/scales")},
        random_intercept=results.design.is_mixed,
        estimates=[
            _estimate(results, row)
            for row in results.rows("coefficients")
            if row.term != INTERCEPT and row.std_error_corrected > 0
        ],
    )


def _rates(results: Results) -> Rates | None:
    row = results.rows("rates")[0]
    if math.isnan(row.rate + row.std_error):
        return None
    shown = [row.total, row.events, row.rate, row.std_error]
    if results.hides:
        shown = [round(row.total), round(row.events), *to_digits(shown[2:], 4).tolist()]
    standard = [
        (each.standardised, each.std_error, each.conf_low, each.conf_high)
        for each in results.rows("private/standard_rate")
    ]
    figures = [*shown, *(standard[0] if standard else [None] * 4)]
    return Rates.model_validate(dict(zip(Rates.model_fields, figures, strict=True)))


def _scale(results: Results, row: Any) -> Scale:
    variable, is_age = results.study.variables[row.variable], row.variable == results.study.age_variable
    years = row.years_a_unit if is_age and not math.isnan(row.years_a_unit) else None
    return Scale(subtract=variable.subtract, divide_by=variable.divide_by, spread=row.spread, years_a_unit=years)


def _estimate(results: Results, row: Any) -> Estimate:
    figures = {"estimate": row.estimate, "std_error": float(as_normal(row.std_error_corrected, row.df))}
    if results.hides:
        # A digit more than the report, so that what is pooled from it is right to as many as that.
        figures = {name: round(value, coefficient_decimals(row.std_error) + 1) for name, value in figures.items()}
    return Estimate(link=row.link, term=str(row.term), **figures)


def read_exports(paths: list[Path]) -> list[SiteExport]:
    sites = list(map(_read, paths))
    # Hospitals that ran one study file have one name, so their files' names, or their order, tell them apart.
    stems = [path.name.removesuffix(".json").removesuffix(".site") for path in paths]
    namings = ([site.site for site in sites], stems, [f"{site.site} ({at})" for at, site in enumerate(sites, 1)])
    names = next(names for names in namings if len(set(names)) == len(names))
    return [site.model_copy(update={"site": name}) for site, name in zip(sites, names, strict=True)]


def _read(path: Path) -> SiteExport:
    if not path.is_file():
        raise Refusal(f'There is no file "{path}". Check its name and folder.')
    try:
        with path.open("rb") as file:
            return SiteExport.model_validate_json(file.read(MAX_BYTES))
    except ValidationError:
        raise Refusal(f"{path.name} is not a site's export. Give the .site.json file that a run writes.") from None
