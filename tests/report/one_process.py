"""Runs Snakemake with every job's script in this process, which spares each job its start-up."""

import runpy
import sys

from snakemake.cli import main
from snakemake.script import PythonScript


def execute(self, path, edit=False):
    runpy.run_path(path, run_name="__main__")["job"].draft.sign()


PythonScript.execute_script = execute
main(sys.argv[1:])
