from trialwise.job import Job
from trialwise.simulation import summaries
from trialwise.storage import read_tables

job = Job()
replicates = read_tables(job.input.chunks)
if job.settings.kind == "recovery":
    job.write(summaries.recovery(replicates, job.settings.section))
else:
    job.write(getattr(summaries, job.settings.kind)(replicates))
