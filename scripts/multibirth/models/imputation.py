"""Multiple imputation by chained equations, pooled by Rubin's rules."""

from dataclasses import replace

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Integers, Tables, Values, by_link
from multibirth.counts.table import ELIGIBLE, EVENT, RECORDS, SHARE
from multibirth.models.basis import Basis
from multibirth.models.fit import Fit, fit_model
from multibirth.models.inference import exponentiated, wald
from multibirth.models.likelihoods import Binomial, Jeffreys
from multibirth.models.links import LINKS, LOGIT
from multibirth.models.population import content_of, numbers
from multibirth.models.rank import redundant_columns, standardise
from multibirth.models.sample import Sample
from multibirth.models.solver import maximise
from multibirth.numbering import group_rows
from multibirth.progress import counting
from multibirth.refusal import Refusal
from multibirth.study.analysis import Analysis

MAX_INCOMPLETE = 2_000_000
ROUNDS = 10
DONORS = 5


def imputation_tables(complete: Sample, imputations: int, seed: int) -> Tables:
    """Empty unless a predictor is missing. An unknown outcome is never imputed."""
    counts, analysis = complete.counts, complete.analysis
    cells = counts.cells[counts.cells[ELIGIBLE] & counts.cells[EVENT].notna() & (counts.cells[RECORDS] > 0)]
    cells = cells.iloc[np.argsort(content_of(cells))]
    incomplete = cells[analysis.predictors].isna().any(axis=1).to_numpy()
    if not incomplete.any():
        return {}
    if cells[RECORDS][incomplete].sum() > MAX_INCOMPLETE:
        raise Refusal(f"Over {MAX_INCOMPLETE:,} records are incomplete, the limit for imputation. Remove `imputation`.")
    # Complete cells stay as counts. Only incomplete ones become single records, as each gets its own draws.
    copies = np.repeat(np.arange(len(cells)), np.where(incomplete, cells[RECORDS], 1))
    rows = cells.assign(**{RECORDS: np.where(incomplete, 1, cells[RECORDS])}).iloc[copies].reset_index(drop=True)
    knots, random = complete.basis.knots, np.random.default_rng(seed)
    draws: dict[str, list[pd.DataFrame]] = {name: [] for name in analysis.links}
    for _ in counting("imputing", "sets", imputations):
        sample = Sample.of(replace(counts, cells=_completed(rows, analysis, knots, random)), analysis, knots)
        for name in analysis.links:
            draws[name].append(_estimates(fit_model(sample, LINKS[name])))
    table = by_link((name, {"imputed": pool(found, name)}) for name, found in draws.items())["imputed"]
    is_curved = [term.involves(knots) for term in table["term"]]
    table.loc[is_curved, table.filter(like="odds_ratio").columns] = np.nan
    return {"imputed_coefficients": table}


def pool(draws: list[pd.DataFrame], link: str) -> pd.DataFrame:
    """Rubin's rules, with Barnard and Rubin's degrees of freedom as mice has them."""
    count, first = len(draws), draws[0]
    estimates, variances = (
        np.array([d[name].reindex(first.index) for d in draws]) for name in ("estimate", "variance")
    )
    between = (1 + 1 / count) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    share, complete_df = (between / total).clip(min=1e-4), first["n"].to_numpy() - len(first)
    observed_df = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - share)
    df = 1 / (share**2 / (count - 1) + 1 / observed_df)
    columns = wald(estimates.mean(axis=0), np.sqrt(total), df)
    columns |= exponentiated(columns) if link == LOGIT.name else {}
    methods = " and ".join(sorted({draw["method"].iloc[0] for draw in draws}))
    extras = {"df": df, "missing_information": (share * (df + 1) + 2) / (df + 3), "n": first["n"].to_numpy()}
    return pd.DataFrame({"term": first.index, **columns, **extras, "method": methods})


def _estimates(fit: Fit) -> pd.DataFrame:
    columns = {"estimate": fit.estimates, "variance": np.diag(fit.covariance), "n": fit.sample.n, "method": fit.method}
    return pd.DataFrame(columns, index=fit.sample.basis.names)


def _completed(rows: pd.DataFrame, analysis: Analysis, knots: Values, random: np.random.Generator) -> pd.DataFrame:
    values = {name: numbers(rows[name]).copy() for name in (*analysis.predictors, EVENT)}
    levels = {name: list(column.cat.categories) for name, column in rows.select_dtypes("category").items()}
    weight = (rows[RECORDS] * rows[SHARE]).to_numpy()
    unknown = {name: np.isnan(values[name]) for name in analysis.predictors if np.isnan(values[name]).any()}
    for name, gaps in unknown.items():
        values[name][gaps] = random.choice(values[name][~gaps], gaps.sum(), p=weight[~gaps] / weight[~gaps].sum())
    for _ in range(ROUNDS if len(unknown) > 1 else 1):
        for name, gaps in unknown.items():
            x, pattern = _predictors(name, values, levels, knots, analysis)
            known = (pattern[~gaps], values[name][~gaps], weight[~gaps])
            if name in levels:
                values[name][gaps] = _draw_levels(x, *known, pattern[gaps], random)
            else:
                kind = _kinds_of_donor(name, values, levels, analysis)
                values[name][gaps] = _draw_numbers(x, *known, pattern[gaps], (kind[~gaps], kind[gaps]), random)
    filled = {
        name: pd.Categorical.from_codes(values[name].astype(int), levels[name]) if name in levels else values[name]
        for name in unknown
    }
    return rows.assign(**filled)


