from trialwise.analysis.stepwise import selected_model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import estimates
from trialwise.job import Job
from trialwise.simulation.recovery import recover_separately

job = Job()
agent = Agent(selected_model(job.read("steps"), job.settings.models), job.trials())
fitted = estimates(agent.model, job.read("fits"), agent.sequences)
job.replicate(lambda rng: recover_separately(agent, fitted, job.settings.recovery, rng))
