# One failed job does not stop the others, and a job that was cut off is run again.
keep-going: true
rerun-incomplete: true
# The default scheduler solves an integer program before each batch, which takes longer than many jobs.
scheduler: greedy
# Code is tracked by a digest among each job's params. Snakemake's own trigger would rerun after every checkout.
rerun-triggers: [mtime, params, input]
# Snakemake's lock outlives a killed run. The workflow takes one that cannot.
nolock: true
# Each `run:` only waits for its script's process, so it needs no Snakemake of its own.
force-use-threads: true
