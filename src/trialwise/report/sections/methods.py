"""A methods paragraph written from the config, and the provenance."""

from collections.abc import Iterator

import pandas as pd

from trialwise.inference.settings import priors_of
from trialwise.report.blocks import Blocks, Table, Text
from trialwise.report.results import Results
from trialwise.simulation.settings import Simulated

CRITERIA = {
    "log_evidence": "the integrated evidence",
    "laplace": "the Laplace approximation",
    "bic": "BIC",
    "aic": "AIC",
}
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


def on_data(results: Results) -> Iterator[str]:
    study, rules = results.study, results.study.exclusions
    if isinstance(study.data, Simulated):
        yield (
            f"The data were simulated from {study.simulated_model.name}, with {study.data.trials} trials per"
            " subject."
        )
    yield (
        f"We analysed {study.task.title or study.task.name} data from {len(results.included)} of"
        f" {len(results['subjects'])}"
        " people."
    )
    reasons = [
        "had no scored trial",
        *[f"had an accuracy below {rules.min_accuracy}"] * (rules.min_accuracy is not None),
        *[f"lacked any of {', '.join(rules.require)}"] * bool(rules.require),
        *["saw another trial sequence than most"] * rules.same_sequence,
        *[f"were among {len(rules.subjects)} listed by name"] * bool(rules.subjects),
    ]
    yield (
        f"People were excluded if they {', or '.join(reasons)}. Missed responses entered no likelihood and"
        " changed no value."
    )
    yield from study.task.methods(results.trials)


def on_separate_fits(results: Results) -> Iterator[str]:
    selection = results.study.selection
    yield (
        f"We fitted {len(results.study.separate_models)} models, chance included, to each sequence by maximum"
        " likelihood from many starts, and integrated each likelihood over flat priors by adaptive"
        " importance sampling. Models were compared by random-effects Bayesian model selection (Stephan et"
        f" al. 2009; Rigoux et al. 2014) on {CRITERIA[selection.criterion]}, summed over each subject's"
        " sessions, with the exact posterior from Gibbs sampling. A protected exceedance probability below"
        f" {selection.threshold} counted as undecided."
    )


def on_hierarchical_fits(results: Results) -> Iterator[str]:
    study, sampler, fits = results.study, results.study.hierarchical.sampler, results["fits"]
    names = list(dict.fromkeys(name for fit in study.fits.values() for name in fit.model.parameters))
    priors: dict[str, list[str]] = {}
    for name, prior in zip(names, priors_of(names, study.hierarchical.priors), strict=True):
        stated = (
            f"mu ~ N({prior.mu_mean:g}, {prior.mu_sd:g}), sigma ~ half-N(0, {prior.sigma_sd:g}) and effects ~"
            f" N(0, {prior.gamma_sd:g})"
        )
        priors.setdefault(stated, []).append(name)
    stated = "; ".join(text + f" for {', '.join(used)}" * (len(priors) > 1) for text, used in priors.items())
    ranges = {
        name: f"{name} ({low:g}, {high:g})"
        for fit in study.fits.values()
        for name, (low, high) in results.suited(fit.model).ranges.items()
    }
    yield (
        f"We fitted {', '.join(study.fits)} hierarchically. Subjects' parameters were normal on a probit"
        f" scale, with {stated}, and had the ranges {', '.join(ranges.values())}."
    )
    for name, (model, regression) in study.fits.items():
        if regression and regression.covariates:
            yield (
                f"In {name}, {', '.join(regression.covariates)} shifted"
                f" {', '.join(regression.parameters or model.parameters)} of {model.name}."
            )
    if (fits["engine"] == "em").any():
        yield "With the engine em, subjects were integrated out, and the posterior taken as normal."
    if (fits := fits[fits["engine"] != "em"]).empty:
        return
    yield (
        f"NUTS ({' and '.join(fits['engine'].unique())}) ran {sampler.chains} chains of {sampler.draws}"
        f" draws{f', thinned by {sampler.thin},' * (sampler.thin > 1)} after {sampler.warmup} warm-up"
        " iterations. A fit had converged if its population parameters had R-hat of at most 1.01 and a bulk"
        f" effective sample size of at least 400, with no divergences; {(fits['attempts'] > 1).sum()} of"
        f" {len(fits)} fits were rerun with greater effort. Models were compared by how well they predict a"
        " new person, with standard errors over subjects."
    )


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
    sentences = list(on_data(results))
    if "selection" in results:
        sentences += on_separate_fits(results)
    if "fits" in results:
        sentences += on_hierarchical_fits(results)
    if "recovery" in results:
        sentences.append(
            f"Parameter recovery used {results.study.recovery.replicates} simulated cohorts per model, on the"
            " subjects' own trials."
        )
    yield Text(" ".join(sentences))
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
