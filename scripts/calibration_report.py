from pathlib import Path

from trialwise.job import Job
from trialwise.report.pages import write_calibration


def main(job: Job) -> None:
    write_calibration(
        job.wildcards.study, job.read("calibration"), job.read("calibration_ranks"), Path(job.output.page)
    )
