"""Files, fingerprints and Snakemake: all that turns the statistics into a run."""
