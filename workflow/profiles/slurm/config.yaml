# snakemake --profile workflow/profiles/slurm --config study=national.yaml
# Add your site's partition and account with: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 50
latency-wait: 60  # seconds for a shared file system to show a finished job's files
default-resources:
  mem_mb: 1000
  runtime: 15  # minutes
# Reading streams, so its memory is flat. Later stages follow the number of patterns: these suit about a million.
set-resources:
  count_file: {mem_mb: 1000, runtime: 60}
  merge_counts: {mem_mb: 4000, runtime: 30}
  summarise: {mem_mb: 2000}
  fit_models: {mem_mb: 4000, runtime: 30}
  diagnose: {mem_mb: 4000}
  select_models: {mem_mb: 4000, runtime: 120}
  resample: {mem_mb: 4000, runtime: 240}
  impute: {mem_mb: 4000, runtime: 240}
  audit: {mem_mb: 2000}
set-threads:
  count_file: 2