def _predictors(
    target: str, values: Values, levels: dict[str, list[str]], knots: Values, analysis: Analysis
) -> tuple[Floats, Integers]:
    """The rest of the model, the outcome, and the outcome's product with all that the target interacts with.

    Without those products the imputed values would dilute the very interaction that the study estimates.
    """
    terms = [term for term in analysis.terms if target not in term]
    terms += [(EVENT, *(name for name in term if name != target)) for term in analysis.terms if target in term]
    basis = Basis(terms, levels, knots)
    pattern, first = group_rows(values[name] for name in basis.variables)
    return standardise(basis.matrix({name: values[name][first] for name in basis.variables}), True)[0], pattern


def _kinds_of_donor(target: str, values: Values, levels: dict[str, list[str]], analysis: Analysis) -> Integers:
    """A curve lies in how a number is spread within each outcome, and not in its mean. Donors must be alike in that."""
    if target not in analysis.splines:
        return np.zeros(len(values[target]), int)
    modifiers = [name for name in Basis(analysis.terms, levels).partners(target) if name in levels]
    return group_rows(values[name] for name in (EVENT, *modifiers))[0]


def _identified(x: Floats, weight: Floats) -> Floats:
    return np.delete(x, list(redundant_columns(x[weight > 0])), axis=1)


def _near(estimates: Floats, information: Floats, random: np.random.Generator) -> Floats:
    return estimates + np.linalg.solve(np.linalg.cholesky(information).T, random.standard_normal(len(estimates)))


def _draw_numbers(
    x: Floats,
    known: Integers,
    values: Floats,
    weight: Floats,
    wanted: Integers,
    kinds: tuple[Integers, Integers],
    random: np.random.Generator,
) -> Floats:
    """Predictive mean matching: the value of a donor whose predicted mean is among the nearest."""
    total = np.bincount(known, weight, len(x)).astype(float)
    x = _identified(x, total)
    information = (x.T * total) @ x
    estimates = np.linalg.solve(information, np.bincount(known, weight * values, len(x)) @ x)
    means = (x @ estimates)[known]
    variance = weight @ (values - means) ** 2 / random.chisquare(max(weight.sum() - x.shape[1], 1))
    target = (x @ _near(estimates, information / max(variance, 1e-30), random))[wanted]
    drawn = np.empty(len(wanted))
    for kind in np.unique(kinds[1]):
        giving, taking = (each == kind for each in kinds)
        giving |= weight @ giving < DONORS
        drawn[taking] = _from_donors(means[giving], values[giving], weight[giving], target[taking], random)
    return drawn


def _from_donors(means: Floats, values: Floats, weight: Floats, target: Floats, random: np.random.Generator) -> Floats:
    # A Bayesian bootstrap of the donors. Without it, tied donors would be drawn as if their distribution were known.
    weight = random.gamma(weight).clip(min=1e-12)
    distinct, block = np.unique(means, return_inverse=True)
    size = np.bincount(block, weight)
    end = np.cumsum(size)
    above = np.searchsorted(distinct, target).clip(max=len(distinct) - 1)
    below = (above - 1).clip(min=0)
    nearest = np.where(target - distinct[below] < distinct[above] - target, below, above)
    around = end[nearest] - size[nearest] / 2 + random.uniform(-DONORS / 2, DONORS / 2, len(target))
    chosen = np.searchsorted(end, around).clip(max=len(end) - 1)
    # Donors with one predicted mean are equally near, so any of them may give.
    position = end[chosen] - random.random(len(target)) * size[chosen]
    order = np.argsort(block, kind="stable")
    return values[order[np.searchsorted(np.cumsum(weight[order]), position).clip(max=len(order) - 1)]]


def _draw_levels(
    x: Floats, known: Integers, values: Floats, weight: Floats, wanted: Integers, random: np.random.Generator
) -> Floats:
    """A logit for each level against the later ones."""
    *earlier, last = np.unique(values)
    drawn = np.full(len(wanted), last)
    for level in earlier:
        here, later = (
            np.bincount(known, weight * part, len(x)).astype(float) for part in (values == level, values > level)
        )
        plain = Binomial(_identified(x, here + later), here, later, LOGIT)
        start = np.zeros(plain.x.shape[1])
        if (maximum := maximise(plain, start)).drifting:
            maximum = maximise(Jeffreys(plain), start)
        coefficients = _near(maximum.coefficients, plain.information(maximum.coefficients), random)
        chance = LOGIT.probability(plain.x @ coefficients)[wanted]
        drawn[(drawn == last) & (random.random(len(wanted)) < chance)] = level
    return drawn
