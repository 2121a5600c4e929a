"""Effects on the scale of probability."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Values, inner_range
from multibirth.models.contrasts import groups_of_curve, steps, typical_values
from multibirth.models.fit import Fit
from multibirth.models.thin_cells import ThinCells
from multibirth.results.terms import Product

GRID_POINTS = 31


class Quantity(NamedTuple):
    """A function of the coefficients, with the derivatives that give its error."""

    value: float
    gradient: Floats

    def minus(self, other: "Quantity") -> "Quantity":
        return Quantity(self.value - other.value, self.gradient - other.gradient)


def delta_method(fit: Fit, quantities: list[Quantity]) -> dict[str, Floats]:
    values, gradients = zip(*quantities, strict=True)
    return fit.errors(np.array(gradients)).wald(values)


def average_risk(fit: Fit, given: Values) -> Quantity:
    """The mean probability if every record had the given values and kept its others."""
    x, share = fit.sample.basis.matrix(fit.sample.values | given), _population_shares(fit)
    x = np.broadcast_to(x, (len(share), x.shape[1]))
    eta = x @ fit.predictive_estimates
    return Quantity(float(share @ fit.link.probability(eta)), (share * fit.link.derivatives(eta)[0]) @ x)


def marginal_effects(fit: Fit) -> pd.DataFrame:
    """A mean slope for each number and a mean contrast for each level. Interactions move with their variables."""
    sample, share, found = fit.sample, _population_shares(fit), {}
    x, coefficients = sample.basis.matrix(sample.values), fit.predictive_estimates
    density, density_slope = fit.link.derivatives(x @ coefficients)
    for variable in sample.basis.variables:
        if variable in sample.basis.levels:
            reference = average_risk(fit, {variable: np.zeros(1)})
            for step in steps(sample, variable):
                found[step.term] = average_risk(fit, {variable: np.array([step.high])}).minus(reference)
        else:
            x_slope = sample.basis.matrix(sample.values, slope_of=variable)
            slope = share * (x_slope @ coefficients)
            found[Product.of((variable,))] = Quantity(
                float(density @ slope), (share * density) @ x_slope + (density_slope * slope) @ x
            )
    return pd.DataFrame({"term": list(found), **delta_method(fit, list(found.values()))})


def predict(fit: Fit, x: Floats) -> dict[str, Floats]:
    """Probabilities for rows of the model matrix, with intervals made on the link's scale."""
    eta = fit.errors(x).wald(x @ fit.predictive_estimates)
    names = {"estimate": "probability", "conf_low": "conf_low", "conf_high": "conf_high"}
    return {name: fit.link.probability(eta[column]) for column, name in names.items()}


def prediction_grid(fit: Fit, thin: ThinCells) -> pd.DataFrame:
    """Along each variable, a number once for each level of a category that modifies it. The rest are held typical."""
    sample, levels, tables = fit.sample, fit.sample.basis.levels, []
    for variable in sample.basis.variables:
        if variable in levels:
            grid, groups = np.arange(len(levels[variable]), dtype=float), [("", "", Values())]
        else:
            grid = np.linspace(*inner_range(sample.values[variable], sample.total), GRID_POINTS)
            groups = list(groups_of_curve(sample, variable))
        for by, group, given in groups:
            values = typical_values(sample) | {variable: grid} | given
            where = {"variable": variable, "value": np.nan if variable in levels else grid}
            where |= {"level": levels.get(variable, ""), "by": by, "group": group}  # type: ignore[dict-item]
            x = sample.basis.matrix(values)
            # A curve is shared whole or not at all.
            is_thin = thin.settle(x) if variable in levels else thin.settle(x).any()
            tables.append(pd.DataFrame(where | predict(fit, x)).assign(thin=is_thin))
    return pd.concat(tables, ignore_index=True)


def _population_shares(fit: Fit) -> Floats:
    # A case-control sample's cases are weighted back down to their prevalence.
    weighted_count = fit.sample.events * np.exp(fit.population_shift) + fit.sample.others
    return weighted_count / weighted_count.sum()
