from trialwise.job import Job
from trialwise.simulation import summaries
from trialwise.simulation.settings import Recovery
from trialwise.storage import read_tables


def main(job: Job, kind: str, section: Recovery | None = None) -> None:
    replicates = read_tables(job.input.chunks)
    if section:
        job.write(summaries.recovery(replicates, section))
    else:
        job.write(getattr(summaries, kind)(replicates))
