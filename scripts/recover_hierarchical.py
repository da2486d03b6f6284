from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job
from trialwise.simulation.recovery import recover_hierarchical

job = Job()
given, posterior = job.settings, posteriors.load(job.input.posterior)["posterior"].to_dataset()
model = (
    Agent(given.models[0], job.trials(given.sample)),
    job.read("subjects"),
    given.regression,
    given.assumptions,
)
job.replicate(lambda rng: recover_hierarchical(*model, posterior, given.recovery, rng))
