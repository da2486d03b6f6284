"""The tasks and learners that a config or a notebook can name: the built-in ones and the user's own."""

import pkgutil
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from trialwise.core import plugins
from trialwise.core.learner import Learner, name_of
from trialwise.core.task import Task
from trialwise.errors import InputError
from trialwise.paths import PACKAGE


@cache
def built_in() -> list[Any]:
    """Each task's folder holds `task.py`, and `learners/` with a module for each learner."""
    names = []
    for folder in pkgutil.iter_modules([str(PACKAGE / "tasks")]):
        learners = pkgutil.iter_modules([str(PACKAGE / "tasks" / folder.name / "learners")])
        names += [f"{folder.name}.task", *(f"{folder.name}.learners.{module.name}" for module in learners)]
    return [kind for name in names for kind in plugins.defined_in(import_module(f"trialwise.tasks.{name}"))]


def tasks_of(learner: type[Learner]) -> list[str]:
    stated = learner.task if isinstance(learner.task, tuple | list) else [learner.task]
    return [task if isinstance(task, str) else task.name for task in stated]


def classes_in(plugin: Any) -> list[Any]:
    if isinstance(plugin, plugins.Pluggable):
        return [plugin]
    if not isinstance(plugin, str | Path):
        raise InputError(
            f"{plugin!r} is neither a file nor a subclass of trialwise.Learner or trialwise.Task."
        )
    if not (found := plugins.defined_in(plugins.load(plugin))):
        raise InputError(f"The plugin {plugin} defines no subclass of trialwise.Learner or trialwise.Task.")
    # One that only serves as a base for others needs no task.
    return [kind for kind in found if getattr(kind, "task", True) or not kind.__subclasses__()]


class Registry:
    def __init__(self, given: Iterable[Any] = ()) -> None:
        """`given` holds files and classes."""
        self.own = list(dict.fromkeys(kind for plugin in given for kind in classes_in(plugin)))
        self.tasks = {kind.name: kind for kind in [*built_in(), *self.own] if issubclass(kind, Task)}
        for learner in (kind for kind in self.own if issubclass(kind, Learner)):
            if not tasks_of(learner) or not set(tasks_of(learner)) <= set(self.tasks):
                raise InputError(
                    f"The learner {learner.__name__} must say which task it plays, as in `task ="
                    f' "{next(iter(self.tasks))}"`. The tasks are: {", ".join(self.tasks)}.'
                )

    def task(self, name: str) -> type[Task]:
        if name not in self.tasks:
            raise ValueError(f"task: '{name}' is not one of {', '.join(self.tasks)}")
        return self.tasks[name]

    def learners(self, task: Task) -> list[type[Learner]]:
        """Those of the task's usual models come first, and the user's own last."""
        suited = [k for k in [*built_in(), *self.own] if issubclass(k, Learner) and task.name in tasks_of(k)]

        def rank(learner: type[Learner]) -> tuple[bool, int]:
            names = [*learner.families, name_of(learner)]
            ranks = [task.usual_models.index(name) for name in names if name in task.usual_models]
            return learner in self.own, min(ranks, default=len(task.usual_models))

        return sorted(dict.fromkeys(suited), key=rank)
