from trialwise.theses.navon import compress
from trialwise.job import Job
from trialwise.core.columns import members

job = Job()
job.write({"navon": compress(members(job.read("subjects")), job.rng)})
