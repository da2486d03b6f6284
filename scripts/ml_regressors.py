from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import estimates
from trialwise.job import Job


def main(job: Job, models: list[Model]) -> None:
    agent = Agent(models[0], job.trials())
    job.write(
        {"regressors": agent.trace(estimates(agent.model, job.read("fits"), agent.sequences))},
        model=agent.model.name,
    )
