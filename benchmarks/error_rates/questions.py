"""One simulated cohort for each question that users ask, and what trialwise answers."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import simulators
from scipy.special import ndtr

import trialwise
import trialwise.api
from trialwise.analysis import candidates, summaries
from trialwise.analysis.association import associate
from trialwise.analysis.estimates import estimate
from trialwise.analysis.groups import group_tests
from trialwise.analysis.settings import Groups
from trialwise.core.catalogue import catalogue, resolve
from trialwise.core.columns import groups_of
from trialwise.core.dataset import Dataset
from trialwise.inference.agent import Agent
from trialwise.inference.separate import fit_model
from trialwise.inference.settings import Assumptions
from trialwise.inference.structure import Structure
from trialwise.simulation.power import experiment
from trialwise.simulation.recovery import likeliest_population, recover_separately
from trialwise.simulation.settings import Power, Recovery

Answers = dict[str, float]
Random = np.random.Generator


class Design(NamedTuple):
    task: str
    people: int
    trials: int

    def __str__(self) -> str:
        return f"{self.task} {self.people} x {self.trials}"

    @property
    def model(self) -> str:
        return {"bandit": "single_rate", "wpt": "single-t5"}[self.task]

    def play(self, people: pd.DataFrame, rng: Random, **more: str) -> Dataset:
        """The cohort is read from a file, as anyone's is."""
        people = people if "subject" in people else people.assign(subject=np.arange(len(people)))
        table = {"bandit": simulators.bandit, "wpt": simulators.weather}[self.task](
            people, self.trials, rng, **more
        )
        with TemporaryDirectory() as folder:
            table.to_csv(Path(folder, "simulated.csv"), index=False)
            columns = {"condition": "condition"} if "condition" in table else {}
            return trialwise.load(Path(folder, "simulated.csv"), self.task, columns=columns)


def agent_of(data: Dataset, model: str) -> Agent:
    return Agent(catalogue(data.task, fit="hierarchical")[model], data.trials)


def by_em(data: Dataset, model: str, rng: Random, **more: object) -> trialwise.api.Posterior:
    return trialwise.fit(data, model, engine="em", seed=int(rng.integers(2**31)), **more)


def skewed(count: int, rng: Random) -> pd.DataFrame:
    """Independent parameters, which are not normal on the scale that the model assumes."""
    return pd.DataFrame({"alpha": rng.beta(2.5, 6, count), "beta": rng.gamma(7, 0.6, count).clip(max=10)})


def excludes_zero(rows: pd.DataFrame) -> float:
    return np.mean(rows["q05"] * rows["q95"] > 0)


