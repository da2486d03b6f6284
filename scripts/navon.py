from trialwise.analysis.navon import compress
from trialwise.job import Job
from trialwise.tasks.columns import members

job = Job()
job.write({"navon": compress(members(job.read("subjects")), job.rng)})
