"""The selection tables."""

from operator import methodcaller

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, by_link
from multibirth.models.fit import Fit
from multibirth.models.links import LINKS
from multibirth.models.patterns import Patterns
from multibirth.models.sample import Sample
from multibirth.models.separation import separating_columns
from multibirth.parallel import side_by_side
from multibirth.progress import progress_bar
from multibirth.results.terms import Formula
from multibirth.selection.search import Search, admissible
from multibirth.study.formula import Term


def selection_tables(sample: Sample, fits: list[Fit]) -> Tables:
    """`selection` ranks the subsets of all terms, and `selection_main` those of the main effects, as the paper did."""
    terms = sample.basis.terms
    sets: dict[str, list[Term]] = {"selection": terms, "selection_main": [term for term in terms if len(term) == 1]}
    wholes, nested = {fit.link.name: fit for fit in fits}, list[Patterns]()
    with progress_bar("ranking", "models") as advance:
        searches = [
            Search(sample, LINKS[link], wholes.get(link), advance=advance, nested=nested)
            for link in sample.analysis.links
        ]
        # The links take each model in turn, so that its patterns are merged once.
        for subset in reversed(admissible(terms) or []):
            if sample.design.is_mixed:  # much of a quadrature uses one core, and it copies no matrix
                searches[0].patterns_of(subset)
                side_by_side(methodcaller("within", subset, terms), searches)
            else:
                for search in searches:
                    search.within(subset, terms)
        return by_link(
            (each.link.name, {name: _table(each, chosen) for name, chosen in sets.items()}) for each in searches
        )


def _table(search: Search, terms: list[Term]) -> pd.DataFrame:
    ranking = search.ranking(terms)
    aic = np.array([candidate.aic for candidate in ranking])
    delta = aic - aic.min()
    # No part of a model is separated unless the whole is.
    separated = any(candidate.maximum.drifting for candidate in ranking) and bool(separating_columns(search.sample))
    return pd.DataFrame(
        {
            "model": [Formula.of(candidate.terms) for candidate in ranking],
            "aic": aic,
            "delta": delta,
            "weight": np.exp(-delta / 2) / np.exp(-delta / 2).sum(),
            "parameters": [len(candidate.columns) for candidate in ranking],
            "separated": [separated and candidate.maximum.drifting for candidate in ranking],
            "is_best": delta == 0,
            "all_listed": admissible(terms) is not None,
        }
    )
