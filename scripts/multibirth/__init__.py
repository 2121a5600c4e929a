"""Logit and probit analysis of multiple births, from a ward register to a report."""
