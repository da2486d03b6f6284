from trialwise.analysis.nested import nested_tests
from trialwise.core.model import Model
from trialwise.core.nesting import duplicates
from trialwise.job import Job
from trialwise.storage import read_tables


def main(job: Job, models: list[Model]) -> None:
    fits = read_tables(job.input.families)
    fits.insert(4, "same_as", fits["model"].map(duplicates(models)))
    job.write({"ml_fits": fits} | nested_tests(fits, job.read("subjects"), models))
