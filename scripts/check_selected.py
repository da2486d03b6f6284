from trialwise.analysis.checks import checks
from trialwise.analysis.predictions import likelihood_surface, predicted_accuracy
from trialwise.analysis.stepwise import selected_model
from trialwise.inference.agent import Agent
from trialwise.inference.separate import estimates_or_fit
from trialwise.job import Job

job = Job()
agent = Agent(selected_model(job.read("steps"), job.settings.models), job.trials())
theta = estimates_or_fit(agent, job.read("fits"))
trace = agent.trace(theta)
tables = {
    "selected_regressors": trace,
    "predicted_accuracy": predicted_accuracy(agent, trace, job.read("subjects")),
    "likelihood_surface": likelihood_surface(agent, theta),
}
job.write(tables, model=agent.model.name)
job.write(
    checks(agent, trace, theta[None, None], job.rng, job.settings.interval),
    sample="all",
    model=agent.model.name,
    converged=True,
)
