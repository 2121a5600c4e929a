"""Effect modification on the multiplicative and the additive scale, after Knol and VanderWeele."""

from itertools import product

import numpy as np
import pandas as pd

from multibirth.arrays import Floats
from multibirth.models.contrasts import Step, steps, typical_values, value_name
from multibirth.models.fit import Fit
from multibirth.models.inference import exponentiated
from multibirth.models.predictions import Quantity, average_risks, delta_method
from multibirth.models.profile import contrast_columns
from multibirth.models.thin_cells import ThinCells


def effect_modification(fit: Fit, thin: ThinCells) -> pd.DataFrame:
    """For each two-way interaction of a logit fit: the exposure's effect in each stratum, against the first stratum."""
    sample, tables = fit.sample, []
    pairs = [sorted(term, key=sample.basis.levels.__contains__) for term in sample.basis.terms if len(term) == 2]
    for exposure, modifier in pairs:
        moves = steps(sample, modifier, across_quartiles=True)
        strata = [moves[0].low, *(move.high for move in moves)]
        for step in steps(sample, exposure, across_quartiles=True):
            where = {"exposure": exposure, "level": step.level, "versus": step.versus, "modifier": modifier}
            names = [value_name(sample, modifier, stratum) for stratum in strata]
            measures = _measures(fit, thin, exposure, step, modifier, strata)
            tables.append(pd.DataFrame(where | {"stratum": names} | measures))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _measures(
    fit: Fit, thin: ThinCells, exposure: str, step: Step, modifier: str, strata: list[float]
) -> dict[str, Floats]:
    corners = [
        {modifier: np.array([stratum], dtype=float), exposure: np.array([value], dtype=float)}
        for stratum, value in product(strata, (step.low, step.high))
    ]
    x = np.concatenate([fit.sample.basis.matrix(typical_values(fit.sample) | corner) for corner in corners])
    x -= x[0]
    unexposed, exposed = x[0::2], x[1::2]
    within = exposed - unexposed
    columns = exponentiated(contrast_columns(fit, within))
    # A row sets its stratum against the first, so it needs all four corners.
    columns["thin"] = thin.settle(within) | thin.settle(unexposed) | thin.settle(within[:1])
    ratio = contrast_columns(fit, within[1:] - within[0])
    against_first = exponentiated(ratio, "ratio_of_odds_ratios") | {"ratio_p_value": ratio["p_value"]}

    def odds_ratio(row: Floats) -> Quantity:
        value = float(np.exp(np.minimum(row @ fit.estimates, 300)))
        return Quantity(value, value * row)

    excess = [odds_ratio(high).minus(odds_ratio(low)) for low, high in zip(unexposed, exposed, strict=True)]
    against_first |= _named(delta_method(fit, [each.minus(excess[0]) for each in excess[1:]]), "reri")
    if fit.sample.basis.intercept:
        risks = average_risks(fit, corners)
        differences = [high.minus(low) for low, high in zip(risks[0::2], risks[1::2], strict=True)]
        columns |= _named(delta_method(fit, differences), "risk_difference")
        contrasts = [each.minus(differences[0]) for each in differences[1:]]
        against_first |= _named(delta_method(fit, contrasts), "difference_of_differences")
    return columns | {name: np.append(np.nan, values) for name, values in against_first.items()}


def _named(columns: dict[str, Floats], name: str) -> dict[str, Floats]:
    return {name: columns["estimate"], f"{name}_low": columns["conf_low"], f"{name}_high": columns["conf_high"]}
