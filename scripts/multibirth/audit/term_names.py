"""Make sense of the names that papers give to terms."""

import re

_INTERCEPTS = {"intercept", "constant", "const", "cons"}
# A colon followed by a space separates a variable from its level, as in "Religion: Islam".
_CROSSING = re.compile(r":(?! )| : |[*×#]| x | by ", re.IGNORECASE)


def letters(name: str) -> str:
    """The name without case, spaces or punctuation, except what tells one band of a number from another."""
    return re.sub(r"[^\w<>≤≥]|_", "", name.casefold())


def parts(name: str) -> frozenset[str]:
    """The one variable of a main effect, or the several of an interaction."""
    return frozenset(filter(None, map(letters, _CROSSING.split(name))))


def variables(name: str) -> frozenset[str]:
    """As `parts`, without any level named after an equals sign."""
    return parts(":".join(part.partition("=")[0] for part in _CROSSING.split(name)))


def is_intercept(name: str) -> bool:
    return letters(name) in _INTERCEPTS


def model_terms(name: str) -> frozenset[frozenset[str]]:
    """The terms of a candidate model such as `age + tribe`, in no order."""
    terms = (term for term in re.split("[+,]", name) if not is_intercept(term) and letters(term) not in ("1", "null"))
    return frozenset(filter(None, map(variables, terms)))
