"""Registers drawn from a known model, under each unit and design. Nothing here uses the package."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

# So much weight lies on the knots that every register has the same ones.
AGES = np.array([17, 20, 22, 24, 27, 29, 32, 35, 38, 41])
AGE_SHARES = np.array([0.11, 0.09, 0.07, 0.16, 0.07, 0.07, 0.16, 0.09, 0.07, 0.11])
KNOTS = (17, 24, 32, 41)
NOISE = [f"noise{number}" for number in range(8)]
CHANCE = {
    "logit": special.expit,
    "probit": special.ndtr,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
    "log": np.exp,
    "identity": lambda eta: eta,
}
# By link: the intercept for a chance of about 5% and of about 2%, and a step that raises it by about a third.
SCALES = {
    "logit": (-3.2, -4.1, 0.3),
    "probit": (-1.76, -2.15, 0.14),
    "cloglog": (-3.2, -4.1, 0.3),
    "log": (-3.2, -4.1, 0.3),
    "identity": (0.04, 0.016, 0.01),
}
UNITS: dict[str, dict[str, Any]] = {
    "deliveries": {"row": "delivery"},
    "joined babies": {"row": "baby", "delivery": ["key"]},
    "weighted babies": {"row": "baby", "plurality": "born"},
}


class Design(NamedTuple):
    keys: dict[str, Any]
    clusters: int = 0
    in_town: int = 0  # of the clusters. With none, the town varies within them
    drawn: float = 1  # of the babies


SURVEY = {"weights": "weight", "strata": "stratum", "psu": "cluster"}
DESIGNS = {
    "independent": Design({}),
    "mothers": Design({"cluster": "cluster"}, 1000),
    "40 clusters, 2 in a level": Design({"cluster": "cluster"}, 40, 2),
    "6 clusters": Design({"cluster": "cluster"}, 6, 3),
    "survey, 3 of 60 PSUs in a level": Design({"survey": SURVEY}, 60, 3),
    "survey with no PSU": Design({"survey": {"weights": "weight"}}),
    "half the babies": Design({"sample_of_babies": 0.5}, drawn=0.5),
    "case-control": Design({"case_control": {}}),
    "matched": Design({"matched": "cluster"}),
    "random intercept, 6 groups": Design({"random_intercept": "site"}, 6, 3),
    "random intercept, 30 groups": Design({"random_intercept": "site"}, 30, 10),
}
METHODS: dict[str, dict[str, Any]] = {
    **{link: {"links": [link]} for link in CHANCE},
    "firth": {"method": "firth"},
    "exact": {"method": "exact", "model": "married + town"},
    "minimum chi-square": {"method": "minimum_chi_square", "model": "married + town"},
    "spline": {"splines": {"age": 3}, "model": "age + married + town"},
    "imputation": {"imputation": {"imputations": 10}},
    "imputed spline": {"imputation": {"imputations": 10}, "splines": {"age": 3}, "model": "age + married + town"},
    "bootstrap": {"bootstrap": {"replicates": 40}},
    "noise": {"bootstrap": {"replicates": 40}, "model": " + ".join(NOISE)},
}
GROUP_SPREAD = 0.35  # between clusters, as a share of the chance; under a random intercept, on the logit's scale


@dataclass(frozen=True)
class Case:
    unit: str
    design: str
    method: str
    is_small: bool = False  # 800 deliveries, of which 2% are multiple, and not 3,000 with 5%

    def __str__(self) -> str:
        return "; ".join([self.unit, self.design, self.method, *["small"] * self.is_small])

    @property
    def link(self) -> str:
        return self.method if self.method in CHANCE else "logit"

    @property
    def study(self) -> dict[str, Any]:
        variables = {"age": {}, "married": {"levels": ["no", "yes"]}, "town": {"levels": ["A", "B"]}}
        keys = dict(DESIGNS[self.design].keys)
        if self.design == "6 clusters" and self.method == "spline":
            keys["model"] = "age + town"  # six coefficients would be refused
        if "random_intercept" in keys:
            variables["site"] = {"levels": list(map(str, range(DESIGNS[self.design].clusters)))}
        if "case_control" in keys:
            keys["case_control"] = {"prevalence": float(np.average(self.chance(EVERY_KIND), weights=KIND_SHARES))}
        return {
            "records": {"files": ["register.parquet"], **UNITS[self.unit]},
            "outcome": {"column": "born", "event": [2, 3], "nonevent": [1], "multiple_birth": True},
            "variables": variables | {name: {} for name in NOISE if self.method == "noise"},
            "model": "age * married + town",
            "links": ["logit"],
            "selection": False,
            "hide_below": 1,
        } | (METHODS[self.method] | keys)

    @property
    def coefficients(self) -> dict[str, float]:
        usual, rare, step = SCALES[self.link]
        level, slope = rare if self.is_small else usual, step / 10
        if self.method == "noise":
            return {"intercept": level} | dict.fromkeys(NOISE, 0.0)
        shared = {"married=yes": step, "town=B": step}
        if self.method in ("exact", "minimum chi-square"):
            return {"intercept": -1.8 if self.method == "exact" else level} | shared
        if "spline" in self.method:
            return {"intercept": level - 4.6, "age": 0.19, "age'": -0.4, "age''": 0.7, "town=B": step} | (
                {} if self.design == "6 clusters" else shared
            )
        of_age = {"intercept": level - 28 * slope, "age": slope, "age:married=yes": slope / 2}
        return shared | of_age | {"married=yes": step - 28 * slope / 2}

    def predictor(self, rows: pd.DataFrame, coefficients: dict[str, float] | None = None) -> np.ndarray:
        age, married = rows["age"].to_numpy(float), rows["married"].to_numpy(float)
        columns = {"intercept": 1, "age": age, "married=yes": married, "town=B": rows["town"].to_numpy(float)}
        columns |= {"age:married=yes": age * married, "age'": _curve(age, KNOTS[0]), "age''": _curve(age, KNOTS[1])}
        return sum(
            value * (columns[name] if name in columns else rows[name].to_numpy())
            for name, value in (coefficients or self.coefficients).items()
        ) + np.zeros(len(rows))

    def chance(self, rows: pd.DataFrame) -> np.ndarray:
        return CHANCE[self.link](self.predictor(rows))

    def deliveries(self, random: np.random.Generator) -> pd.DataFrame:
        """With each one's true `chance`: its mean over clusters, or under a random intercept its own group's."""
        design = DESIGNS[self.design]
        size = 120 if self.method == "exact" else 800 if self.is_small else 3000
        if self.design in ("case-control", "matched"):
            return self._chosen_by_outcome(random, size // 3 if size > 1000 else size // 4)
        rows = _kinds(random, size, KIND_SHARES)
        rows["cluster"], rows["effect"] = 0, 0.0
        if design.clusters:
            sizes = np.exp(0.5 * random.normal(size=design.clusters))
            rows["cluster"] = random.choice(design.clusters, size, p=sizes / sizes.sum())
            rows["effect"] = random.normal(size=design.clusters)[rows["cluster"]] * GROUP_SPREAD
        if design.in_town:
            rows["town"] = (rows["cluster"] < design.in_town) * 1
        weight = random.choice([1, 2, 3], size) * (1 + rows["cluster"] % 2) if "survey" in design.keys else 1
        rows = rows.assign(weight=weight, stratum=rows["cluster"] % 10, site=rows["cluster"], chance=self.chance(rows))
        own = rows["chance"]
        if "random_intercept" in design.keys:
            rows["effect"] *= SCALES[self.link][2] / SCALES["logit"][2]
            own = rows["chance"] = CHANCE[self.link](self.predictor(rows) + rows["effect"])
        elif design.clusters:
            own = own * np.exp(rows["effect"] - GROUP_SPREAD**2 / 2)
        return rows.assign(born=1 + (random.random(size) < own) * (1 + (random.random(size) < 0.03)))

    def _chosen_by_outcome(self, random: np.random.Generator, size: int) -> pd.DataFrame:
        chance, cases = self.chance(EVERY_KIND), size // 4
        parts = [
            _kinds(random, count, KIND_SHARES * share).assign(born=born, cluster=np.arange(count) % cases)
            for count, share, born in ((cases, chance, 2), (3 * cases, 1 - chance, 1))
        ]
        rows = pd.concat(parts, ignore_index=True)
        return rows.assign(weight=1, chance=self.chance(rows))

    def as_recorded(self, deliveries: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        rows = deliveries.assign(
            key=deliveries.index,
            married=np.take(["no", "yes"], deliveries["married"]),
            town=np.take(["A", "B"], deliveries["town"]),
        )
        if "imput" in self.method:
            # At random, given the outcome and the town: about 30% in all.
            lost = 0.25 + 0.15 * (deliveries["born"] > 1) + 0.1 * deliveries["town"]
            rows["age"] = rows["age"].mask(random.random(len(rows)) < lost)
        if self.unit != "deliveries":
            rows = rows.loc[rows.index.repeat(rows["born"])]
        return rows[random.random(len(rows)) < DESIGNS[self.design].drawn].reset_index(drop=True)


def _curve(age: np.ndarray, knot: int) -> np.ndarray:
    """A column of Harrell's restricted cubic spline."""
    first, _, third, last = KNOTS
    cubes = [np.maximum(age - each, 0) ** 3 for each in (knot, third, last)]
    return (cubes[0] - (cubes[1] * (last - knot) - cubes[2] * (third - knot)) / (last - third)) / (last - first) ** 2


def _kinds(random: np.random.Generator, size: int, shares: np.ndarray) -> pd.DataFrame:
    rows = EVERY_KIND.iloc[random.choice(len(shares), size, p=shares / shares.sum())].reset_index(drop=True)
    return rows.assign(**{name: random.normal(size=size).round(1) for name in NOISE})


EVERY_KIND = pd.MultiIndex.from_product([AGES, [0, 1], [0, 1]], names=["age", "married", "town"]).to_frame(index=False)
EVERY_KIND[NOISE] = 0.0
KIND_SHARES = np.kron(np.kron(AGE_SHARES, [0.4, 0.6]), [0.7, 0.3])
