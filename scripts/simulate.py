from pathlib import Path

from trialwise.job import Job
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw

job = Job()
trials, truth = simulate_cohort(job.settings.models[0], job.settings.data, job.rng)
write_raw(job.settings.task, trials, truth, Path(job.output.raw), job.rng)
job.write({"simulated_truth": truth})
