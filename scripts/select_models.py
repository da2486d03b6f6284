from trialwise.analysis.selection import select_models
from trialwise.analysis.settings import Selection
from trialwise.core.model import Model
from trialwise.job import Job


def main(job: Job, models: list[Model], selection: Selection) -> None:
    job.write(select_models(job.read("fits"), job.read("subjects"), models, selection, job.rng))
