"""The intervals on twinning and on babies in one simulated register.

The truth is each figure's value in a register of two million deliveries.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from coverage_of_models import Interval

from multibirth.babies.tables import baby_tables
from multibirth.models.population import Population
from multibirth.pipeline.in_memory import count
from multibirth.pipeline.inputs import Inputs
from multibirth.rates.comparisons import rate_comparisons
from multibirth.rates.groups import Coarse, everyone
from multibirth.rates.plurality import plurality_tables
from multibirth.rates.recurrence import recurrence_tables
from multibirth.results.terms import EVERYONE

JOINED = {"row": "baby", "delivery": ["mother", "visit"], "mother": "mother"}
WEIGHTED = {"row": "baby", "plurality": "born"}
# Each with its keys, and the villages whose rates differ.
DESIGNS: dict[str, tuple[dict[str, Any], int]] = {
    "joined babies": ({"records": JOINED}, 0),
    "weighted babies": ({"records": WEIGHTED}, 0),
    "survey": ({"records": JOINED, "survey": {"weights": "chance", "psu": "village", "strata": "region"}}, 60),
    "weighted babies in a survey with no PSU": ({"records": WEIGHTED, "survey": {"weights": "chance"}}, 0),
    "6 clusters": ({"records": JOINED, "cluster": "village"}, 6),
}
STUDY = {
    "outcome": {"column": "born", "event": [2, 3], "nonevent": [1], "multiple_birth": True},
    "variables": {"age": {}, "year": {}},
    "babies": {
        "sex": {"levels": ["M", "F"]},
        "outcomes": {"ill": {"column": "ill", "event": [1], "nonevent": [0]}},
        "adjust": "age",
    },
}
# Each with its table, its row, and its column and those of its limits.
FIGURES = {
    "twins per 1,000 babies": ("plurality_rates", 2, "baby_rate baby_rate_low baby_rate_high"),
    "Hellin's ratio": ("hellin", 0, "ratio ratio_low ratio_high"),
    "yearly change": ("trend", 0, "ratio ratio_low ratio_high"),
    "yearly change, adjusted": ("trend", 0, "adjusted_ratio adjusted_ratio_low adjusted_ratio_high"),
    "standardised rate": ("standardised_rates", 0, "standardised conf_low conf_high"),
    "change from age": ("decomposition", 0, "from_composition from_composition_low from_composition_high"),
    "change from rates": ("decomposition", 0, "from_rates from_rates_low from_rates_high"),
    "fraternal rate": ("zygosity", 0, "dizygotic_rate dizygotic_low dizygotic_high"),
    "identical rate": ("zygosity", 0, "monozygotic_rate monozygotic_low monozygotic_high"),
    "risk in multiples": ("baby_outcomes", 1, "risk risk_low risk_high"),
    "risk ratio": ("baby_outcomes", 1, "risk_ratio risk_ratio_low risk_ratio_high"),
    "risk ratio, adjusted": ("baby_outcomes", 1, "adjusted_risk_ratio adjusted_low adjusted_high"),
    "odds ratio": ("baby_outcomes", 1, "odds_ratio odds_ratio_low odds_ratio_high"),
    "share of cases": ("baby_outcomes", 1, "share_of_cases share_of_cases_low share_of_cases_high"),
    "risk ratio after twins": ("recurrence", 1, "risk_ratio risk_ratio_low risk_ratio_high"),
}


def register(deliveries: int, seed: int, villages: int, village_size: int) -> pd.DataFrame:
    """A row a baby. Mothers differ in twinning and grow older over the years, and twins mostly fare alike."""
    random = np.random.default_rng(seed)
    mother, visit = np.divmod(np.arange(deliveries), 4)
    village, year = mother // (village_size // 4), random.integers(2001, 2004, deliveries)
    age = (random.normal(26 + 1.5 * (year - 2001), 5)).round().clip(15, 45)
    local = np.exp(0.25 * bool(villages) * random.normal(size=village.max() + 1))[village]
    proneness = random.gamma(1.5, 1 / 1.5, mother.max() + 1)[mother] * local
    is_identical = random.random(deliveries) < 0.005
    is_multiple = is_identical | (random.random(deliveries) < 0.03 * proneness * np.exp(0.05 * (age - 28)))
    born = 1 + is_multiple * (1 + (random.random(deliveries) < 0.04))
    rows = np.repeat(np.arange(deliveries), born)

    def draw(is_shared: np.ndarray) -> np.ndarray:
        return np.where(is_shared[rows], random.random(deliveries)[rows], random.random(len(rows)))

    risk = np.where(is_multiple, 0.4, 0.08) * np.exp(-0.02 * (age - 28)) * local**0.5
    columns = {"mother": mother, "visit": visit, "village": village, "region": village % 5, "chance": 1 + village % 3}
    table = pd.DataFrame(columns | {"year": year, "age": age.astype(int), "born": born}).iloc[rows]
    sex = np.where(draw(is_identical) < 0.5, "M", "F")
    return table.assign(sex=sex, ill=(draw(random.random(deliveries) < 0.8) < risk[rows]).astype(int))


@dataclass(frozen=True)
class TwinCase:
    design: str
    is_small: bool = False  # 1,200 deliveries, and not 6,000

    def __str__(self) -> str:
        return "; ".join(["twinning", self.design, *["small"] * self.is_small])

    @property
    def study(self) -> dict[str, Any]:
        keys = DESIGNS[self.design][0]
        return STUDY | keys | {"records": {"files": ["register.parquet"], **keys["records"]}}


def figures(case: TwinCase, inputs: Inputs, seed: int, deliveries: int = 0) -> Iterator[tuple[str, list[float]]]:
    """Each with its limits."""
    size, villages = 1200 if case.is_small else 6000, DESIGNS[case.design][1]
    village_size = 100 if deliveries else size // (villages or 60)
    register(deliveries or size, seed, villages, village_size).to_parquet(inputs.sources[0].path)
    (counts, babies, mothers), analysis, coding = count(inputs), inputs.study.analysis, inputs.study.coding
    population = Population.known(counts, analysis, [])
    tables = plurality_tables(population, {EVERYONE: Coarse(population, everyone(population))})
    tables |= rate_comparisons(counts, analysis, coding)
    tables |= baby_tables(counts, babies, analysis, coding) | recurrence_tables(mothers, analysis)
    for name, (table, row, columns) in FIGURES.items():
        if len(tables.get(table, [])):
            yield name, tables[table][columns.split()].iloc[row].tolist()


def intervals(case: TwinCase, inputs: Inputs, truths: dict[str, float], seed: int) -> Iterator[Interval]:
    return ((name, low, high, truths[name]) for name, (_, low, high) in figures(case, inputs, seed))
