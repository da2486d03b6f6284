"""Times whole runs of the workflow, each in an empty folder.

python benchmarks/workflow.py                       # a small study's time outside sampling
python benchmarks/workflow.py CHECKOUT [CONFIG]     # a config of this copy, and that of another
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
import yaml

from trialwise.cli.example import write_example
from trialwise.paths import ROOT

IMPORTS = "pandas, scipy, numba, matplotlib", "pandas, scipy.stats, numba, matplotlib.pyplot"
SMALL = {
    "task": "bandit",
    "data": {"format": "table", "path": "../raw"},
    "hierarchical": {"models": ["single_rate", "dual_rate"]},
    "recovery": {"replicates": 0},
}


def timed(*arguments: str | Path, folder: Path = ROOT, **environment: str) -> tuple[float, float]:
    """Seconds on the clock, and on the processors."""
    began, before = time.monotonic(), sum(os.times()[2:4])
    environment |= {name: value for name, value in os.environ.items() if name not in environment}
    subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, check=True, capture_output=True)
    return time.monotonic() - began, sum(os.times()[2:4]) - before


def run(checkout: Path, config: Path, folder: Path, cores: str, **environment: str) -> tuple[float, float]:
    folder.mkdir()
    if (ROOT / "downloads").exists():
        (folder / "downloads").symlink_to(ROOT / "downloads")
    given = "--snakefile", checkout / "Snakefile", "--configfile", config, "--cores", cores
    return timed("-m", "snakemake", *given, folder=folder, PYTHONPATH=str(checkout / "src"), **environment)


def small_study(home: Path) -> None:
    write_example(home / "raw")
    (config := home / "small.yaml").write_text(
        yaml.safe_dump({"engine": "nutpie", "studies": {"small": SMALL}})
    )
    run(ROOT, config, home / "compiling", "1")
    total = run(ROOT, config, home / "timed", "1")[1]
    outside = total - pd.read_csv(home / "timed/results/small/tables/fits.csv")["cpu_seconds"].sum()
    print(f"60 simulated people: {total:.1f} CPU seconds, of which {outside:.1f} outside sampling")
    for names in IMPORTS:
        seconds = median(timed("-c", f"import {names}")[1] for _ in range(3))
        print(f"that is {outside / seconds:.1f} times `import {names}` ({seconds:.2f} s)")


def compare(home: Path, other: Path, config: str = "config/config.yaml") -> None:
    """Each copy compiles everything, as on a new computer."""
    ours, theirs = (
        run(x, x / config, home / name, "all", NUMBA_CACHE_DIR=str(home / name / "cache"))
        for name, x in (("ours", ROOT), ("theirs", other))
    )
    for clock, own, their in zip(("on the clock", "on the processors"), ours, theirs, strict=True):
        print(f"{own:.0f} s against {their:.0f} s {clock}, a ratio of {own / their:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        if sys.argv[1:]:
            compare(Path(temporary), Path(sys.argv[1]).resolve(), *sys.argv[2:])
        else:
            small_study(Path(temporary))
