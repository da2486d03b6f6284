from trialwise.core.dataset import load
from trialwise.job import Job, logger

job = Job()
given = job.settings
trials, subjects, findings = load(given.task, given.data, given.exclusions, given.sample_size, job.rng)
for finding in findings:
    logger.info("%s", finding)
for kind, cases in findings.table().query("level == 'warning'").groupby("kind")["cases"].sum().items():
    logger.warning("%s (%d cases). See %s", kind, cases, job.output.data_quality)
tables = {"trials": trials, "subjects": subjects}
job.write(
    tables | {f"typed_{name}": table for name, table in tables.items()} | {"data_quality": findings.table()}
)
