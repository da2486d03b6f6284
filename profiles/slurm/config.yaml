executor: slurm
jobs: 200
local-cores: 2
# Each retry doubles the memory and the run time.
retries: 2
latency-wait: 60
# default-resources:
#   slurm_partition: short
#   slurm_account: my-account
