"""Each outcome's risk by the number born. Twins fare alike, so a delivery, and never a baby, is the unit of error."""

from dataclasses import replace

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Tables
from multibirth.counts.table import ELIGIBLE, EVENT, Counts, cases_of, known_of
from multibirth.models.basis import Basis
from multibirth.models.inference import wilson
from multibirth.models.links import LOG, LOGIT
from multibirth.models.population import Population, numbers
from multibirth.models.ratios import adjusted_ratio
from multibirth.rates.intervals import proportions
from multibirth.rates.plurality import KINDS, number_born
from multibirth.refusal import Refusal
from multibirth.study.analysis import Analysis
from multibirth.study.births import Babies
from multibirth.study.formula import Term, variables_of

_RATIOS = {
    ("risk_ratio", "risk_ratio_low", "risk_ratio_high", "p_value"): (LOG, False),
    ("adjusted_risk_ratio", "adjusted_low", "adjusted_high", "adjusted_p_value"): (LOG, True),
    ("odds_ratio", "odds_ratio_low", "odds_ratio_high"): (LOGIT, False),
    ("adjusted_odds_ratio", "adjusted_odds_ratio_low", "adjusted_odds_ratio_high"): (LOGIT, True),
}


def outcome_tables(counts: Counts, analysis: Analysis, babies: Babies) -> Tables:
    analysis, risks, compared = replace(analysis, design=analysis.design.robust), [], []
    for name in babies.outcomes:
        cells = counts.cells.assign(**{ELIGIBLE: counts.cells[ELIGIBLE] & (counts.cells[known_of(name)] > 0)})
        known = cells[cells[ELIGIBLE]]
        if known[EVENT].nunique() < 2:
            continue  # the report says which outcomes are not recorded for both kinds of birth
        own = replace(counts, cells=cells)
        population = Population.known(own, analysis, [])
        risks.append(_risks(population, name, babies.outcomes[name].threshold).assign(outcome=name))
        figures = _ratios(own, population, name, babies.terms) | _share_of_cases(population, name)
        pair = risks[-1][risks[-1]["plurality"].isin(["singleton", "multiple"])].reset_index(drop=True)
        compared.append(pair.join(pd.DataFrame([figures], index=[1])))
    if not risks:
        return {}
    stacks = {"baby_risks": risks, "baby_outcomes": compared}
    return {name: pd.concat(stack).set_index("outcome").reset_index() for name, stack in stacks.items()}


def _amounts(population: Population, name: str) -> tuple[Floats, Floats]:
    """For one record of each cell, its babies with the outcome, and those for whom it is known."""
    return population.cells[cases_of(name)].to_numpy(float), population.cells[known_of(name)].to_numpy(float)


def _risks(population: Population, name: str, threshold: float | None) -> pd.DataFrame:
    (cases, size), born, rows = _amounts(population, name), number_born(population), []
    if threshold is not None and (cases == size).all():
        raise Refusal(f"Every baby has {name}, so {threshold:g} may be in another unit than its column. Correct it.")
    for kind, (least, most) in KINDS.items():
        if (among := (born >= least) & (born <= most)).any():
            found = {
                key: value[0]
                for key, value in proportions(population, np.zeros(len(born), int), cases * among, size * among).items()
            }
            if found["rate"] in (0, 1):
                # With none or all, there is no spread to measure, and each delivery counts as one trial.
                trials = population.records @ (among * size / np.maximum(born, size))
                found["conf_low"], found["conf_high"] = map(float, wilson(found["rate"], trials))
            counted = [round(population.records @ (each * among)) for each in (size, cases)]
            rows.append((kind, *counted, found["rate"], found["conf_low"], found["conf_high"]))
    return pd.DataFrame(rows, columns=["plurality", "babies", "events", "risk", "risk_low", "risk_high"])


def _ratios(counts: Counts, population: Population, name: str, terms: list[Term]) -> dict[str, float]:
    """Of multiples to singletons. The adjusted ones use the babies whose variables are known."""
    models, variables = {False: (population, list[Term]())}, variables_of(terms)
    complete = population.cells.dropna(subset=variables)
    if terms and complete[EVENT].nunique() == 2:
        models[True] = (Population.known(counts, population.analysis, variables), terms)
    figures: dict[str, float] = {}
    for columns, (link, is_adjusted) in _RATIOS.items():
        if is_adjusted in models:
            own, held = models[is_adjusted]
            figures |= zip(columns, adjusted_ratio(own, _matrix(own, held), *_amounts(own, name), link), strict=False)
    return figures


def _matrix(population: Population, terms: list[Term]) -> Floats:
    cells = population.cells
    levels = {name: list(column.cat.categories) for name, column in cells.select_dtypes("category").items()}
    values = {name: numbers(cells[name]) for name in [EVENT, *variables_of(terms)]}
    return Basis([*terms, (EVENT,)], levels).matrix(values)


def _share_of_cases(population: Population, name: str) -> dict[str, float]:
    cases, size = _amounts(population, name)
    if not cases.any() or not population.design.gives_rates:
        return {}
    everyone = np.zeros(len(cases), int)
    of_cases, of_babies = (
        proportions(population, everyone, each * population.is_event, each) for each in (cases, size)
    )
    limits = {"share_of_cases_low": of_cases["conf_low"][0], "share_of_cases_high": of_cases["conf_high"][0]}
    return {"share_of_cases": of_cases["rate"][0], **limits, "share_of_babies": of_babies["rate"][0]}
