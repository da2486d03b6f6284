from trialwise.job import Job
from trialwise.simulation.power import experiment

job = Job()
trials = job.trials()
job.replicate(lambda rng: experiment(job.settings.models[0], trials, job.settings.power, rng))
