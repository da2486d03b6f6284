from trialwise.analysis import summaries
from trialwise.analysis.cohort_posteriors import cohort_posteriors
from trialwise.analysis.elpd import elpd_by_subject
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.design import sequence_rows
from trialwise.job import Job

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
fit = posteriors.load(job.input.posterior)
posterior = fit["posterior"].to_dataset().load()
subjects = summaries.subject_parameters(posterior, job.settings.interval)
tables = {
    "population": summaries.population(posterior, job.settings.interval),
    "population_draws": summaries.thinned_population(posterior),
    "subject_parameters": subjects,
    "fits": summaries.verdict(fit, subjects),
    "elpd": elpd_by_subject(agent, posteriors.subject_draws(fit, agent)),
}
rows = sequence_rows(agent.trials, job.read("subjects"))
tables |= cohort_posteriors(posterior, rows, job.settings.regression, job.settings.interval)
job.write(
    tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
)
