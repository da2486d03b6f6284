from pathlib import Path

from trialwise.core.model import Model
from trialwise.core.task import Task
from trialwise.job import Job
from trialwise.simulation.cohort import simulate_cohort
from trialwise.simulation.raw_files import write_raw
from trialwise.simulation.settings import Simulated


def main(job: Job, models: list[Model], task: Task, data: Simulated) -> None:
    trials, truth = simulate_cohort(models[0], data, job.rng)
    write_raw(task, trials, truth, Path(job.output.raw), job.rng)
    job.write({"simulated_truth": truth})
