"""Deliveries and babies by the number born."""

from typing import Any

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Tables
from multibirth.counts.table import BABIES
from multibirth.models.inference import Z
from multibirth.models.population import Population
from multibirth.rates.groups import Coarse, Groups
from multibirth.rates.intervals import proportions
from multibirth.results.terms import EVERYONE, UNKNOWN

KINDS = {"singleton": (1, 1), "multiple": (2, 99), "twin": (2, 2), "higher": (3, 99)}  # the least and most born


def number_born(population: Population) -> Floats:
    """Of each cell. A multiple birth of unstated size is taken for twins."""
    return np.maximum(population.cells[BABIES].to_numpy(), 1 + population.is_event)


def plurality_tables(population: Population, groups: dict[str, Coarse]) -> Tables:
    """Counts are unweighted. Under a survey design the rates are weighted."""
    if not population.analysis.outcome.multiple_birth:
        return {}
    rates = pd.concat([_rates(name, *each) for name, each in groups.items()])
    if not population.design.gives_rates:
        rates[[name for name in rates if "rate" in name or name == "one_in"]] = np.nan
    declared = [EVERYONE, *population.cells.select_dtypes("category")]
    tables = {"plurality": _side_by_side(rates[rates["variable"].isin(declared) & (rates["level"] != UNKNOWN)])}
    if not population.cells[BABIES].all():
        rates = rates[rates["plurality"].isin(["singleton", "multiple"])]
    elif population.design.gives_rates:
        tables["hellin"] = _hellin(population, rates[rates["variable"] == EVERYONE].set_index("plurality"))
    return tables | {"plurality_rates": rates.drop(columns="std_error").reset_index(drop=True)}


def babies_counted(population: Population) -> pd.DataFrame:
    """No row where the records do not tell how many babies there were."""
    stated, of_births = population.cells[BABIES].to_numpy(), population.analysis.outcome.multiple_birth
    if not of_births and not stated.all():
        return pd.DataFrame()
    born = number_born(population) if of_births else stated
    row = {
        "babies": population.deliveries @ born,
        "is_least": not stated.all(),
        "beyond_twins": population.deliveries @ (born - 2).clip(min=0),
    }
    return pd.DataFrame([row])


def _rates(variable: str, population: Population, groups: Groups) -> pd.DataFrame:
    born, tables = number_born(population), []
    for kind, (least, most) in KINDS.items():
        is_kind = (born >= least) & (born <= most)
        of_deliveries = proportions(population, groups.code, is_kind)
        of_babies = proportions(population, groups.code, born * is_kind, born)
        with np.errstate(divide="ignore"):
            one_in = 1 / of_deliveries["rate"]
        columns: dict[str, Any] = {"variable": variable, "level": groups.names, "plurality": kind}
        columns |= {
            "deliveries": np.bincount(groups.code, population.deliveries * is_kind),
            "babies": np.bincount(groups.code, population.deliveries * is_kind * born),
        }
        for name, found in (("rate", of_deliveries), ("baby_rate", of_babies)):
            columns |= {name: found["rate"], f"{name}_low": found["conf_low"], f"{name}_high": found["conf_high"]}
        tables.append(pd.DataFrame(columns | {"one_in": one_in, "std_error": of_deliveries["std_error"]}))
    return pd.concat(tables).sort_index(kind="stable")


def _side_by_side(rates: pd.DataFrame) -> pd.DataFrame:
    rows = {kind: rates[rates["plurality"] == kind].reset_index(drop=True) for kind in KINDS}
    totals = {name: rows["singleton"][name] + rows["multiple"][name] for name in ("deliveries", "babies")}
    sizes = {kind: rows[kind]["deliveries"] for kind in ("singleton", "twin", "higher")}
    own = rows["multiple"]
    return own[["variable", "level"]].assign(**totals, **sizes).join(own.filter(like="rate"))


def _hellin(population: Population, overall: pd.DataFrame) -> pd.DataFrame:
    """Hellin's law: if one delivery in n is of twins, one in n squared is of triplets."""
    twin, higher = overall.to_dict("index")["twin"], overall.to_dict("index")["higher"]
    if not twin["rate"]:
        return pd.DataFrame()
    expected = twin["rate"] ** 2
    ratio, low, high = (higher[name] / expected for name in ("rate", "rate_low", "rate_high"))
    if ratio:
        # Each limit is widened for the error of the twin rate, on the log scale (Zou and Donner 2008).
        own = 2 * Z * twin["std_error"] / twin["rate"]
        low, high = (ratio * np.exp(side * np.hypot(np.log(end / ratio), own)) for side, end in ((-1, low), (1, high)))
    row = {"observed": higher["deliveries"], "expected": expected * population.n}
    return pd.DataFrame([row | {"ratio": ratio, "ratio_low": low, "ratio_high": high}])
