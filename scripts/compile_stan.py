from pathlib import Path

from trialwise.inference.engines.cmdstan import build
from trialwise.job import Job
from trialwise.paths import ROOT

job = Job()
build(ROOT / f"stan/{job.wildcards.learner}.stan", Path(job.output.executable))
