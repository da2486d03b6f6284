"""What was analysed, by which code and versions."""

import pandas as pd

from trialwise.report.blocks import Blocks, Table
from trialwise.report.results import Results

PACKAGES = [
    "trialwise",
    "python",
    "snakemake",
    "cmdstan",
    "nutpie",
    "numba",
    "numpy",
    "scipy",
    "pandas",
    "arviz",
]


def mixed_versions(results: Results) -> Table:
    """Empty unless a package changed between one result and another."""
    rows = [
        (name, environment["versions"][name], path.split("/", 2)[-1])
        for name in PACKAGES
        if " and " in results.record["versions"].get(name, "")
        for environment in results.record["environments"]
        for path in environment["results"]
        if name in environment["versions"] and "/work/" not in path
    ]
    table = pd.DataFrame(rows, columns=["package", "version", "results"])
    return Table(
        table.groupby(["package", "version"], as_index=False).agg(", ".join),
        "These results were made with different versions. Run with --forceall to make them all again.",
    )


def blocks(results: Results) -> Blocks:
    record = results.record
    facts = {
        "seed": record["config"]["seed"],
        "code digest": record["code"],
        "input files": len(record["sha256"]),
    }
    facts |= {name: record["versions"][name] for name in PACKAGES if name in record["versions"]}
    caption = (
        "Provenance, with the versions that made the results. provenance.json, beside this page, has every"
        " checksum and version, and the resolved config."
    )
    yield Table(pd.DataFrame({"item": list(facts), "value": list(map(str, facts.values()))}), caption)
    yield mixed_versions(results)
    yield Table(
        pd.DataFrame(record["sha256"].items(), columns=["file", "sha256"]),
        "Input checksums.",
        individual=True,
        limit=5,
    )