def sessions(design: Design, rng: Random, engine: str = "em") -> Answers:
    """Groups differ and practice raises beta. The drug does nothing, and days differ with heavy tails."""
    count, reliable = design.people, rng.choice([0.3, 0.6, 0.9])
    who, second = np.repeat(np.arange(count), 2), np.tile([0, 1], count)
    daily = rng.standard_t(6, (2 * count, 2)) / np.sqrt(1.5)
    z = np.sqrt(reliable) * rng.normal(size=(count, 2))[who] + np.sqrt(1 - reliable) * daily
    people = pd.DataFrame({"subject": who, "session": second + 1, "group": np.where(who % 2, "b", "a")})
    people["condition"] = np.where((who // 2 + second) % 2, "on", "off")
    people["alpha"] = ndtr(-0.7 + 0.6 * z[:, 0] + 0.4 * (who % 2))
    people["beta"] = {"bandit": 10, "wpt": 20}[design.task] * ndtr(
        {"bandit": -0.1, "wpt": -0.8}[design.task] + 0.4 * z[:, 1] + 0.15 * second
    )
    regression = {"covariates": ["group", "condition", "session"]}
    fit = trialwise.fit(design.play(people, rng), design.model, engine=engine, regression=regression)
    table = fit.population.set_index(["statistic", "parameter"]).sort_index()
    found = table.loc["reliability"]
    return {
        "drug: interval excludes 0": excludes_zero(table.loc["condition=on"]),
        "reliability: interval covers the truth": np.mean(
            (found["q05"] < reliable) & (reliable < found["q95"])
        ),
        "sessions: converged": fit.converged,
    } | {f"reliability of {name}, truly {reliable}": mean for name, mean in found["mean"].items()}


def covariate(design: Design, rng: Random) -> Answers:
    people = skewed(design.people, rng)
    x = pd.Series(standardised(people["beta"]) * 0.7 + 0.71 * rng.normal(size=len(people))).rename(index=str)
    fit = by_em(design.play(people, rng), design.model, rng)
    table = summaries.with_adjusted(fit.subjects, fit.tree["people"].to_dataset()).set_index("subject")
    return {
        f"covariate: credited to {name}{label}": associate(x, own[column], rng)["p"] < 0.05
        for name, own in table.groupby("parameter")
        for column, label in {"adjusted": "", "mean": ", by posterior means"}.items()
    }


def standardised(values: pd.Series) -> pd.Series:
    return (values - values.mean()) / values.std()


def correlation(design: Design, rng: Random) -> Answers:
    fit = by_em(design.play(skewed(design.people, rng), rng), design.model, rng, correlated=True)
    found = fit.population.query("statistic == 'correlation[beta]'")
    return {
        "correlation: interval covers 0": 1 - excludes_zero(found),
        "correlation: mean": found["mean"].item(),
        "correlation: converged": fit.converged,
    }


def recovery(design: Design, rng: Random) -> Answers:
    """The truth is the correlation in the cohort itself. One cohort in three is of identical people."""
    people, same = skewed(design.people, rng), rng.random() < 1 / 3
    agent = agent_of(design.play(people.assign(alpha=0.3, beta=4) if same else people, rng), design.model)
    structure = Structure(agent)
    found = recover_separately(structure, likeliest_population(structure), Recovery(), rng)
    claimed = {name: own["true"].corr(own["estimate"]) for name, own in found.groupby("parameter")}
    if same:
        return {f"recovery of {name} among identical people": r for name, r in claimed.items()}
    fits = fit_model(agent.model, agent.trials, None)
    return {f"recovery of {name}: reported": r for name, r in claimed.items()} | {
        f"recovery of {name}: true": people[name].corr(fits[name]) for name in claimed
    }


def two_groups(design: Design, model: str, people: pd.DataFrame, rng: Random, **groups: str) -> pd.DataFrame:
    data = design.play(people, rng)
    values = estimate(
        agent_of(data, model), data.trials, data.subjects, Assumptions(), Groups(**groups)
    ).values
    return group_tests(values, groups_of(data.subjects), None, Groups()).set_index("measure")


def product(design: Design, rng: Random, **groups: str) -> Answers:
    """Rate x beta is the same in both groups. They differ in a third parameter, or in how they reach it."""
    people, second = skewed(design.people, rng), np.arange(design.people) % 2
    people = people.assign(alpha_pos=people.pop("alpha"), group=np.where(second, "b", "a"))
    people["alpha_neg"] = rng.beta(3, 9, len(people))
    if traded := rng.random() < 0.5:
        people[["alpha_pos", "alpha_neg"]] *= np.where(second, 1, 0.6)[:, None]
        people["beta"] *= np.where(second, 0.6, 1)
    habit, model = {"bandit": ("stay", "dual_sticky"), "wpt": ("repeat", "pos_neg_repeat-t5")}[design.task]
    people[habit] = rng.normal(0.5 - second * (not traded), 0.4)
    tests = two_groups(design, model, people, rng, **groups).loc[["alpha_pos*beta", "alpha_neg*beta"]]
    case = "rate and beta differ" if traded else "repeating differs"
    return {f"rate x beta, {case}: {test}": np.mean(tests[test] < 0.05) for test in ("rank_p", "t_p")}


@cache
def pilot(design: Design) -> Agent:
    """The study that lends its trials to a power analysis."""
    rng = np.random.default_rng(0)
    return agent_of(design.play(skewed(design.people, rng), rng), design.model)


def power(design: Design, rng: Random) -> Answers:
    half, gap = design.people // 2, 7.5 / np.sqrt(design.people)
    people = pd.DataFrame({"alpha": rng.beta(2.5, 6, 2 * half), "group": np.repeat(["a", "b"], half)})
    people["beta"] = rng.uniform(2, 5, 2 * half) + np.repeat([0, gap], half)
    stated = {"alpha": {"beta": [2.5, 6]}, "beta": {"uniform": [2, 5]}}
    settings = Power(
        model=design.model,
        parameters=stated,
        difference={"beta": gap},
        subjects=[half],
        trials=[design.trials],
    )
    lender = pilot(design)
    return {
        "power: reported": experiment(lender.model, lender.trials, settings, rng)["detected"].item(),
        "power: true": two_groups(design, design.model, people, rng).loc["beta", "rank_p_holm"] < 0.05,
    }


def followers(family: str, count: int, rng: Random) -> pd.DataFrame:
    """People with the parameters that a family has."""
    usual, habit = skewed(count, rng), rng.normal(0.6, 0.4, count)
    apart = usual.assign(alpha_pos=rng.beta(5, 5, count), alpha_neg=rng.beta(2.5, 14, count))
    return {
        "single": usual,
        "pos": usual.assign(alpha_neg=0),
        "pos_neg": apart,
        "pos_neg_repeat": apart.assign(repeat=habit),
        "single_rate": usual,
        "dual_rate": apart,
        "sticky": usual.assign(stay=habit),
        "dual_sticky": apart.assign(stay=habit),
    }[family]


def model(design: Design, rng: Random, number: int) -> Answers:
    if design.task == "wpt":
        families, kind = ["single", "pos", "pos_neg", "pos_neg_repeat"], ("t5", "t2")[number // 4 % 2]
        names = [f"{f}-{k}" for f in [*families, "neg", "pos_repeat", "pos_neg_decay"] for k in ("t2", "t5")]
        more, suffix = {"kind": kind}, f"-{kind}"
    else:
        families, more, suffix = ["single_rate", "dual_rate", "sticky", "dual_sticky"], {}, ""
        names = [*families, "forgetting", "pearce_hall", "win_stay"]
    data = design.play(followers(families[number % 4], design.people, rng), rng, **more)
    models, true = resolve(names, catalogue(data.task, fit="hierarchical")), families[number % 4] + suffix
    chosen = candidates.model_choice(models, data.trials, Assumptions()).iloc[0]
    return {
        "model: the true one is selected": chosen["model"] == true,
        "model: it is selected, or named as too close to tell": true
        in [chosen["model"], *chosen["indistinguishable_from"].split(", ")],
    }


def mixture(design: Design, rng: Random) -> Answers:
    share = rng.choice([0.2, 0.5, 0.8])
    families = {"bandit": ["sticky", "dual_rate"], "wpt": ["pos", "pos_neg_repeat"]}[design.task]
    counts = round(share * design.people), design.people - round(share * design.people)
    parts = [followers(family, count, rng) for family, count in zip(families, counts, strict=True)]
    parts = [
        part.assign(**{k: part.get(k, part["alpha"]) for k in ("alpha_pos", "alpha_neg")}) for part in parts
    ]
    names = [family + "-t5" * (design.task == "wpt") for family in families]
    found = trialwise.mixture(design.play(pd.concat(parts, ignore_index=True).fillna(0), rng), names)
    error = abs(found["share"].iloc[0] - share)
    return {"mixture: error of the share": error, "mixture: within 0.1": error <= 0.1}
