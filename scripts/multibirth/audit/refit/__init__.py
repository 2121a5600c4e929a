"""Recompute a paper's figures from records, and explain those that differ."""
