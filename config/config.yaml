# The studies that `snakemake --cores 4` runs.
studies:
  - config/studies/paper_synthetic.yaml
  - config/studies/north_carolina.yaml
