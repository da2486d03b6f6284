from trialwise.job import Job
from trialwise.theses.reproduction import reproduce


def main(job: Job) -> None:
    job.write({"reproduction": reproduce({name: job.read(name) for name, _ in job.input.items()})})
