"""Terms as result tables hold them. They become text only as they are written, so that nothing parses them back."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

from multibirth.study.formula import Term


@dataclass(frozen=True)
class Factor:
    """A variable, one of its levels, or one of its spline's curves."""

    variable: str
    level: str | None = None
    curve: int = 0

    def __str__(self) -> str:
        return self.variable + "'" * self.curve if self.level is None else f"{self.variable}={self.level}"


@dataclass(frozen=True)
class Product:
    """A term or a coefficient, such as `age:religion=Christianity`. The intercept has no factors."""

    factors: tuple[Factor, ...] = ()

    @classmethod
    def of(cls, term: Term) -> Self:
        return cls(tuple(map(Factor, term)))

    @property
    def variables(self) -> Term:
        return tuple(factor.variable for factor in self.factors)

    def involves(self, variables: Container[str]) -> bool:
        return any(name in variables for name in self.variables)

    def __str__(self) -> str:
        return ":".join(map(str, self.factors)) or "intercept"


@dataclass(frozen=True)
class Stratum:
    """Where the variables that modify an effect are held."""

    factors: tuple[Factor, ...]

    def __bool__(self) -> bool:
        return bool(self.factors)

    def __str__(self) -> str:
        return ", ".join(map(str, self.factors))


@dataclass(frozen=True)
class Formula:
    terms: tuple[Product, ...]

    @classmethod
    def of(cls, terms: list[Term]) -> Self:
        return cls(tuple(map(Product.of, terms)))

    @property
    def variables(self) -> set[str]:
        return {name for term in self.terms for name in term.variables}

    def __str__(self) -> str:
        return " + ".join(map(str, self.terms)) or "intercept"


INTERCEPT = Product()
# These stand where a variable's name would, and cannot be one.
ALL_TERMS = Product.of(("all terms",))
OUTCOME = "(outcome)"
EVERYONE = "(all)"
# These stand where a level's name would.
UNKNOWN = "not recorded"
RARE = "(too rare to name)"
