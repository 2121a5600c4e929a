"""How the records depend on one another. Each design states what follows from that, so no one else need work it out."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Design:
    """Independent records."""

    # The columns to read.
    unit: str | None = None
    weights: str | None = None
    strata: str | None = None
    prevalence: float | None = None  # in the population, where the records were sampled on the outcome
    grouping: str | None = None  # the variable whose levels have a random intercept, where they are not the units
    sampling_fraction: float = 1  # of babies. At 1, twins always come together, which gives the widest intervals

    unit_name: ClassVar[str] = "record"
    criterion: ClassVar[str] = "AIC"  # what ranks models
    has_robust_errors: ClassVar[bool] = False  # and so no likelihood-ratio test, profile or DeLong interval
    is_sampled: ClassVar[bool] = False  # t tests, and incomplete records keep their place
    is_survey: ClassVar[bool] = False  # filtered records keep theirs too, and resamples are Rao and Wu's
    is_conditional: ClassVar[bool] = False  # no intercept, and so no predictions
    is_mixed: ClassVar[bool] = False  # a random intercept

    @property
    def robust(self) -> "Design":
        """This design if its errors are robust, or else one whose units are its own or the records."""
        if self.has_robust_errors:
            return self
        return Clustered(self.unit, prevalence=self.prevalence if self.gives_rates else 0)

    @property
    def gives_rates(self) -> bool:
        return not self.is_conditional and self.prevalence is None

    @property
    def allows_any_link(self) -> bool:
        # Only an odds ratio is the same whether or not the records were chosen by their outcome.
        return self.gives_rates

    @property
    def allows_firth(self) -> bool:
        return not (self.has_robust_errors or self.is_conditional or self.is_mixed)

    @property
    def resampled(self) -> str:
        return f"{self.unit_name}s" if self.unit else "records"

    def errors_in_words(self, df: str, units: str) -> str:
        """For the methods, given the tests' degrees of freedom and the number of units."""
        return ""


class Clustered(Design):
    unit_name = "cluster"
    criterion = "QIC"
    has_robust_errors = True

    def errors_in_words(self, df: str, units: str) -> str:
        return f"Errors were robust to clustering by {self.unit}, among {units} clusters (Liang and Zeger 1986)."


class Matched(Design):
    unit_name = "matched set"
    is_conditional = True


class RandomIntercept(Design):
    unit_name = "group"
    is_mixed = True


class SampleOfBabies(Design):
    criterion = "design-based AIC"
    has_robust_errors = is_sampled = True

    def errors_in_words(self, df: str, units: str) -> str:
        drawn = f"of {100 * self.sampling_fraction:g}%" if self.sampling_fraction < 1 else "of unstated size"
        return (
            f"As the babies were a sample {drawn}, 1/plurality was a sampling weight. Errors were linearised, and "
            "allowed for both twins being drawn."
        )


class Survey(Design):
    unit_name = "sampling unit"
    criterion = "design-based AIC"
    has_robust_errors = is_sampled = is_survey = True

    @property
    def resampled(self) -> str:
        return "PSUs within strata" if self.unit else "records"

    def errors_in_words(self, df: str, units: str) -> str:
        columns = {"weights": self.weights, "strata": self.strata, "primary sampling units": self.unit}
        parts = ", ".join(name for name, column in columns.items() if column)
        return (
            f"Errors were linearised under the survey's design ({parts or 'a simple random sample'}), with excluded "
            f"records kept in it (Binder 1983). Tests had {df} degrees of freedom, unless corrected."
        )
