"""The usual reasons that a published fit differs from a refit. To add one, yield it from `usual_causes`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from multibirth.audit.refit.recomputed import Recomputed
from multibirth.audit.schema import Model
from multibirth.counts.table import BABIES, EVENT, Counts
from multibirth.results.terms import Formula
from multibirth.study.analysis import Analysis
from multibirth.study.formula import margins, variables_of

MAX_REFERENCES = 20


@dataclass(frozen=True)
class Cause:
    description: str  # completes "It is reproduced with ..."
    counts: Counts
    analysis: Analysis


def usual_causes(model: Model, refit: Recomputed) -> Iterator[Cause]:
    analysis, cells = refit.sample.analysis, refit.counts.cells

    def recoded(description: str, columns: dict[str, pd.Series]) -> Cause:
        return Cause(description, replace(refit.counts, cells=cells.assign(**columns)), analysis)

    yield recoded("the outcome reversed", {EVENT: 1 - cells[EVENT]})
    for other in ("logit", "probit", "cloglog"):
        if other != analysis.lead_link:
            yield Cause(f"the {other} link", refit.counts, replace(analysis, links=[other]))

    if analysis.unit != "babies":
        description = "each event counted twice, as twins are when babies are counted"
        if (cells[BABIES] > 1).any():
            description = "each baby counted as a delivery"
        yield Cause(description, refit.counts, replace(analysis, unit="babies"))

    references = [(name, level) for name, levels in refit.sample.basis.levels.items() for level in levels[1:]]
    for name, level in references[:MAX_REFERENCES]:
        order = [level, *(other for other in cells[name].cat.categories if other != level)]
        yield recoded(f"{level} as the reference level of {name}", {name: cells[name].cat.reorder_categories(order)})
    for name, values in refit.sample.values.items():
        if name not in refit.sample.basis.levels and np.isin(values, (0, 1)).all():
            yield recoded(f"the 0 and 1 of {name} swapped", {name: 1 - cells[name]})

    basis = refit.sample.basis
    columns = (refit.column(name) for name in model.terms)
    listed = {basis.all_columns[basis.kept[column]].term for column in columns if column is not None}
    kept = [term for term in basis.terms if term in listed and set(margins(term)) <= listed]
    if kept and kept != basis.terms:
        splines = {name: df for name, df in analysis.splines.items() if (name,) in kept}
        smaller = replace(analysis, terms=kept, splines=splines, complete_in=variables_of(kept))
        yield Cause(f"the model {Formula.of(kept)}", refit.counts, smaller)
