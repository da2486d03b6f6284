from trialwise.core.dataset import load
from trialwise.core.settings import Exclusions
from trialwise.core.task import Task
from trialwise.job import Job, logger
from trialwise.readers.settings import Files


def main(job: Job, task: Task, data: Files, exclusions: Exclusions, sample_size: int) -> None:
    trials, subjects, findings = load(task, data, exclusions, sample_size, job.rng)
    for finding in findings:
        logger.info("%s", finding)
    for kind, cases in findings.table().query("level == 'warning'").groupby("kind")["cases"].sum().items():
        logger.warning("%s (%d cases). See %s", kind, cases, job.output.data_quality)
    tables = {"trials": trials, "subjects": subjects}
    job.write(
        tables
        | {f"typed_{name}": table for name, table in tables.items()}
        | {"data_quality": findings.table()}
    )
