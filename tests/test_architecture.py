from trialwise.fingerprints import imports
from trialwise.paths import PACKAGE

FLOW = ["readers", "tasks", "models", "inference", "analysis", "simulation", "report"]


def test_imports_follow_the_flow():
    for position, stage in enumerate(FLOW):
        for file in (PACKAGE / stage).rglob("*.py"):
            reached = {other.relative_to(PACKAGE).parts[0] for other in imports(file)}
            assert not reached & {*FLOW[position + 1 :], "cli", "api.py", "job.py"}, file
