from trialwise.job import Job
from trialwise.simulation.power import experiment

job = Job()
given, trials = job.settings, job.trials()
job.replicate(
    lambda rng: experiment(given.models[0], trials, given.power, rng, given.assumptions, given.groups)
)
