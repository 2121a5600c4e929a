# Snakemake reads this profile by itself.
force-use-threads: true  # a process for each job would import pandas and matplotlib again each time
scheduler: greedy        # needs no solver
nolock: true             # Snakemake's lock outlives a killed run; multibirth takes one that does not
rerun-incomplete: true
max-jobs-per-timespan: 100/0s  # the default, 100/1s, holds the exit back by a second
