from trialwise.analysis.elpd import compare
from trialwise.job import Job
from trialwise.storage import read_tables


def main(job: Job, samples: list[str]) -> None:
    tables = {name: read_tables(paths) for name, paths in job.input.items() if name != "steps"}
    selected = dict.fromkeys(samples, job.read("steps")["chosen"].iloc[-1])
    tables["model_comparison"] = compare(tables.pop("elpd"), selected)
    job.write(tables)
