"""The parts of the manual that the code already says: the config, each task's models, and the library."""

import inspect
from collections.abc import Iterator
from typing import Any

import trialwise
from trialwise.api import Posterior
from trialwise.core.catalogue import catalogue
from trialwise.core.learner import Learner, Parameter, declared, families_of, name_of
from trialwise.core.registry import Registry
from trialwise.core.task import Task
from trialwise.generated import schema
from trialwise.paths import ROOT

MARK = "<!-- `make docs` writes the rest of this page from the code. -->\n"


def code(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def learner_section(learner: type[Learner], task: Task) -> Iterator[str]:
    summary, _, equations = inspect.cleandoc(learner.__doc__ or "").partition("\n\n")
    yield from (f"### The `{name_of(learner)}` learner\n", summary, "", "```text", equations, "```", "")
    yield from ("| parameter | range | meaning |", "| --- | --- | --- |")
    for name, parameter in declared(learner, Parameter).items():
        others = "".join(f"; {low:g} to {high:g} if {case}" for case, (low, high) in parameter.when.items())
        sets = f", which sets {code(parameter.sets)}" if parameter.sets else ""
        yield f"| `{name}` | {parameter.low:g} to {parameter.high:g}{others} | {parameter.meaning}{sets} |"
    yield from ("", "| model | free parameters |", "| --- | --- |")
    for name, family in families_of(learner).items():
        usual = " (default)" * (name in task.usual_models)
        switches = "".join(f"; `{key}: {way}`" for key, way in (family.model_extra or {}).items())
        yield f"| `{name}`{usual} | {code(family.parameters) or 'none'}{switches} |"
    yield ""


def models_of(task: Task) -> Iterator[str]:
    for learner in dict.fromkeys(model.learner for model in catalogue(task).values() if model.ranges):
        yield from learner_section(learner, task)


def entry(name: str, item: Any) -> Iterator[str]:
    call = ""
    if inspect.isfunction(item):
        given = [p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values()]
        call = str(inspect.Signature([p for p in given if p.name != "self"]))
    yield from (f"### `{name}{call}`\n", inspect.getdoc(item) or "", "")


def library() -> Iterator[str]:
    for name in trialwise.__all__:
        yield from entry(name, getattr(trialwise, name))
    yield from entry("Posterior", Posterior)


def completed(path: str, lines: Iterator[str]) -> str:
    written = (ROOT / path).read_text(encoding="utf-8").partition(MARK)[0]
    return f"{written}{MARK}\n" + "\n".join(lines)


def pages() -> dict[str, str]:
    parts = {f"docs/tasks/{name}.md": models_of(kind()) for name, kind in Registry().tasks.items()}
    parts["docs/python.md"] = library()
    return schema.generated() | {path: completed(path, lines) for path, lines in parts.items()}
