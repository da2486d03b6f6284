"""Every learner's parameters and every built-in family of models, declared once."""

from typing import Literal, NamedTuple

from pydantic import Field

from trialwise.settings import Settings


class Parameter(NamedTuple):
    meaning: str
    range: tuple[float, float] = (0, 1)
    limits: tuple[float, float] = (0, 1)
    """The widest range that a user may set."""
    slots: tuple[str, ...] = ()
    """The learner's slots that it adds to, if not the one of its own name."""


class Learner(NamedTuple):
    tasks: tuple[str, ...]
    parameters: dict[str, Parameter]


class Family(Settings):
    """A model, or in weather prediction five models, made from a learner's parameters."""

    parameters: list[str]
    """The free parameters. Those that are neither free nor fixed are 0."""
    fixed: dict[str, float] = Field(default_factory=dict)
    """Parameters held at another value than 0."""
    previous: Literal["trial", "pattern"] = "trial"
    """Whose answer `repeat` refers to: the last trial's, or the last with the same pattern."""


RATES = {
    "alpha": Parameter("learning rate", slots=("alpha_pos", "alpha_neg")),
    "alpha_pos": Parameter("learning rate after good outcomes"),
    "alpha_neg": Parameter("learning rate after bad outcomes"),
}
BETA = Parameter("inverse temperature", (0, 10), (0, 50))

LEARNERS = {
    "delta": Learner(
        ("wcst", "bandit"),
        RATES
        | {
            "beta": BETA,
            "bias_colour": Parameter("preference for sorting by colour", (-1, 1), (-1, 1)),
            "bias_shape": Parameter("preference for sorting by shape", (-1, 1), (-1, 1)),
        },
    ),
    "attention": Learner(
        ("wcst",), RATES | {"consistency": Parameter("decision consistency", (0, 5), (0, 20))}
    ),
    "category": Learner(
        ("wcst",),
        RATES
        | {
            "retain": Parameter("share of a rule's value kept per trial"),
            "beta": BETA,
            "response_alpha_pos": Parameter("learning rate of keys after good outcomes"),
            "response_alpha_neg": Parameter("learning rate of keys after bad outcomes"),
            "response_retain": Parameter("share of a key's value kept per trial"),
        },
    ),
    "cue": Learner(
        ("wpt",),
        RATES
        | {
            "beta": Parameter("inverse temperature", (0, 20), (0, 100), ("beta_pos", "beta_neg")),
            "beta_pos": Parameter("inverse temperature for positive values", (0, 20), (0, 100)),
            "beta_neg": Parameter("inverse temperature for negative values", (0, 20), (0, 100)),
            "ramp": Parameter("growth of the inverse temperature per trial", (0, 0.2)),
            "decay": Parameter("decay of the learning rate per trial", (0, 0.5)),
            "repeat": Parameter("tendency to repeat the previous answer", (-20, 20), (-100, 100)),
            "q0": Parameter("starting value", (-1, 1), (-1, 1)),
            "bias": Parameter("preference for the first answer", (-1, 1), (-10, 10)),
            "memory_alpha": Parameter("learning rate of the forgetting system"),
            "memory_retain": Parameter("share of the forgetting system's value kept per trial"),
            "memory_weight": Parameter("weight of the forgetting system"),
        },
    ),
}
HIERARCHICAL_RANGES = {"repeat": (-5.0, 5.0)}
WEATHER_TYPES = {
    1: "every subset of the cues shown",
    2: "every subset of the cues shown, sharing the learning rate",
    3: "the whole pattern",
    4: "each cue shown",
    5: "each cue shown, sharing the learning rate",
}


def family(parameters: str, previous: Literal["trial", "pattern"] = "trial") -> Family:
    return Family(parameters=parameters.split(), previous=previous)


BANDIT_FAMILIES = {"single_rate": family("alpha beta"), "dual_rate": family("alpha_pos alpha_neg beta")}
FAMILIES = {
    "bandit": BANDIT_FAMILIES,
    "wcst": (
        BANDIT_FAMILIES
        | {
            "rule_bias": family("alpha beta bias_colour bias_shape"),
            "attention": family("alpha_pos alpha_neg consistency"),
            "category": family("alpha_pos alpha_neg retain beta"),
            "parallel": family(
                "alpha_pos alpha_neg retain beta response_alpha_pos response_alpha_neg response_retain"
            ),
        }
    ),
    "wpt": {
        "single": family("alpha beta"),
        "neg": family("alpha_neg beta"),
        "pos": family("alpha_pos beta"),
        "pos_neg": family("alpha_pos alpha_neg beta"),
        "pos_2beta": family("alpha_pos beta_pos beta_neg"),
        "pos_ramp": family("alpha_pos beta ramp"),
        "pos_repeat_input": family("alpha_pos beta repeat", "pattern"),
        "pos_repeat": family("alpha_pos beta repeat"),
        "pos_decay": family("alpha_pos beta decay"),
        "pos_neg_2beta": family("alpha_pos alpha_neg beta_pos beta_neg"),
        "pos_neg_ramp": family("alpha_pos alpha_neg beta ramp"),
        "pos_neg_repeat_input": family("alpha_pos alpha_neg beta repeat", "pattern"),
        "pos_neg_repeat": family("alpha_pos alpha_neg beta repeat"),
        "pos_neg_decay": family("alpha_pos alpha_neg beta decay"),
        "pos_repeat_2beta": family("alpha_pos beta_pos beta_neg repeat"),
        "pos_repeat_ramp": family("alpha_pos beta repeat ramp"),
        "pos_repeat_decay": family("alpha_pos beta repeat decay"),
    },
}
