from pathlib import Path

from trialwise.job import Job
from trialwise.readers.download import download


def main(job: Job, url: str, sha256: str) -> None:
    download(url, sha256, Path(job.output[0]))
