"""The intervals of a model and of the rates in one simulated register, each beside its true value."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from known_truth import EVERY_KIND, GROUP_SPREAD, KIND_SHARES, KNOTS, SCALES, Case

from multibirth.models.estimates import model_tables
from multibirth.models.fit import Fit, fit_by_solver
from multibirth.models.imputation import imputation_tables
from multibirth.models.links import LINKS
from multibirth.models.modification import effect_modification
from multibirth.models.population import Population
from multibirth.models.predictions import marginal_effects, predict
from multibirth.models.random_intercept import group_tables
from multibirth.models.sample import Sample
from multibirth.models.thin_cells import ThinCells
from multibirth.pipeline.in_memory import count
from multibirth.pipeline.inputs import Inputs
from multibirth.rates.intervals import proportions
from multibirth.selection.bootstrap import bootstrap_tables

Interval = tuple[str, float, float, float]  # what it is of, its limits, and the truth


def intervals(case: Case, inputs: Inputs, seed: int) -> Iterator[Interval]:
    random, study = np.random.default_rng(seed), inputs.study
    rows = case.deliveries(random)
    case.as_recorded(rows, random).to_parquet(inputs.sources[0].path)
    counts = count(inputs).deliveries
    sample = Sample.of(counts, study.analysis, {"age": np.array(KNOTS, float)} if study.splines else None)
    if study.imputation:
        pooled = imputation_tables(sample, study.imputation.imputations, seed)["imputed_coefficients"]
        yield from _coefficients(case, pooled, "imputed")
        return
    # Our solver stands in for statsmodels, which every run holds it equal to, as it is many times quicker.
    fits = [fit_by_solver(sample, LINKS[link]) for link in study.analysis.fitted_links]
    tables = model_tables(sample, fits, profile=not study.bootstrap)
    if not study.bootstrap:  # which changes none of these
        yield from _coefficients(case, tables["coefficients"], "coefficient")
    if study.design.gives_rates and not study.bootstrap:
        yield from _rates(Population.known(counts, study.analysis, []), rows)
    if not study.analysis.predicts:
        return
    if study.design.is_mixed:
        yield from _groups(case, fits, rows)
    if study.case_control:
        rows = EVERY_KIND.assign(weight=KIND_SHARES)
    area, model = _true_area(case, fits[0], rows), tables["models"].iloc[0]
    yield "AUC in new records", model["auc_new_low"], model["auc_new_high"], area
    if study.bootstrap:
        row = bootstrap_tables(sample, fits, study.bootstrap.replicates, seed, False)["bootstrap_auc"].iloc[0]
        yield "AUC by the bootstrap", row["conf_low"], row["conf_high"], area
    elif "age" in case.coefficients:
        yield from _effects(case, fits[0], rows)


def _coefficients(case: Case, table: pd.DataFrame, kind: str) -> Iterator[Interval]:
    for row in table.itertuples():
        truth = case.coefficients[str(row.term)]
        yield f"{kind}: {row.term}", row.conf_low, row.conf_high, truth
        if hasattr(row, "profile_low"):
            yield f"profile: {row.term}", row.profile_low, row.profile_high, truth


def _rates(population: Population, rows: pd.DataFrame) -> Iterator[Interval]:
    town = population.cells["town"].cat.codes.to_numpy(int)
    for name, group, own in (("all", 0 * town, 0 * rows["town"]), ("town", town, rows["town"])):
        found = proportions(population, group, population.is_event)
        truth = np.bincount(own, rows["weight"] * rows["chance"]) / np.bincount(own, rows["weight"])
        for at, limits in enumerate(zip(found["conf_low"], found["conf_high"], truth, strict=True)):
            yield f"rate: {name} {at}", *limits


def _groups(case: Case, fits: list[Fit], rows: pd.DataFrame) -> Iterator[Interval]:
    tables, spread = group_tables(fits), GROUP_SPREAD * SCALES[case.link][2] / SCALES["logit"][2]
    variance = tables["random_intercept"].iloc[0]
    yield "variance of the groups", variance["variance_low"], variance["variance_high"], spread**2
    first = tables["group_estimates"].iloc[0]
    yield "a group's intercept", first["conf_low"], first["conf_high"], rows.groupby("site")["effect"].first().iloc[0]


def _true_area(case: Case, fit: Fit, rows: pd.DataFrame) -> float:
    """Of the fitted score, over new deliveries like these."""
    score = case.predictor(rows, dict(zip(map(str, fit.sample.basis.names), fit.estimates, strict=True))).round(10)
    place, chance = np.unique(score, return_inverse=True)[1], case.chance(rows)
    events, others = (np.bincount(place, rows["weight"] * each) for each in (chance, 1 - chance))
    return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))


def _effects(case: Case, fit: Fit, rows: pd.DataFrame) -> Iterator[Interval]:
    rows = rows.groupby(["age", "married", "town"], as_index=False)["weight"].sum()

    def risk(**given: Any) -> float:
        return float(np.average(case.chance(rows.assign(**given)), weights=rows["weight"]))

    truths = {"age": (risk(age=rows["age"] + 1e-4) - risk()) / 1e-4}
    truths |= {"married=yes": risk(married=1) - risk(married=0), "town=B": risk(town=1) - risk(town=0)}
    for row in marginal_effects(fit).itertuples():
        yield f"marginal effect: {row.term}", row.conf_low, row.conf_high, truths[str(row.term)]
    women = pd.DataFrame({"age": [17.0, 29, 41], "married": [0.0, 1, 1], "town": [0.0, 0, 1]})
    found = predict(fit, fit.sample.basis.matrix({name: women[name].to_numpy() for name in women}))
    for at, limits in enumerate(zip(found["conf_low"], found["conf_high"], case.chance(women), strict=True)):
        yield f"prediction: woman {at}", *limits
    if case.link != "logit" or "age:married=yes" not in case.coefficients:
        return
    row = effect_modification(fit, ThinCells.of(fit.sample)).iloc[1]
    corners = [{"age": float(row[end]), "married": married} for married in (0, 1) for end in ("versus", "level")]
    risks = [risk(**corner) for corner in corners]
    odds = np.exp(case.predictor(pd.DataFrame(corners).assign(town=0)))
    truths = {
        "odds_ratio": odds[3] / odds[2],
        "ratio_of_odds_ratios": odds[3] / odds[2] / (odds[1] / odds[0]),
        "reri": (odds[3] - odds[2] - odds[1] + odds[0]) / odds[0],
        "risk_difference": risks[3] - risks[2],
        "difference_of_differences": risks[3] - risks[2] - risks[1] + risks[0],
    }
    for name, truth in truths.items():
        yield f"modification: {name}", row[f"{name}_low"], row[f"{name}_high"], truth
