"""A seeded bootstrap, drawn from the counts so that its cost follows the patterns."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from multibirth.arrays import Tables, by_link
from multibirth.models.fit import Fit, likelihood, supremum
from multibirth.models.likelihoods import Binomial, Jeffreys
from multibirth.models.optimism import area_in_new_records
from multibirth.models.population import content_of
from multibirth.models.roc import Roc
from multibirth.models.sample import Sample
from multibirth.models.solver import maximise
from multibirth.progress import counting
from multibirth.refusal import Refusal
from multibirth.results.terms import Formula
from multibirth.selection.search import Search


@dataclass
class Replicates:
    """What the resamples show for one link."""

    fit: Fit
    search: Search | None  # if the models are to be ranked
    areas: list[tuple[float, float]] = field(default_factory=list)  # in the resample, and back in the records
    wins: Counter[Formula] = field(default_factory=Counter)

    def add(self, resample: Sample) -> None:
        fit, link = self.fit, self.fit.link
        if self.search:
            best = replace(self.search, sample=resample, fitted={}, original=self.search).winner()
            self.wins[Formula.of(best.terms)] += 1
        if not resample.analysis.predicts:
            return
        objective = likelihood(resample, link)
        if fit.method == "firth" and isinstance(objective, Binomial):
            maximum = maximise(Jeffreys(objective), fit.maximum.coefficients)
        else:
            maximum = supremum(resample, link, start=fit.maximum.coefficients)
        if maximum.converged:
            eta = resample.scaled @ maximum.coefficients
            self.areas.append((Roc.of(resample, eta).auc, Roc.of(fit.sample, eta).auc))

    def tables(self) -> Tables:
        wins = pd.DataFrame(self.wins.most_common(), columns=["model", "wins"])
        tables = {"bootstrap_selection": wins.assign(share=wins["wins"] / self.wins.total())}
        if self.areas:
            inside, outside = np.array(self.areas).T
            apparent, optimism = Roc.of(self.fit.sample, self.fit.fitted).auc, (inside - outside).mean()
            # The resamples' percentiles miss how far optimism itself varies, and with few events that is most of it.
            error = float(inside.std(ddof=1))
            new = area_in_new_records(self.fit, apparent, max(error, Roc.of(self.fit.sample, self.fit.fitted).error()))
            low, high = min(new["auc_new_low"], apparent - optimism), max(new["auc_new_high"], apparent - optimism)
            row = {"auc": apparent, "optimism": optimism, "corrected_auc": apparent - optimism}
            tables["bootstrap_auc"] = pd.DataFrame(
                [row | {"conf_low": low, "conf_high": high, "replicates": len(inside)}]
            )
        return tables


def bootstrap_tables(sample: Sample, fits: list[Fit], replicates: int, seed: int, selection: bool) -> Tables:
    found = [Replicates(fit, Search(sample, fit.link) if selection else None) for fit in fits]
    random, strata = np.random.default_rng(seed), sample.units.strata_in_order(content_of(sample.cells))
    for _ in counting("resampling", "resamples", replicates):
        try:
            resample = sample.reweighted(sample.units.resample(random, strata, rescaled=sample.design.is_survey))
            if resample.events.any() and resample.others.any():
                for each in found:
                    each.add(resample)
        except Refusal:
            # A resample that cannot be fitted is no fault of the study. The tables say how many were used.
            continue
    return by_link((each.fit.link.name, each.tables()) for each in found)
