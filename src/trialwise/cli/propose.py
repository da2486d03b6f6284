"""`trialwise init`: a commented config, from a look at the user's files."""

import json
import re

from trialwise.errors import InputError
from trialwise.readers.delimited import decode
from trialwise.readers.findings import Findings
from trialwise.readers.folders import trial_files
from trialwise.readers.psytoolkit.names import TASK_FILE
from trialwise.readers.roles import NEEDED, listed, usual_columns
from trialwise.readers.settings import Files
from trialwise.readers.sources import Source, list_sources
from trialwise.readers.tables import open_grid

# Too uncertain to use unasked, but worth proposing.
HINTS = {
    "choice": r"r|key|.*\.resp|.*(choice|response|answer|button).*",
    "outcome": r"y|.*\.cresp|.*(outcome|weather).*",
    "reward": r".*\.acc|acc|accuracy|correct|win|.*(reward|feedback).*",
    "condition": r"condition|med|medication|drug",
}
ANALYSES = {
    "wcst": (
        "hierarchical:\n      models: [single_rate, dual_rate, attention]  # also: rule_bias, category,"
        " parallel"
    ),
    "bandit": "hierarchical:\n      models: [single_rate, dual_rate]",
    "wpt": "maximum_likelihood:\n      models: [all]  # or families and models, such as [pos, pos_neg-t2]",
}
TEMPLATE = """\
# Proposed by `trialwise init`. Check the task and the columns, then run `trialwise check`.
seed: 1
engine: {engine}  # stan needs CmdStan; nutpie needs no compiler

studies:
  study:  # results go to results/study/
    task: {task}  # wcst, wpt or bandit
    data:
      format: {format}
      path: {path}
{details}
      # participants: {{path: participants.csv, id: subject, columns: [age, group]}}
    # exclusions: {{min_accuracy: 0.4}}  # none by default
    {analyses}
"""


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def is_eprime(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    start = decode(source.unpacked(), None)[:20_000] if suffix == ".txt" else ""
    return suffix.startswith(".edat") or "*** Header Start ***" in start or "ExperimentName" in start


def propose_columns(header: list[str], eprime: bool) -> tuple[str, list[str]]:
    roles = usual_columns(header)
    if eprime:
        roles = {role: name for role, name in roles.items() if role not in ("group", "trial")}
    task = "wcst" if "keys" in roles else "wpt" if {"cues", "pattern"} & set(roles) else "bandit"
    if task == "bandit" and "outcome" in roles:
        roles.setdefault("reward", roles.pop("outcome"))
    lines = [f"{role}: {quoted(name)}" for role, name in roles.items()]
    spare = [name for name in header if name not in {n for names in roles.values() for n in listed(names)}]
    for alternatives in [*NEEDED[task], ["condition"]]:
        guesses = [
            (role, name)
            for role in alternatives
            for name in spare
            if re.fullmatch(HINTS.get(role, ""), name, re.I)
        ]
        if set(alternatives) & set(roles):
            continue
        if guesses:
            lines.append(f"{guesses[0][0]}: {quoted(guesses[0][1])}  # a guess")
            spare.remove(guesses[0][1])
        elif alternatives != ["condition"]:
            lines.append(f"{alternatives[0]}: FILL_IN")
    return task, [
        "columns:",
        *(f"  {line}" for line in lines),
        *[f"# other columns: {quoted(spare[:40])}"] * bool(spare),
    ]


def propose(path: str, engine: str) -> str:
    sources = list_sources(path)
    if any(TASK_FILE.fullmatch(source.path.name) for source in sources):
        task, kind, details = (
            "wcst",
            "psytoolkit",
            ["survey: []  # questions to copy into the results, such as [age, gender]"],
        )
    else:
        files = trial_files(sources, Files(format="table", path=path), Findings())
        if not files:
            raise InputError(f"No table, E-Prime log or PsyToolkit file at '{path}'.")
        largest = max(
            files, key=lambda source: source.size
        )  # a participants file beside the trials is smaller
        try:
            kind = "eprime" if is_eprime(largest) else "table"
            header = open_grid(
                largest, Files.model_validate({"format": kind, "path": path}), Findings()
            ).header
        except InputError as error:
            raise InputError(f"{largest.name} {error}") from error
        task, details = propose_columns(header, kind == "eprime")
    indented = "\n".join(f"      {line}" for line in details)
    return TEMPLATE.format(
        engine=engine, task=task, format=kind, path=quoted(path), details=indented, analyses=ANALYSES[task]
    )
