from trialwise.core.model import Model
from trialwise.inference.separate import fit_models
from trialwise.job import Job
from trialwise.storage import read_tables


def main(job: Job, models: list[Model], nested: list[Model]) -> None:
    earlier = read_tables(job.input.nested) if job.input.nested else None
    fitted = [(model, earlier) for model in nested]
    job.write({"fits": fit_models(models, job.trials(), job.rng, fitted)})
