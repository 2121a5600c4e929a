# snakemake --profile workflow/profiles/slurm --config study=national.yaml
# Add your site's partition and account with: --default-resources slurm_partition=NAME slurm_account=NAME
executor: slurm
jobs: 50
latency-wait: 60  # seconds for a shared file system to show a finished job's files
default-resources:  # the heavy rules state their own
  mem_mb: 1000
  runtime: 15  # minutes
