"""Fixed- and random-effects pooling of each coefficient that sites share."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.stats.meta_analysis import combine_effects

from multibirth.arrays import Floats, Tables
from multibirth.comparison.scales import on_one_scale, scale_obstacles
from multibirth.comparison.site_export import SiteExport
from multibirth.comparison.site_rates import rate_tables
from multibirth.models.inference import chi_square_test, wald
from multibirth.refusal import Refusal

FIXED, RANDOM = "Pooled, fixed effect", "Pooled, random effects"


def pooled_tables(sites: list[SiteExport]) -> Tables:
    if reasons := list(_obstacles(sites)):
        raise Refusal("\n".join(["These sites cannot be pooled.", *reasons]))
    rows = [{"site": site.site} | each.model_dump() for site in on_one_scale(sites) for each in site.estimates]
    table = pd.DataFrame(rows, columns=["link", "term", "site", "estimate", "std_error"])
    pooled = [
        pool(each["estimate"].to_numpy(), each["std_error"].to_numpy()).assign(link=link, term=term)
        for (link, term), each in table.groupby(["link", "term"], sort=False)
        if len(each) > 1
    ]
    rates = rate_tables(sites)
    if not pooled and len(rates.get("site_tests", [])):
        return rates
    if not pooled:
        raise Refusal("No two sites share a rate, or a coefficient under one link. Use one study file for all.")
    return rates | {
        "sites": table.assign(**wald(table["estimate"], table["std_error"])),
        "pooled": pd.concat(pooled).set_index(["link", "term"]).reset_index(),
    }


def pool(estimates: Floats, errors: Floats) -> pd.DataFrame:
    """Inverse-variance weights, DerSimonian and Laird's variance between sites, and Hartung and Knapp's interval."""
    with np.errstate(all="ignore"):
        both = combine_effects(estimates, errors**2, method_re="dl")
    fixed = (both.mean_effect_fe, both.sd_eff_w_fe)
    # statsmodels lets the variance between sites go negative, and then weights by it.
    random = (both.mean_effect_re, both.sd_eff_w_re) if both.tau2 > 0 else fixed
    weights, df = 1 / (errors**2 + max(both.tau2, 0)), len(estimates) - 1
    # A few sites often agree by chance, so their spread never narrows the error.
    random = (random[0], np.sqrt(max(weights @ (estimates - random[0]) ** 2 / df, 1) / weights.sum()))
    heterogeneity = {
        "sites": len(estimates),
        "q": both.q,
        "q_p_value": chi_square_test(both.q, len(estimates) - 1)["p_value"],
        "i_squared": max(both.i2, 0),
        "tau_squared": max(both.tau2, 0),
    }
    return pd.DataFrame(
        {"pooling": [FIXED, RANDOM]} | wald([fixed[0], random[0]], [fixed[1], random[1]], [np.inf, df]) | heterogeneity
    )


def _obstacles(sites: list[SiteExport]) -> Iterator[str]:
    if len(sites) < 2:
        yield "Give the exports of two or more sites."
    for index, site in enumerate(sites):
        if site.splines:
            yield f"{site.site} uses splines, whose knots are its own. Rerun it without them."
        for other in sites[:index]:
            both = f"{other.site} and {site.site}"
            if (site.estimates or site.rates) and (site.estimates or site.rates) == (other.estimates or other.rates):
                yield f"{both} have the same estimates, so one site would count twice. Remove one."
            if set(map(frozenset, site.terms)) != set(map(frozenset, other.terms)):
                yield (
                    f"{both} fitted different models, so their coefficients differ in meaning. Use one formula, or "
                    "no model at any site to compare the rates alone."
                )
            if site.outcome and other.outcome and site.outcome.casefold() != other.outcome.casefold():
                yield f'{both} have different outcomes, "{other.outcome}" and "{site.outcome}". Use one.'
            if site.random_intercept != other.random_intercept:
                yield f"of {both}, one has a random intercept, so their coefficients differ in meaning. Use one model."
            yield from scale_obstacles(site, other)
            for name in sorted(site.references.keys() & other.references.keys()):
                if site.references[name] != other.references[name] and _both_depend_on(name, site, other):
                    yield (
                        f'{both} compare {name} with different references, "{other.references[name]}" and '
                        f'"{site.references[name]}". List the same level first at each.'
                    )


def _both_depend_on(variable: str, *sites: SiteExport) -> bool:
    """Whether a coefficient that the sites share changes its meaning with this variable's reference level."""
    tied = {name for term in sites[0].terms if variable in term for name in term}
    shared = set.intersection(*({each.term for each in site.estimates} for site in sites))
    return any(each.variable in tied for each in sites[0].estimates if each.term in shared)
