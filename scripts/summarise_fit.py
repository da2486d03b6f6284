from trialwise.analysis import summaries
from trialwise.analysis.cohort_posteriors import cohort_posteriors
from trialwise.analysis.elpd import scores_by_subject
from trialwise.core.model import Model
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.design import sequence_rows
from trialwise.inference.settings import Regression
from trialwise.job import Job


def main(
    job: Job, models: list[Model], interval: float, least_recovery: float, regression: Regression | None
) -> None:
    agent = Agent(models[0], job.trials(job.wildcards.sample))
    fit = posteriors.load(job.input.posterior)
    posterior, people = (fit[name].to_dataset().load() for name in ("posterior", "people"))
    subjects = summaries.subject_parameters(posterior, interval)
    tables = {
        "population": summaries.population(posterior, interval),
        "population_draws": summaries.thinned_population(posterior),
        "subject_parameters": summaries.with_adjusted(subjects, people),
        "fits": summaries.verdict(fit, subjects),
        "elpd": scores_by_subject(agent, fit),
    }
    for name in ("population", "subject_parameters"):
        tables[name] = summaries.with_recoverability(tables[name], people, least_recovery)
    rows = sequence_rows(agent.trials, job.read("subjects"))
    tables |= cohort_posteriors(posterior, rows, regression, interval)
    job.write(
        tables, sample=job.wildcards.sample, model=job.wildcards.model, converged=bool(fit.attrs["converged"])
    )
