from trialwise.core.columns import members
from trialwise.job import Job
from trialwise.theses.navon import compress

job = Job()
job.write({"navon": compress(members(job.read("subjects")), job.rng)})
