"""The comparison page."""

from functools import partial
from typing import Any

import numpy as np

from multibirth.arrays import Tables
from multibirth.comparison.pooling import RANDOM
from multibirth.comparison.site_export import SiteExport
from multibirth.figures.effects import forest_plot
from multibirth.figures.style import render
from multibirth.models.inference import ALPHA
from multibirth.report.blocks import Block, Document, Figure, Heading, Points, Section, Table
from multibirth.report.sections.provenance import provenance_section
from multibirth.report.sections.wording import INTERACTION_NOTE, METHODS, estimate
from multibirth.results import digits
from multibirth.results.copy import link_name

FEW_SITES = 5


def comparison_page(sites: list[SiteExport], tables: Tables, description: dict[str, Any]) -> Document:
    links = list(tables["pooled"]["link"].unique())
    link = "logit" if "logit" in links else links[0]
    measure = "Odds ratio" if link == "logit" else f"{digits.capital(link_name(link))} coefficient"
    own, pooled = (table[table["link"] == link] for table in (tables["sites"], tables["pooled"]))
    synthetic = [site.site for site in sites if site.synthetic]
    figures, summary, details = {}, [], list[Block]()
    for term, at_sites in own.groupby("term", sort=False):
        totals: list[Any] = list(pooled[pooled["term"] == term].itertuples())
        named: list[tuple[Any, Any]] = [
            (f"{row.site} (synthetic)" if row.site in synthetic else row.site, row) for row in at_sites.itertuples()
        ]
        named += [(row.pooling, row) for row in totals]
        rows = [[name, _size(row, link), digits.p_value(row.p_value)] for name, row in named]
        details += [Heading(str(term)), Table(f"{term} at each site", ["Site", f"{measure} (95% CI)", "p"], rows)]
        if link == "logit" and totals:
            draw = partial(forest_plot, [(name, *_odds(row)) for name, row in named], range(len(at_sites), len(named)))
            figures[str(term)] = render(draw, bool(synthetic), ["svg"], 130)["svg"].decode()
            details.append(Figure(str(term), f"{term} at each site, and pooled", "Forest plot of the table above."))
        summary += [row for row in totals if row.pooling == RANDOM]
    overview = Table(
        "Pooled estimates and heterogeneity",
        ["Term", "Sites", f"{measure} (95% CI)", "p", "I²", "τ²", "Q", "p of Q"],
        [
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
        ],
        "Random effects, by DerSimonian and Laird's method. I² is the share of the variation that lies between sites. "
        + INTERACTION_NOTE,
    )
    sections = [
        Section(
            "Findings",
            [Points(_findings(sites, summary)), overview, Points(_cautions(sites), "What limits these findings", True)],
        ),
        Section("Sites", [_sites(sites)]),
        Section("Side by side", details),
        provenance_section(description),
    ]
    banner = (
        f"The records of {digits.listing(synthetic)} are synthetic, so no pooled figure here is real."
        if synthetic
        else ""
    )
    return Document(f"Comparison of {len(sites)} sites", sections, banner, figures)


def _odds(row: Any) -> tuple[float, float, float]:
    return tuple(np.exp(np.clip([row.estimate, row.conf_low, row.conf_high], -700, 700)))


def _size(row: Any, link: str) -> str:
    return digits.ratio(*_odds(row)) if link == "logit" else estimate(row)


def _findings(sites: list[SiteExport], summary: list[Any]) -> list[str]:
    clear = [f"{row.term} ({'positive' if row.estimate > 0 else 'negative'})" for row in summary if row.p_value < ALPHA]
    varying = [row.term for row in summary if row.q_p_value < ALPHA]
    return [
        f"{len(sites)} sites analysed {digits.count(sum(site.n for site in sites))} records in all.",
        f"Pooled, the association is clear for {digits.listing(clear)}."
        if clear
        else "No pooled association is clear.",
        f"The sites differ by more than chance for {digits.listing(varying)}."
        if varying
        else "The sites do not clearly differ.",
    ]


def _cautions(sites: list[SiteExport]) -> list[str]:
    found = ["These are associations, not causes. Pooling assumes that no record is at two sites."]
    if len(sites) < FEW_SITES:
        found.append(
            "With so few sites, their differences are poorly measured, and pooled intervals may be too narrow."
        )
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
    return Table("The sites", ["Site", "Method", "Conventions", "Records", "Events"], rows, text_columns=3)
