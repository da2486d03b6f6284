from trialwise.analysis import summaries
from trialwise.analysis.cohort_posteriors import cohort_posteriors
from trialwise.analysis.elpd import scores_by_subject
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.design import sequence_rows
from trialwise.job import Job

job = Job()
agent = Agent(job.settings.models[0], job.trials(job.wildcards.sample))
fit = posteriors.load(job.input.posterior)
posterior, people = (fit[name].to_dataset().load() for name in ("posterior", "people"))
subjects = summaries.subject_parameters(posterior, job.settings.interval)
tables = {
    "population": summaries.population(posterior, job.settings.interval),
    "population_draws": summaries.thinned_population(posterior),
    "subject_parameters": summaries.with_adjusted(subjects, people),
    "fits": summaries.verdict(fit, subjects),
    "elpd": scores_by_subject(agent, fit),
}
for name in ("population", "subject_parameters"):
    tables[name] = summaries.with_recoverability(tables[name], people, job.settings.least_recovery)
rows = sequence_rows(agent.trials, job.read("subjects"))
tables |= cohort_posteriors(posterior, rows, job.settings.regression, job.settings.interval)
job.write(
    tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
)
