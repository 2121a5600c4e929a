"""Decide whether the maximum-likelihood estimate exists."""

import numpy as np

from multibirth.arrays import Floats, sum_by
from multibirth.loading import loaded
from multibirth.models.links import Link
from multibirth.models.sample import Sample
from multibirth.numbering import group_rows
from multibirth.refusal import Refusal

ROWS_A_ROUND = 500


def separating_columns(sample: Sample) -> list[int]:
    """The columns of a direction in which the likelihood rises for ever. Empty if there is none."""
    rows, linprog = _signed_rows(sample), loaded("scipy.optimize").linprog
    # Konis's linear programme. Few of its constraints bind, so they join only once a solution breaks them.
    active = np.zeros(len(rows), dtype=bool)
    while True:
        direction = linprog(-rows.mean(axis=0), A_ub=-rows[active], b_ub=np.zeros(active.sum()), bounds=(-1, 1)).x
        margin = rows @ direction
        broken = np.flatnonzero((margin < -1e-9) & ~active)
        if not len(broken):
            return list(np.flatnonzero(np.abs(direction) > 1e-7)) if margin.max() > 1e-6 else []
        active[broken[np.argsort(margin[broken])[:ROWS_A_ROUND]]] = True


def separation_refusal(sample: Sample, columns: list[int], link: Link) -> Refusal:
    is_own_model = len(sample.basis.names) == sample.scaled.shape[1]
    names = [name for at, name in enumerate(sample.basis.names) if is_own_model and at in columns and name.factors]
    variables = ", ".join(dict.fromkeys(each for name in names for each in name.variables)) or "the model"
    cause, remedy = f"{variables} predicts the outcome perfectly for some records", "Leave it out of the model"
    if is_own_model and (levels := _with_one_outcome(sample)):
        cause, remedy = "; ".join(levels), "Merge it into another level, or leave the variable out of the model"
    if not link.is_binomial:
        remedy += f", or leave out the {link.name} link"
    elif sample.design.allows_firth:
        remedy += ", or remove `method: ml` to get Firth's estimates"
    else:
        remedy = (
            f"Firth's method is not valid under a survey, cluster or matched design, or a random intercept. {remedy}"
        )
    message = "The data are separated, so no finite estimate exists: {}.\n" + f"{remedy}."
    return Refusal(message.format(cause), message.format(f"see {variables}"))


def _with_one_outcome(sample: Sample) -> list[str]:
    """Levels, or else pairs of them. They come from the counts, as the coefficients cannot name a reference."""
    levels, found = sample.basis.levels, list[str]()
    for term in sample.basis.terms:
        if set(term) <= set(levels) and not (found and len(term) > 1):
            cell, first = group_rows(sample.values[name] for name in term)
            for pattern, (others, events) in zip(first, sum_by(cell, sample.unweighted), strict=True):
                if not (others and events):
                    name = " with ".join(f"{each}={levels[each][int(sample.values[each][pattern])]}" for each in term)
                    found.append(f"{name} has {'only' if events else 'no'} events")
    return sorted(found)


def _signed_rows(sample: Sample) -> Floats:
    if sample.matched:
        return sample.matched.with_matrix(sample.scaled).case_minus_control()
    return np.concatenate([sample.scaled[sample.events > 0], -sample.scaled[sample.others > 0]])
