"""The shape of each fitted curve, as the stretches between its turning points."""

from itertools import pairwise

import numpy as np
import pandas as pd

from multibirth.arrays import Values, round_grid
from multibirth.models.contrasts import groups_of_curve, round_range, typical_values
from multibirth.models.fit import Fit
from multibirth.models.inference import ALPHA
from multibirth.models.predictions import predict
from multibirth.models.thin_cells import ThinCells

GRID_POINTS = 50


def curve_shapes(fit: Fit, thin: ThinCells) -> pd.DataFrame:
    sample, tables = fit.sample, []
    for variable in (name for name in sample.basis.variables if name in sample.basis.knots):
        low, high = round_range(sample, variable)
        grid = round_grid(low, high, GRID_POINTS)
        for by, group, given in groups_of_curve(sample, variable):
            found = _stretches(fit, thin, variable, typical_values(sample) | given | {variable: grid})
            tables.append(found.assign(variable=variable, by=by, group=group))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _stretches(fit: Fit, thin: ThinCells, variable: str, values: Values) -> pd.DataFrame:
    x, grid = fit.sample.basis.matrix(values), values[variable]
    if len(grid) < 2 or np.isnan(x).any():
        return pd.DataFrame()

    def changes(ends: list[int]) -> dict[str, np.ndarray]:
        contrasts = np.diff(x[ends], axis=0)
        return fit.errors(contrasts).wald(contrasts @ fit.estimates)

    curve = x @ fit.estimates
    ends = sorted({0, int(curve.argmax()), int(curve.argmin()), len(grid) - 1})
    # A turn with no clear change on either side of it is noise.
    is_clear = changes(ends)["p_value"] < ALPHA
    ends = [0, *(at for at, sides in zip(ends[1:], pairwise(is_clear), strict=False) if any(sides)), len(grid) - 1]
    chance = predict(fit, x[ends])["probability"] if fit.sample.analysis.predicts else np.full(len(ends), np.nan)
    columns = {"start": grid[ends[:-1]], "end": grid[ends[1:]], "start_chance": chance[:-1], "end_chance": chance[1:]}
    found = changes(ends)
    return pd.DataFrame(columns).assign(estimate=found["estimate"], p_value=found["p_value"], thin=thin.settle(x).any())
