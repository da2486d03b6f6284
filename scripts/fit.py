from pathlib import Path

from trialwise.core.model import Model
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.engine import fit_population
from trialwise.inference.settings import Assumptions, Regression, Sampler
from trialwise.job import Job, logger


def main(
    job: Job,
    models: list[Model],
    regression: Regression | None,
    assumptions: Assumptions,
    sampler: Sampler | None,
) -> None:
    program = Path(job.input.program) if job.input.program else None
    agent, subjects = Agent(models[0], job.trials(job.wildcards.sample)), job.read("subjects")
    result = fit_population(agent, subjects, regression, assumptions, sampler, job.rng, job.threads, program)
    if not result.attrs["converged"]:
        remedy = "Raise `sampler.attempts`" if sampler else "Fit it with `engine: nutpie`"
        logger.warning("did not converge, and is marked so in the tables and the report. %s.", remedy)
    posteriors.save(result, job.output.posterior)
