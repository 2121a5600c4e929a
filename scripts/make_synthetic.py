"""Make SYNTHETIC records that give the paper's published figures. They describe no real woman.

Simulated annealing edits one made-up record at a time. Figures that contradict the paper's others (the Christian age
slope, and the sign of the probit's age coefficient) are not targets.

Usage: python scripts/make_synthetic.py [--steps N] [--seed N] [--out FILE]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from multibirth.arrays import Floats
from multibirth.models.likelihoods import Binomial
from multibirth.models.links import LINKS
from multibirth.models.solver import maximise

COMPLETE, LACKING_AGE, LACKING_PARITY = 969, 7, 6  # 963 df and 6 parameters leave 13 of the 982 unexplained
TYPE, AGE, RELIGION, PARITY, TRIBE = range(5)
YOUNGEST, COMMONEST_AGE, RAREST_AGE = 17, 30, 45

# Each figure, and the miss that costs as much as any other's.
TARGETS = {
    "logit age": (-0.0165, 0.0001),
    "logit tribe": (0.9672, 0.004),
    "logit religion p": (0.0520, 0.0005),
    "logit interaction p": (0.0309, 0.0005),
    "logit tribe p": (0.0001, 0.00001),
    "logit deviance": (911.5, 0.15),
    "logit auc": (0.622, 0.002),
    "probit tribe": (0.5140, 0.003),
    "probit religion p": (0.051, 0.0007),
    "probit interaction p": (0.0358, 0.0005),
    "probit tribe p": (0.00009, 0.000005),
    "probit deviance": (912.08, 0.15),
    "probit auc": (0.620, 0.002),
}


def first_guess(rows: int, random: np.random.Generator) -> Floats:
    age = random.normal(29.5, 5.6, rows).round().clip(YOUNGEST, RAREST_AGE - 1)
    age[: rows // 25], age[-1] = COMMONEST_AGE, RAREST_AGE
    tribe = random.random(rows) < 0.79
    religion = random.random(rows) < np.where(tribe, 0.4, 0.7)
    parity = (1 + random.poisson((age - 16) / 8)).clip(max=8)
    log_odds = -1.7 - 0.0165 * age + (0.06 * age - 1.6) * religion - 0.04 * parity + 0.97 * tribe
    return np.column_stack([random.random(rows) < special.expit(log_odds), age, religion, parity, tribe])


def measure(records: Floats, starts: dict[str, Floats]) -> tuple[dict[str, float], float]:
    """The figures that the records give, and how far they break the paper's statements in words."""
    event, age = records[:, TYPE], records[:, AGE]
    x = np.column_stack([np.ones(len(age)), records[:, 1:], age * records[:, RELIGION]])
    figures, broken = dict[str, float](), 0.0
    for link in ("logit", "probit"):
        likelihood = Binomial(x, event, 1 - event, LINKS[link])
        best = maximise(likelihood, starts.get(link, np.zeros(x.shape[1])))
        starts[link] = beta = best.coefficients
        z = beta / np.sqrt(np.diag(np.linalg.inv(likelihood.information(beta))))
        p, score = 2 * special.ndtr(-np.abs(z)), (x @ beta).round(10)
        others = np.sort(score[event == 0])
        beaten = sum(np.searchsorted(others, score[event == 1], side).mean() for side in ("left", "right"))
        found = {"age": beta[AGE], "tribe": beta[TRIBE], "deviance": -2 * best.value, "auc": beaten / 2 / len(others)}
        found |= {"religion p": p[RELIGION], "interaction p": p[-1], "tribe p": p[TRIBE]}
        figures |= {f"{link} {name}": float(value) for name, value in found.items()}
        broken += max(z[RELIGION], 0) + max(-z[-1], 0) + max(z[PARITY] + 0.2, 0)
    # Tribe alone must have the lowest AIC, so no other main effect may be worth its 2.
    main = Binomial(x[:, :-1], event, 1 - event, LINKS["logit"])
    at_tribe = np.zeros(5)
    at_tribe[0], igbo_ora = (special.logit(event[records[:, TRIBE] == code].mean()) for code in (0, 1))
    at_tribe[TRIBE] = igbo_ora - at_tribe[0]
    point = main(at_tribe)
    broken += max(float(point.score @ np.linalg.solve(point.curvature, point.score)) - 1.8, 0)
    ages = np.bincount(age.astype(int), minlength=RAREST_AGE + 1)[YOUNGEST:]
    broken += (ages.argmax() != COMMONEST_AGE - YOUNGEST) + (ages[:-1].min() <= ages[-1]) + (ages[-1] == 0)
    broken += max(np.mean(age[event == 1] >= np.median(age[event == 0])) - 0.495, 0) * 20
    return figures, broken


def cost(records: Floats, starts: dict[str, Floats]) -> float:
    figures, broken = measure(records, starts)
    misses = np.array([(figures[name] - value) / scale for name, (value, scale) in TARGETS.items()])
    return float(np.linalg.norm(misses) + 80 * broken)


def edited(records: Floats, random: np.random.Generator) -> Floats:
    records, row = records.copy(), random.integers(len(records))
    column = random.choice(5, p=[0.08, 0.45, 0.12, 0.25, 0.1])
    if random.random() < 0.6:
        # A swap between like records leaves the large figures alone, so the fine ones can move.
        alike = np.flatnonzero((records[:, [TYPE, TRIBE]] == records[row, [TYPE, TRIBE]]).all(axis=1))
        pair = np.array([row, random.choice(alike if random.random() < 0.5 else len(records))])
        records[pair, column] = records[pair[::-1], column]
    elif column == AGE:
        records[row, AGE] = np.clip(records[row, AGE] + random.choice([-2, -1, 1, 2]), YOUNGEST, RAREST_AGE)
    else:
        records[row, column] += random.choice([-1, 1]) if column == PARITY else 1 - 2 * records[row, column]
    records[:, PARITY] = records[:, PARITY].clip(1, np.minimum(1 + (records[:, AGE] - 15) // 2, 8))
    return records


def anneal(steps: int, random: np.random.Generator) -> Floats:
    records, starts = first_guess(COMPLETE, random), dict[str, Floats]()
    current = cost(records, starts)
    for temperature in np.geomspace(0.05, 0.0005, steps):
        trial = edited(records, random)
        if (trial_cost := cost(trial, starts)) < current + temperature * random.exponential():
            records, current = trial, trial_cost
    return records


def as_register(complete: Floats, random: np.random.Generator) -> pd.DataFrame:
    lacking = first_guess(LACKING_AGE + LACKING_PARITY, random)
    lacking[-LACKING_AGE:, AGE] = lacking[:LACKING_PARITY, PARITY] = np.nan
    records = random.permutation(np.concatenate([complete, lacking]))
    return pd.DataFrame(
        {
            "type": np.where(records[:, TYPE], "multiple", "single"),
            "age": pd.array(records[:, AGE], dtype="Int64"),
            "religion": np.where(records[:, RELIGION], "Christianity", "Islam"),
            "parity": pd.array(records[:, PARITY], dtype="Int64"),
            "tribe": np.where(records[:, TRIBE], "Igbo-Ora", "Ogbomoso"),
            "origin": "synthetic",
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1] / "data/synthetic_births.csv")
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    records = anneal(arguments.steps, random)
    as_register(records, random).to_csv(arguments.out, index=False, lineterminator="\n")
    figures, broken = measure(records, {})
    for name, (published, _) in TARGETS.items():
        print(f"{name:22} published {published:<9g} synthetic {figures[name]:.6g}")
    print("The paper's statements in words", "are not all met." if broken else "are met.")


if __name__ == "__main__":
    main()
