from trialwise.core.model import Model
from trialwise.inference import posteriors
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions, Regression
from trialwise.job import Job
from trialwise.simulation.recovery import recover_hierarchical
from trialwise.simulation.settings import Recovery


def main(
    job: Job,
    models: list[Model],
    sample: str,
    regression: Regression | None,
    assumptions: Assumptions,
    recovery: Recovery,
) -> None:
    posterior = posteriors.load(job.input.posterior)["posterior"].to_dataset()
    model = (
        Agent(models[0], job.trials(sample)),
        job.read("subjects"),
        regression,
        assumptions,
    )
    job.replicate(lambda rng: recover_hierarchical(*model, posterior, recovery, rng))
