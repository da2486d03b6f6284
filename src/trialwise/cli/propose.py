"""`trialwise init`: a commented config, from a look at the user's files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from trialwise.core.proposal import Match, Proposal
from trialwise.core.registry import Registry
from trialwise.core.task import Task
from trialwise.core.timeline import Choice
from trialwise.errors import InputError
from trialwise.readers.audit.doubts import as_yaml
from trialwise.readers.glance import Glance, glance
from trialwise.readers.guesses import block_of, common_columns, miss_codes
from trialwise.readers.judge import Guess, Judge, described
from trialwise.readers.roles import listed
from trialwise.readers.settings import UNDECIDED

TEMPLATE = """\
# Proposed by `trialwise init`. Check the task and the columns, then run `trialwise check`.
seed: 1
engine: {engine}  # or stan, which samples the same posterior more slowly and needs CmdStan
{plugins}
studies:
  study:  # results go to results/study/
    task: {task}{design}
    data:
{data}
      # participants: {{path: participants.csv, id: subject, columns: [age, group]}}
    # exclusions: {{min_accuracy: 0.4}}  # none by default
    {analyses}
"""
WHY = {
    "header": "the files have none, so rename these",
    "exclude_files": "a row for each person, not for each trial; see `participants`",
}
OTHERS_SHOWN = 30


def comment(text: str) -> str:
    """On one line, whatever the user's cells hold."""
    return "# " + "".join(c if c.isprintable() else " " for c in text)


def entry(name: str, value: object, why: str = "") -> str:
    return f"{name}: {as_yaml(value)}" + f"  {comment(why)}" * bool(why)


def column_entry(role: str, found: Guess) -> str:
    if len(found.candidates) == 1:
        return entry(role, found.candidates[0], found.evidence)
    if found:
        return entry(role, f"{UNDECIDED}: {' or '.join(map(str, found.candidates))}", found.evidence)
    return entry(role, f"{UNDECIDED}: {found.evidence or 'no column fits by its name and its values'}")


def column_lines(task: Task, proposal: Proposal, judge: Judge, format: str) -> Iterator[str]:
    own = {
        name for found in proposal.columns.values() for names in found.candidates for name in listed(names)
    }
    judge = judge.knowing(choice=proposal.columns["choice"].first)
    common = {role: found for role, found in common_columns(judge, format).items() if found.first not in own}
    columns = common | proposal.columns
    yield "columns:"
    yield from (f"  {column_entry(role, found)}" for role, found in columns.items())
    if block := block_of(judge):
        yield f"  # {entry('restart', block, 'only if the options are new in each block')}"
    used = {name for found in columns.values() for names in found.candidates for name in listed(names)}
    if spare := [name for name in judge.text if name not in used]:
        yield "  # The other columns hold:"
        yield from (
            f"  {comment(f'  {name}: {described(judge.text[name])}')}" for name in spare[:OTHERS_SHOWN]
        )
    choices = [columns.get(field.name, Guess()).first for field in task.timeline if isinstance(field, Choice)]
    if codes := sorted({code for name in choices if name for code in miss_codes(judge, name)}):
        yield entry("missed", codes, "rare, and a usual code for no response")


def choose(registry: Registry, name: str | None, seen: Glance) -> tuple[Task, Proposal]:
    """The task that fits best. A user's own task comes first wherever it fits at all."""
    if name and name not in registry.tasks:
        raise InputError(f"The task '{name}' is not one of {', '.join(registry.tasks)}.")
    format, offers = seen.data["format"], []
    for kind in [registry.tasks[name]] if name else registry.tasks.values():
        if format in kind.formats:
            proposal = (
                kind().propose(seen.judge) if seen.judge else Proposal(Match.CERTAIN, {}, "of the format")
            )
            offers.append(((kind in registry.own and proposal.match > 0, proposal.match), kind(), proposal))
    if not offers:
        raise InputError(f"The task {name} cannot be read from {format} files. Use a table.")
    highest = max(offer[0] for offer in offers)
    best = [(task, proposal) for rank, task, proposal in offers if rank == highest]
    if len(best) > 1:
        tasks = " and ".join(f"{task.name} ({proposal.reason})" for task, proposal in best)
        raise InputError(f"The files fit {tasks}. Say which it is, as in `--task {best[0][0].name}`.")
    return best[0]


def propose(path: str, engine: str, task_name: str | None = None, plugins: Sequence[Path] = ()) -> str:
    registry, seen = Registry(plugins), glance(path)
    task, proposal = choose(registry, task_name, seen)
    lines = [entry(name, value, WHY.get(name, "")) for name, value in seen.data.items()]
    if seen.judge:
        lines += column_lines(task, proposal, seen.judge, seen.data["format"])
    else:
        lines.append("survey: []  # questions to copy into the results, such as [age, gender]")
    why = f"because {proposal.reason}; otherwise run `trialwise init --task NAME`"
    return TEMPLATE.format(
        engine=engine,
        plugins=f"{entry('plugins', list(map(str, plugins)))}\n" * bool(plugins),
        task=task.name + f"  {comment(why)}" * (not task_name),
        design=f"\n    {entry('design', dict(proposal.design))}" * bool(proposal.design),
        data="\n".join(f"      {line}" for line in lines),
        analyses=task.first_analyses().replace("\n", "\n    "),
    )
