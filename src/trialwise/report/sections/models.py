"""Each fitted model's equations and parameters, from its learner's declaration."""

import inspect
import textwrap

import pandas as pd

from trialwise.core.learner import Learner, name_of
from trialwise.core.model import Model
from trialwise.core.nesting import duplicates, live_switches
from trialwise.report.blocks import Blocks, Code, Heading, Table, Text
from trialwise.report.results import Results


def definition(learner: type[Learner]) -> tuple[str, str]:
    """Its docstring's first paragraph, and the equations after it. Without any, its code stands for them."""
    summary, _, equations = inspect.cleandoc(learner.__doc__ or "").partition("\n\n")
    code = (textwrap.dedent(inspect.getsource(method)) for method in (learner.start, learner.step))
    return " ".join(summary.split()), equations or "\n".join(code)


def parameters(models: list[Model]) -> pd.DataFrame:
    """Free and held ones alike, since the equations name them all."""
    rows = []
    for name, declared in models[0].declarations.items():
        spans = dict.fromkeys(model.ranges[name] for model in models if name in model.ranges)
        if spans or not declared.sets:
            meaning = declared.meaning + f"; stands for {' and '.join(declared.sets)}" * bool(declared.sets)
            ranges = ", or in a population ".join(f"{low:g} to {high:g}" for low, high in spans)
            held = any(
                not model.mapping[model.slots.index(name)].any() for model in models if name in model.slots
            )
            rows.append((name, meaning, ranges, f"{declared.default:g}" * held))
    return pd.DataFrame(rows, columns=["parameter", "meaning", "Range where free", "Value where not"])


def families(results: Results, models: list[Model]) -> pd.DataFrame:
    copies = duplicates(results.study.separate_models)
    rows = {
        model.family: {
            "model": model.family,
            "Free parameters": ", ".join(model.parameters),
            "fixed": ", ".join(
                f"{name} = {value}" for name, value in (model.fixed | live_switches(model)).items()
            ),
            "Not compared, since it equals": results.base(copies[model.name]).family
            if model.name in copies
            else "",
        }
        for model in models
    }
    return pd.DataFrame(rows.values())


def blocks(results: Results) -> Blocks:
    learners: dict[type[Learner], list[Model]] = {}
    for model in [*results.study.separate_models, *results.study.candidates]:
        if model.ranges:
            learners.setdefault(model.learner, []).append(results.suited(model))
    yield Text(
        "A model is a learning rule with some parameters free to differ between people. In the equations, P"
        " is the"
        ' probability of each choice, and "x += y" adds y to x after each trial. A softmax turns values into'
        " probabilities that sum to 1."
        + " The model chance has no parameters, and guesses."
        * bool(results.study.separate_models)
    )
    for learner, models in learners.items():
        summary, equations = definition(learner)
        names = list(dict.fromkeys(model.family for model in models))
        yield Heading(
            ", ".join(names)
            if len(names) < 5
            else f"The {len(names)} families of the {name_of(learner)} learner"
        )
        if summary:
            yield Text(summary)
        yield Code(equations)
        yield Table(parameters(models), "The parameters in these equations.")
        if len(names) > 1 or models[0].fixed:
            yield Table(families(results, models), "The parameters that each model frees.")
        variants = {
            name: meaning
            for name, meaning in learner.variants.items()
            if any(m.variant == name for m in models)
        }
        caption = "The types. A model's name is its family and its type."
        yield Table(pd.DataFrame(variants.items(), columns=["type", "meaning"]), caption)
