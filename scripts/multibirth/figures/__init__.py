"""Figures, drawn from tables. They compute no statistics."""
