"""Draft a study file from the records."""
