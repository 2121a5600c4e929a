"""Rank the subsets of a model's terms, and see how stable the winner is."""
