"""Fits, and what is read off them. Values in, values out: nothing here knows of files, Snakemake or HTML."""
