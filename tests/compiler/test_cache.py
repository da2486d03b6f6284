import os
import subprocess
import sys

FIT = """
import trialwise

class Mine(trialwise.Learner):
    task = "bandit"
    beta = trialwise.Parameter(0, 10)

    def step(self, trial):
        trial.choose([0, self.beta, 0])

data = trialwise.simulate("bandit", Mine, subjects=10, parameters={"beta": 2})
print(trialwise.fit(data, Mine, sampler={"draws": 200}).subjects["mean"].mean())
"""


def test_a_class_without_a_file_is_fitted_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file/cache")}
    done = subprocess.run([sys.executable, "-c", FIT], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert abs(float(done.stdout) - 2) < 0.3
