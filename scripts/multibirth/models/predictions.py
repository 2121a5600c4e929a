"""Effects on the scale of probability."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Values
from multibirth.models.contrasts import groups_of_curve, steps, typical_values
from multibirth.models.fit import Fit
from multibirth.models.patterns import Patterns
from multibirth.models.thin_cells import ThinCells
from multibirth.parallel import summed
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


def average_risks(fit: Fit, settings: list[Values]) -> list[Quantity]:
    """The mean probability if every record had the given values, of the same variables, and kept its others."""
    patterns = fit.sample.patterns.of(fit.sample.values.keys() - settings[0].keys())

    def risk(given: Values, values: Values, share: Floats) -> tuple[float, Floats]:
        x = fit.sample.basis.matrix(values | given)
        x = np.broadcast_to(x, (len(share), x.shape[1]))
        chance, density, _ = fit.link.curve(x @ fit.predictive_estimates)
        return float(np.dot(share, chance)), np.dot(share * density, x)

    return _means(fit, patterns, lambda values, share: [risk(given, values, share) for given in settings])


def marginal_effects(fit: Fit) -> pd.DataFrame:
    """A mean slope for each number and a mean contrast for each level. Interactions move with their variables."""
    sample, slopes, found = fit.sample, _mean_slopes(fit), {}
    for variable in sample.basis.variables:
        if variable in slopes:
            found[Product.of((variable,))] = slopes[variable]
            continue
        codes = np.arange(len(sample.basis.levels[variable]), dtype=float)
        reference, *risks = average_risks(fit, [{variable: code} for code in codes[:, None]])
        found |= {step.term: risk.minus(reference) for step, risk in zip(steps(sample, variable), risks, strict=True)}
    return pd.DataFrame({"term": list(found), **delta_method(fit, list(found.values()))})


def _mean_slopes(fit: Fit) -> dict[str, Quantity]:
    basis, coefficients, numbers = fit.sample.basis, fit.predictive_estimates, list(fit.sample.quartiles)

    def slopes(values: Values, share: Floats) -> list[tuple[float, Floats]]:
        x, found = basis.matrix(values), []
        _, density, density_slope = fit.link.curve(x @ coefficients)
        for variable in numbers:
            x_slope = basis.matrix(values, slope_of=variable)
            slope = share * (x_slope @ coefficients)
            found.append((density @ slope, (share * density) @ x_slope + (density_slope * slope) @ x))
        return found

    return dict(zip(numbers, _means(fit, fit.sample.patterns, slopes), strict=True)) if numbers else {}


def _means(
    fit: Fit, patterns: Patterns, parts: Callable[[Values, Floats], list[tuple[float, Floats]]]
) -> list[Quantity]:
    """`parts` gives what some patterns add to each mean and its gradient, from their values and their shares."""
    # A case-control sample's cases are weighted back down to their prevalence.
    count = patterns.events * np.exp(fit.population_shift) + patterns.others
    share = count / count.sum()

    def of_block(block: slice) -> Floats:
        rows = block if patterns.first is None else patterns.first[block]
        values = {name: each[rows] for name, each in fit.sample.values.items()}
        return np.array([np.append(*part) for part in parts(values, share[block])])

    return [Quantity(float(total[0]), total[1:]) for total in summed(of_block, len(share))]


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
            grid = np.linspace(*sample.inner_range(variable), GRID_POINTS)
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
