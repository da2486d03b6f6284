from pathlib import Path

from trialwise.job import Job
from trialwise.report.pages import write_calibration

job = Job()
write_calibration(
    job.wildcards.study, job.read("calibration"), job.read("calibration_ranks"), Path(job.output.page)
)
