"""The highest unpenalised likelihood of a model, or of some of its columns."""

from multibirth.models.likelihoods import Binomial, Poisson, Squares, likelihood_of
from multibirth.models.links import Link
from multibirth.models.matched import Conditional
from multibirth.models.mixed import with_random_intercept
from multibirth.models.patterns import Patterns
from multibirth.models.sample import Sample
from multibirth.models.solver import Maximum, Start, maximise
from multibirth.parallel import BLOCK

THINNING = 16


def likelihood(
    sample: Sample, link: Link, columns: list[int] | None = None, wider: Patterns | None = None
) -> Binomial | Poisson | Squares | Conditional:
    """The unpenalised objective, for the whole model or some of its columns."""
    columns = list(range(sample.scaled.shape[1])) if columns is None else columns
    if sample.matched:
        return sample.matched.with_matrix(sample.scaled[:, columns])
    patterns = sample.patterns_of(columns, wider)
    return likelihood_of(patterns.rows_of(sample.scaled, columns), patterns.events, patterns.others, link)


def supremum(
    sample: Sample,
    link: Link,
    columns: list[int] | None = None,
    start: Start | None = None,
    wider: Patterns | None = None,
) -> Maximum:
    """The highest unpenalised likelihood, which exists even where its estimates do not."""
    plain = plain_supremum(sample, link, columns, start, wider)
    if not sample.design.is_mixed:
        return plain
    return with_random_intercept(
        sample, link, list(range(sample.scaled.shape[1])) if columns is None else columns, plain, start
    )


def plain_supremum(
    sample: Sample,
    link: Link,
    columns: list[int] | None = None,
    start: Start | None = None,
    wider: Patterns | None = None,
) -> Maximum:
    objective = likelihood(sample, link, columns, wider)
    if start is not None and (maximum := maximise(objective, start.coefficients, roughly=True)).converged:
        return maximum
    at = sample.null_start(link, objective.x.shape[1])
    if isinstance(objective, Binomial) and len(objective.x) > 4 * BLOCK:
        # A fit to some of the patterns lands near, for the price of one pass over them all.
        rough = maximise(objective.thinned(THINNING), at)
        if not rough.drifting and (maximum := maximise(objective, rough.coefficients)).converged:
            return maximum
    return maximise(objective, at)
