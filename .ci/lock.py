"""Prints the running environment with every version pinned."""

import json
import sys
from importlib import metadata
from pathlib import Path

import yaml

records = [json.loads(path.read_text()) for path in Path(sys.prefix, "conda-meta").glob("*.json")]
conda = {record["name"]: f"{record['name']}={record['version']}={record['build']}" for record in records}
pip = {
    f"{package.name}=={package.version}"
    for package in metadata.distributions()
    if package.name != "trialwise" and (package.read_text("INSTALLER") or "").strip() == "pip"
}
dependencies = [*sorted(conda.values()), {"pip": [*sorted(pip, key=str.lower), "--editable ."]}]
print("# Written by `make lock`, for 64-bit Linux.")
print(
    yaml.safe_dump(
        {"name": "trialwise", "channels": ["conda-forge", "nodefaults"], "dependencies": dependencies},
        sort_keys=False,
    ),
    end="",
)
