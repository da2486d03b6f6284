from trialwise.analysis import summaries
from trialwise.analysis.elpd import elpd_by_subject
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.job import Job

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
fit = posteriors.load(job.input.posterior)
posterior = fit["posterior"].to_dataset().load()
subjects = summaries.subject_parameters(posterior)
tables = {
    "population": summaries.population(posterior),
    "population_draws": summaries.thinned_population(posterior),
    "subject_parameters": subjects,
    "fits": summaries.verdict(fit, subjects),
    "elpd": elpd_by_subject(agent, posteriors.subject_draws(fit, agent)),
}
job.write(
    tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
)
