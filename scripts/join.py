from trialwise.job import Job
from trialwise.storage import read_tables


def main(job: Job) -> None:
    job.write({name: read_tables(paths) for name, paths in job.input.items()})
