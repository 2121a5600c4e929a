"""Find the columns of a model that the records cannot tell apart."""

from dataclasses import replace

import numpy as np

from multibirth.arrays import Floats
from multibirth.models.basis import Basis
from multibirth.refusal import Refusal

UNEXPLAINED = 1e-11  # a column is redundant if earlier ones leave less than this share of its variation


def redundant_columns(x: Floats) -> dict[int, Floats]:
    """For each column that earlier ones determine, weights on the columns that sum to zero in every row."""
    gram = np.dot(x.T, x)
    length = np.sqrt(np.diag(gram))
    length[length == 0] = 1
    gram /= np.outer(length, length)
    kept: list[int] = []
    redundant = {}
    for index in range(len(gram)):
        from_kept = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, index])
        if gram[index, index] - gram[index, kept] @ from_kept > UNEXPLAINED:
            kept.append(index)
            continue
        weights = np.zeros(len(gram))
        weights[kept], weights[index] = np.where(np.abs(from_kept) > 1e-7, -from_kept, 0), 1
        redundant[index] = weights / length
    return redundant


def standardise(x: Floats, intercept: bool) -> tuple[Floats, Floats]:
    """Centred and scaled columns, and the matrix that turns their coefficients into those of the originals.

    `x` itself is overwritten. An uncentred year, or an age in days, would otherwise cost the fit half its digits.
    """
    centre, constant = x.mean(axis=0), np.ptp(x, axis=0) == 0
    centre[constant] = x[0, constant]
    if intercept:
        centre[0] = 0
    scaled = np.asfortranarray(x)
    scaled -= centre
    spread = np.where(constant, 1, np.sqrt(np.einsum("ij,ij->j", scaled, scaled) / len(x)))
    scaled /= spread
    to_original = np.diag(1 / spread)
    if intercept:
        to_original[0] -= centre / spread
    return scaled, to_original


def estimable_basis(basis: Basis, scaled: Floats, to_original: Floats) -> Basis:
    """Set aside interaction columns that an empty or thin cell leaves undefined. Refuse any other redundancy."""
    aliases, columns = {}, basis.all_columns
    for index, weights in redundant_columns(scaled).items():
        column = columns[index]
        others = [columns[other] for other in np.flatnonzero(weights) if other != index]
        if len(column.term) > 1 and all(set(other.term) <= set(column.term) for other in others):
            original = to_original @ weights
            aliases[index] = np.where(np.abs(original) > 1e-9 * (np.abs(to_original) @ np.abs(weights)), original, 0)
            continue
        cause = f"is fixed by {', '.join(str(other.name) for other in others)}" if others else "never varies"
        where = "in these records" if basis.intercept else "within the matched sets"
        raise Refusal(
            f"The model cannot be estimated: {where}, {column.name} {cause} (a rank-deficient design).\n"
            f"Remove {':'.join(column.term)} from the model, or merge the levels that coincide."
        )
    return replace(basis, aliases=aliases)
