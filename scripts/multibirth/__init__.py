"""Logit and probit analysis of multiple births, from a ward register to a report."""

from multibirth.api import analyse, audit_file, compare, fit, init, run, verify
from multibirth.refusal import Refusal

__version__ = "0.7.0"
__all__ = ["Refusal", "analyse", "audit_file", "compare", "fit", "init", "run", "verify"]
