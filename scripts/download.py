from pathlib import Path

from trialwise.job import Job
from trialwise.readers.download import download

job = Job()
download(job.settings.url, job.settings.sha256, Path(job.output[0]))
