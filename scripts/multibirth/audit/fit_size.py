"""What the printed numbers say about the records behind one model."""

from bisect import bisect_left
from dataclasses import dataclass

from scipy.special import xlogy

from multibirth.audit.schema import Claims, Model
from multibirth.audit.span import Span
from multibirth.audit.term_names import is_intercept

# With at least this share of the records as rows of the fit, any groups are too small to matter.
NEARLY_ALL = 0.8


def null_deviance(n: int, events: int) -> float:
    return -2 * float(xlogy(events, events / n) + xlogy(n - events, 1 - events / n))


def fewest_events(n: int, deviance: float) -> int | None:
    """No model with an intercept has more deviance than the intercept alone. None if no count allows so much."""
    counts = range(n // 2 + 1)
    fewest = bisect_left(counts, deviance, key=lambda events: null_deviance(n, events))
    return fewest if fewest in counts else None


@dataclass(frozen=True)
class FitSize:
    claims: Claims
    model: Model

    @property
    def n(self) -> int | None:
        return self.model.n or self.claims.n

    @property
    def events(self) -> int | None:
        """The paper's count says nothing of a model fitted to a subset. A count above n is reported, not used."""
        events = self.model.events
        if events is None and self.model.n in (None, self.claims.n):
            events = self.claims.events
        return None if events and self.n and events > self.n else events

    @property
    def rarer_outcome(self) -> int | None:
        return None if self.events is None else min(self.events, self.n - self.events) if self.n else self.events

    @property
    def parameters(self) -> int | None:
        model = self.model
        if not model.parameters and model.df_residual is not None and model.df_residual <= (model.df_null or -1):
            return (model.df_null or 0) - model.df_residual + 1
        return model.parameters

    @property
    def listed_slopes(self) -> int:
        """Terms with a figure of their own, other than the intercept and any reference level."""
        effects = (
            (term.estimate and term.estimate.value != 0) or (term.odds_ratio and term.odds_ratio.value != 1)
            for name, term in self.model.terms.items()
            if not is_intercept(name)
        )
        return sum(map(bool, effects))

    @property
    def rows_fitted(self) -> int | None:
        """Records or groups, as the degrees of freedom count them."""
        if self.model.df_residual is not None and self.parameters:
            return self.model.df_residual + self.parameters
        return None if self.model.df_null is None else self.model.df_null + 1

    @property
    def df_residual(self) -> int | None:
        if self.model.df_residual or not self.n:
            return self.model.df_residual
        return max(1, self.n - (self.parameters or self.listed_slopes + 1))

    @property
    def null_deviance_fits_n(self) -> bool:
        printed = self.model.null_deviance
        if not printed or not self.n or self.events is None:
            return False
        return printed.span.meets(Span.of(null_deviance(self.n, self.events)))

    @property
    def aic_excess(self) -> Span | None:
        """AIC less deviance and penalty: zero for single records, and positive for groups."""
        model = self.model
        if not (model.aic and model.deviance and self.parameters):
            return None
        return model.aic.span - model.deviance.span - 2 * self.parameters

    @property
    def is_surely_ungrouped(self) -> bool:
        if self.model.grouped is not None:
            return not self.model.grouped
        has_no_excess = self.aic_excess is not None and self.aic_excess.sign == 0
        return has_no_excess or self.null_deviance_fits_n or (self.n is not None and self.rows_fitted == self.n)

    @property
    def seems_ungrouped(self) -> bool:
        rows = self.rows_fitted or self.model.df_residual
        nearly_all = bool(self.n and rows and rows >= NEARLY_ALL * self.n)
        return self.is_surely_ungrouped or (nearly_all and not self.model.grouped)

    @property
    def seems_grouped(self) -> bool:
        has_excess = self.aic_excess is not None and self.aic_excess.sign > 0
        return bool(self.model.grouped or (has_excess and self.n and self.rows_fitted and not self.seems_ungrouped))

    @property
    def records_fitted(self) -> int | None:
        """The records in the fit, which may be fewer than the paper's n."""
        rows = self.rows_fitted
        return min(rows, self.n or rows) if rows and self.seems_ungrouped else self.n

    @property
    def fewest_events(self) -> int | None:
        deviance = self.model.null_deviance or self.model.deviance
        if not deviance or not self.records_fitted or self.model.weighted or self.model.link == "identity":
            return None
        return fewest_events(self.records_fitted, deviance.span.low)
