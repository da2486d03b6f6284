"""The three simulation studies of Wolpe (2022, section 3.6), on a simulated bandit study."""

from itertools import product

import numpy as np
import pandas as pd

from trialwise.analysis.summaries import describe
from trialwise.core.model import Model
from trialwise.inference.agent import Agent
from trialwise.inference.flat import sample_flat
from trialwise.inference.link import natural
from trialwise.inference.settings import Sampler
from trialwise.simulation.designs import stack, unplayed
from trialwise.simulation.population import draw
from trialwise.simulation.settings import Simulated

ONE_SUBJECT = (0.4, 10.0)
GRID = list(product([0.05, 0.1, 0.25, 0.5, 0.75, 1], range(1, 12)))
SAMPLER = Sampler(draws=500, target_accept=0.9)
CURVE_DRAWS = 2000


def long(model: Model, values: np.ndarray, name: str, **labels: object) -> pd.DataFrame:
    return (
        pd.DataFrame(values, columns=model.parameters)
        .assign(**labels)
        .melt(list(labels), var_name="parameter", value_name=name)
    )


def summarised(model: Model, draws: np.ndarray, truth: np.ndarray) -> pd.DataFrame:
    table = long(model, truth, "true", agent=range(len(truth)))
    return table.join(describe(draws.transpose(3, 2, 0, 1).reshape(-1, *draws.shape[:2])))


def known_agents(model: Model, settings: Simulated, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """One subject, then the grid."""
    truth = np.array([ONE_SUBJECT, *GRID])
    sequence = unplayed(model.task, settings, rng)
    agent = Agent(
        model, Agent(model, stack({f"simulated-{i}": sequence for i in range(len(truth))})).play(truth, rng)
    )
    draws = sample_flat(agent, SAMPLER, rng)
    chain, number = np.indices(draws.shape[:2]).reshape(2, -1)
    one = long(model, draws[:, :, 0].reshape(-1, 2), "value", chain=chain, draw=number)
    return {
        "thesis_subject": one.assign(
            true=one["parameter"].map(dict(zip(model.parameters, ONE_SUBJECT, strict=True)))
        ),
        "thesis_trace": agent.trace(truth).head(settings.trials),
        "thesis_grid": summarised(model, draws[:, :, 1:], truth[1:]),
    }


def pooling(
    agent: Agent,
    truth: pd.DataFrame,
    theta: np.ndarray,
    mu: np.ndarray,
    sigma: np.ndarray,
    settings: Simulated,
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    """Separate fits against the hierarchical one, whose draws are `theta`, `mu` and `sigma`."""
    model = agent.model
    realised = truth.set_index("subject").loc[agent.sequences["subject"], model.parameters].to_numpy()
    separate, rows = sample_flat(agent, SAMPLER, rng), rng.integers(len(mu), size=CURVE_DRAWS)
    curves = {
        "generating": np.vstack(
            [draw(model, group.parameters, CURVE_DRAWS, rng) for group in settings.groups.values()]
        ),
        "realised": realised,
        "separate fits": separate.mean((0, 1)),
        "hierarchical": natural(rng.normal(mu[rows], sigma[rows]), model.low, model.width),
    }
    methods = {"separate fits": separate, "hierarchical": theta}
    return {
        "thesis_populations": pd.concat(
            long(model, values, "value", source=name) for name, values in curves.items()
        ),
        "thesis_pooling": pd.concat(
            summarised(model, draws, realised).assign(method=name) for name, draws in methods.items()
        ),
    }
