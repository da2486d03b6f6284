from trialwise.fingerprints import imports
from trialwise.paths import PACKAGE

FLOW = ["readers", "core", "compiler", "tasks", "inference", "analysis", "simulation", "theses", "report"]


def test_imports_follow_the_flow():
    for position, stage in enumerate(FLOW):
        for file in (PACKAGE / stage).rglob("*.py"):
            reached = {other.relative_to(PACKAGE).parts[0] for other in imports(file)}
            assert not reached & {*FLOW[position + 1 :], "cli", "api.py", "job.py", "config.py"}, file


def test_only_a_tasks_own_folder_imports_it():
    for file in PACKAGE.rglob("*.py"):
        reached = {other.relative_to(PACKAGE).parts[:2] for other in imports(file)}
        assert {folder for folder in reached if folder[0] == "tasks"} <= {
            file.relative_to(PACKAGE).parts[:2]
        }, file
