from trialwise.theses.reproduction import reproduce
from trialwise.job import Job

job = Job()
job.write({"reproduction": reproduce({name: job.read(name) for name, _ in job.input.items()})})
