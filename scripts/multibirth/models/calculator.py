"""What a page needs to repeat `predict`.

A covariance matrix inverts to sums over the records, of which some hold only one or two. So a page gets a triangular
factor in its place, and a shared page gets that factor rounded in steps of about `hide_below` records.
"""

import numpy as np
import pandas as pd

from multibirth.arrays import Floats, Tables, quadratic_forms, round_step, to_step
from multibirth.models.contrasts import round_range, typical_values
from multibirth.models.fit import Fit
from multibirth.models.inference import ENOUGH_DF, Z
from multibirth.models.sample import Sample
from multibirth.models.thin_cells import ThinCells
from multibirth.parallel import blocks

FINEST, COARSEST = 0.002, 0.4  # steps, as correlations between two columns
RECORDS_A_KNOT = 40  # times hide_below: an outer knot has as few as a fortieth of the records beyond it


def calculator_tables(fit: Fit, thin: ThinCells) -> Tables:
    sample, variables, columns = fit.sample, [], []
    ranges = {name: round_range(sample, name) for name in sample.quartiles}
    for below in sample.copies:
        offered = _levels_offered(sample, thin, below)
        variables.append(_variables(sample, ranges, offered or {}, below).assign(hide_below=below))
        if offered is not None:
            columns.append(_columns(fit, offered, below).assign(hide_below=below))
    return {
        "private/variables": pd.concat(variables, ignore_index=True),
        "private/columns": pd.concat(columns, ignore_index=True),
    }


def _levels_offered(sample: Sample, thin: ThinCells, below: int) -> dict[str, list[int]] | None:
    """Each thin cell costs the calculator its rarest level. None if that would not be enough."""
    basis = sample.basis
    offered = {name: list(range(len(basis.levels[name]))) for name in basis.variables if name in basis.levels}
    if below == 1:
        return offered
    for cell in thin.cells:
        choices = [(sample.level_sizes(name)[level], name, level) for name, level in cell.levels.items() if level]
        if not choices:
            return None
        if all(level in offered[name] for _, name, level in choices):
            _, name, level = min(choices)
            offered[name].remove(level)
    if basis.aliases.keys() & _columns_of(sample, offered) or (basis.knots and sample.n < RECORDS_A_KNOT * below):
        return None
    return offered


def _columns_of(sample: Sample, offered: dict[str, list[int]]) -> list[int]:
    return [
        index
        for index, column in enumerate(sample.basis.all_columns)
        if all(
            name not in offered or part + 1 in offered[name]
            for name, part in zip(column.term, column.parts, strict=True)
        )
    ]


def _variables(
    sample: Sample, ranges: dict[str, list[float]], offered: dict[str, list[int]], below: int
) -> pd.DataFrame:
    rows: list[tuple] = []
    for name, (typical,) in typical_values(sample).items():
        if levels := sample.basis.levels.get(name):
            level = levels[int(typical)] if below == 1 or sample.level_sizes(name).max() >= below else ""
            rows.append((name, np.nan, level, [], [levels[code] for code in offered.get(name, [])], [], False))
            continue
        low, high = ranges[name]
        knots = sample.basis.knots.get(name, np.array([]))
        if below > 1:
            step = round_step((high - low) / 1000)
            typical, knots = to_step(typical, step), to_step(knots, step)
        rows.append((name, float(typical), "", [low, high], [], knots.tolist(), _is_whole(sample, name)))
    return pd.DataFrame(rows, columns=["variable", "typical", "typical_level", "range", "levels", "knots", "is_whole"])


def _is_whole(sample: Sample, name: str) -> bool:
    """Of the non-events, as a twin's parity may be an expected value."""
    values = sample.margin(name).values[name][sample.margin(name).unweighted[:, 0] > 0]
    return bool((values == values.round()).all())


