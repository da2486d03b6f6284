from trialwise.core.columns import members
from trialwise.job import Job
from trialwise.theses.navon import compress


def main(job: Job) -> None:
    job.write({"navon": compress(members(job.read("subjects")), job.rng)})
