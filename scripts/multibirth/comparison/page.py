"""The comparison page."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from multibirth.arrays import Tables
from multibirth.comparison.pooling import FIXED, RANDOM
from multibirth.comparison.scales import conversions
from multibirth.comparison.site_export import SiteExport
from multibirth.comparison.site_rates import CRUDE
from multibirth.figures.effects import forest_plot
from multibirth.figures.style import render
from multibirth.figures.twinning import funnel_plot
from multibirth.models.inference import ALPHA, RATIOS
from multibirth.rates.sites import funnel_limits
from multibirth.rates.standardised import STANDARD_MOTHERS
from multibirth.report.blocks import Block, Document, Figure, Heading, Points, Section, Table
from multibirth.report.sections.provenance import provenance_section
from multibirth.report.sections.twinning import FUNNEL_CAPTION
from multibirth.report.sections.wording import INTERACTION_NOTE, METHODS, estimate, per_1000
from multibirth.results import digits
from multibirth.results.copy import measure_of

FEW_SITES = 5


def comparison_page(sites: list[SiteExport], tables: Tables, description: dict[str, Any]) -> Document:
    synthetic = [site.site for site in sites if site.synthetic]
    names = {site.site: f"{site.site} (synthetic)" if site.synthetic else site.site for site in sites}
    links = list(tables["pooled"]["link"].unique()) if "pooled" in tables else []
    link = "logit" if "logit" in links else next(iter(links), "")
    pooled = [row for row in _rows(tables, "pooled") if row.link == link]
    summary, fixed = ([row for row in pooled if row.pooling == pooling] for pooling in (RANDOM, FIXED))
    drawings, details = _side_by_side(tables, link, names) if links else ({}, [])
    rates = [row for row in _rows(tables, "site_rates") if not np.isnan(row.rate)]
    if len(rates) > 1:
        drawings["funnel"] = partial(_funnel, rates, names)
    figures = {name: render(draw, bool(synthetic), ["svg"], 130)["svg"].decode() for name, draw in drawings.items()}
    findings: list[Block] = [
        Points([*_rate_findings(rates, _rows(tables, "site_tests"), names), *_findings(sites, summary, fixed)]),
        _rates(_rows(tables, "site_rates"), names),
        Figure("funnel", FUNNEL_CAPTION, "Funnel plot of the rates in the table above."),
        _overview(summary, link),
        Points(_cautions(sites), "What limits these findings", True),
    ]
    sections = [
        Section("Summary", findings),
        Section("Sites", [_sites(sites)]),
        Section("Side by side", details),
        provenance_section(description),
    ]
    banner = f"The records of {digits.listing(synthetic)} are synthetic, so no pooled figure here is real."
    return Document(f"Comparison of {len(sites)} sites", sections, banner if synthetic else "", figures)


def _rows(tables: Tables, name: str) -> list[Any]:
    return list(tables[name].itertuples()) if name in tables else []


def _rate_findings(rates: list[Any], tests: list[Any], names: dict[str, str]) -> Iterator[str]:
    for test in tests:
        column, what = (
            ("rate", "The sites' rates")
            if test.measure == CRUDE
            else ("standardised", "Standardised for the mothers' ages, they")
        )
        known = sorted(
            (row for row in rates if not np.isnan(getattr(row, column))), key=lambda row: getattr(row, column)
        )
        low, high = (
            f"{digits.fixed(1000 * getattr(row, column), 1)} at {names[row.site]}" for row in (known[0], known[-1])
        )
        verdict = "differ by more than chance" if test.p_value < ALPHA else "do not clearly differ"
        yield f"{what} {verdict} ({digits.p_phrase(test.p_value)}). Per 1,000, they run from {low} to {high}."


def _rates(rates: list[Any], names: dict[str, str]) -> Table:
    rows = [
        [
            names[row.site],
            digits.count(row.deliveries),
            digits.count(row.events),
            per_1000(row, "rate"),
            per_1000(row, "standardised"),
        ]
        for row in rates
    ]
    shares = digits.listing([digits.percent(share, 0) for share in STANDARD_MOTHERS])
    note = (
        f"The standard mothers are under 20, 20 to 24, 25 to 29, 30 to 34 and older in shares of {shares}. Records "
        "with no age count only in the crude rate. A blank is a figure that the site's export lacks or hides."
    )
    header = ["Site", "Records", "Events", "Crude, per 1,000 (95% CI)", "Standardised, per 1,000 (95% CI)"]
    return Table("Each site's rate", header, rows, note)


def _funnel(rates: list[Any], names: dict[str, str]) -> Any:
    size, rate = (np.array([getattr(row, name) for row in rates]) for name in ("size", "rate"))
    is_effective = not np.allclose(size, [row.deliveries for row in rates], rtol=0.01)
    points = [(names[row.site], row.size, row.rate, row.outlying) for row in rates]
    return funnel_plot(points, funnel_limits(np.average(rate, weights=size), size), is_effective)


def _side_by_side(tables: Tables, link: str, names: dict[str, str]) -> tuple[dict[str, Any], list[Block]]:
    own, pooled = (tables[name][tables[name]["link"] == link] for name in ("sites", "pooled"))
    measure, drawings, details = digits.capital(measure_of(link)), {}, list[Block]()
    for term, at_sites in own.groupby("term", sort=False):
        totals: list[Any] = list(pooled[pooled["term"] == term].itertuples())
        named: list[tuple[Any, Any]] = [(names[str(row.site)], row) for row in at_sites.itertuples()]
        named += [(row.pooling, row) for row in totals]
        rows = [[name, _size(row, link), digits.p_value(row.p_value)] for name, row in named]
        details += [Heading(str(term)), Table(f"{term} at each site", ["Site", f"{measure} (95% CI)", "p"], rows)]
        if link in RATIOS and totals:
            ratios = [(name, *_odds(row)) for name, row in named]
            drawings[f"term {term}"] = partial(forest_plot, ratios, range(len(at_sites), len(named)), measure=measure)
            details.append(
                Figure(f"term {term}", f"{term} at each site, and pooled", "Forest plot of the table above.")
            )
    return drawings, details


def _overview(summary: list[Any], link: str) -> Table:
    rows = [
        [
            row.term,
            str(row.sites),
            _size(row, link),
            digits.p_value(row.p_value),
            digits.percent(row.i_squared, 0),
            digits.number(row.tau_squared, 2),
            digits.fixed(row.q, 2),
            digits.p_value(row.q_p_value),
        ]
        for row in summary
    ]
    header = ["Term", "Sites", f"{digits.capital(measure_of(link))} (95% CI)", "p", "I²", "τ²", "Q", "p of Q"]
    note = (
        "Random effects, by DerSimonian and Laird's method, with Hartung and Knapp's intervals. I² is the share of the "
        f"variation that lies between sites. {INTERACTION_NOTE}"
    )
    return Table("Pooled associations and their heterogeneity", header, rows, note)


def _odds(row: Any) -> tuple[float, float, float]:
    return tuple(np.exp(np.clip([row.estimate, row.conf_low, row.conf_high], -700, 700)))


def _size(row: Any, link: str) -> str:
    return digits.ratio(*_odds(row)) if link in RATIOS else estimate(row)


def _findings(sites: list[SiteExport], summary: list[Any], fixed: list[Any]) -> Iterator[str]:
    if not summary:
        return
    yield f"The sites' models have {digits.count(sum(site.n for site in sites))} records in all."
    clear, varying = _clear(summary), [row.term for row in summary if row.q_p_value < ALPHA]
    if clear:
        yield f"Pooled, the association is clear for {digits.listing(clear)}."
    if only_here := [term for term in _clear(fixed) if term not in clear]:
        yield (
            f"On average over these sites, the association is clear for {digits.listing(only_here)}. They are too "
            "few, or too unlike, to say so of other sites."
        )
    if not clear and not only_here:
        yield "No pooled association is clear."
    if varying:
        yield f"The associations with {digits.listing(varying)} differ between the sites by more than chance."
    else:
        yield "No association clearly differs between the sites."


def _clear(pooled: list[Any]) -> list[str]:
    return [f"{row.term} ({'positive' if row.estimate > 0 else 'negative'})" for row in pooled if row.p_value < ALPHA]


def _cautions(sites: list[SiteExport]) -> list[str]:
    found = ["These are associations, not causes. Pooling assumes that no record is at two sites.", *conversions(sites)]
    if older := [site.site for site in sites if site.format == 1]:
        found.append(
            f"The export of {digits.listing(older)} is of format 1. It has no standardised rate. Its crude "
            "rate is of its model's complete cases, without any survey weights, and is no rate if it was a "
            "case-control sample. It does not give its variables' scales or centring, so they are unchecked. To mend "
            "this, run that site again."
        )
    if len(sites) < FEW_SITES and any(site.estimates for site in sites):
        found.append("With so few sites, their differences are poorly measured, and pooled intervals are wide.")
    if len({tuple(site.conventions) for site in sites}) > 1:
        found.append("The sites read their records under different conventions. Check them in the table of sites.")
    return found


def _sites(sites: list[SiteExport]) -> Table:
    rows = [
        [
            site.site,
            METHODS.get(site.method, site.method),
            " ".join(site.conventions),
            digits.count(site.n),
            digits.HIDDEN if site.events is None else digits.count(site.events),
        ]
        for site in sites
    ]
    note = "The counts are those of each site's model, and are rounded where they would tell of a few records."
    return Table("The sites", ["Site", "Method", "Conventions", "Records", "Events"], rows, note, text_columns=3)