def _columns(fit: Fit, offered: dict[str, list[int]], below: int) -> pd.DataFrame:
    basis = fit.sample.basis
    shown = _columns_of(fit.sample, offered)
    places = [place for place, index in enumerate(basis.kept) if index in shown]
    overlaps, estimates, errors, multipliers = _factor(fit, places, below)
    rows = []
    for index in shown:
        column = basis.all_columns[index]
        codes = zip(column.term, column.parts, strict=True)
        row = {
            "variables": list(column.term),
            "parts": [offered[name].index(part + 1) - 1 if name in offered else part for name, part in codes],
            "aliases": [weights[index] for alias, weights in basis.aliases.items() if alias in shown],
        }
        if index in basis.aliases:
            rows.append(row | {"overlaps": None, "estimate": 0.0, "error": 0.0, "multiplier": 0.0})
        else:
            at = places.index(basis.kept.index(index))
            own = {"estimate": estimates[at], "error": errors[at], "multiplier": multipliers[at]}
            rows.append(row | {"overlaps": overlaps[at].tolist()} | own)
    return pd.DataFrame(rows)


def _factor(fit: Fit, places: list[int], below: int) -> tuple[list[Floats], Floats, Floats, Floats]:
    """Take from each column its overlaps with those before it, so that what is left has an independent estimate."""
    to_original = fit.sample.to_original[places]
    covariance = to_original @ fit.corrected_covariance @ to_original.T
    whitened = _whitening(covariance)
    records = _records_behind(fit, places, whitened) if below > 1 else None
    left, overlaps = np.eye(len(places)), []
    for at in range(len(places)):
        # Against the earlier columns as rounded, so that rounding errors do not build up.
        earlier = whitened @ left[:, :at]
        overlap = np.linalg.lstsq(earlier / (sizes := np.linalg.norm(earlier, axis=0)), whitened[:, at])[0] / sizes
        if records is not None:
            own_size = np.linalg.norm(whitened[:, at] - earlier @ overlap)
            correlation = (below / np.sqrt(records[:at] * records[at])).clip(FINEST, COARSEST)
            overlap = to_step(overlap, round_step(correlation * own_size / sizes))
        left[:, at] -= left[:, :at] @ overlap
        overlaps.append(overlap)
    estimates, errors = (
        np.linalg.solve(left, fit.predictive_estimates[places]),
        1 / np.linalg.norm(whitened @ left, axis=0),
    )
    contrasts = np.linalg.inv(left)
    own = fit.scaled_errors(contrasts @ to_original)
    # Each column's own interval, in units of its error. 0 stands for one that cannot be given.
    multipliers = np.nan_to_num(Z * own.as_normal / np.sqrt(quadratic_forms(contrasts, covariance).clip(min=1e-300)))
    if records is not None:
        step = round_step(errors / 200)
        estimates, errors = to_step(estimates, step), to_step(errors, step)
        multipliers = np.where(own.df < ENOUGH_DF, np.ceil(10 * multipliers) / 10, multipliers.round(2))
    return overlaps, estimates, errors, multipliers


def _whitening(covariance: Floats) -> Floats:
    """A root of the inverse. A robust covariance can be singular, which Cholesky's method would refuse."""
    spread = np.sqrt(np.diag(covariance).clip(min=1e-200))
    sizes, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
    return (axes / np.sqrt(sizes.clip(min=1e-14))).T / spread


def _records_behind(fit: Fit, places: list[int], whitened: Floats) -> Floats:
    """In effect, how many records carry each column's own information: Kish's effective size."""
    sample = fit.sample
    own = np.linalg.inv(sample.to_original)[:, places] @ np.linalg.inv(np.linalg.qr(whitened, mode="r"))
    count = sample.sizes
    weight = sample.total / count * (fit.fitted * (1 - fit.fitted)).clip(min=1e-9)
    first, second = np.zeros((2, len(places)))
    for rows in blocks(len(count)):
        share = (own.T @ sample.scaled[rows].T) ** 2 * weight[rows]
        first, second = first + share @ count[rows], second + share**2 @ count[rows]
    return (first**2 / second.clip(min=1e-300)).clip(min=1)
