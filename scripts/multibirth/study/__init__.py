"""The study file: what to read, how to code it and what to fit."""
