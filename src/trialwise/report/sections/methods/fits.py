"""How the models were fitted, and how one was chosen."""

from collections.abc import Iterator

import pandas as pd

from trialwise.analysis.choice import ERRORS
from trialwise.inference.settings import priors_of
from trialwise.report import apa
from trialwise.report.results import Results
from trialwise.report.words import CRITERIA, SAMPLES

UNDECIDED = {"stop": "stopped", "extend": "took the larger model"}
POSTERIORS = {
    "exact": "with the posterior from Gibbs sampling",
    "variational": "with the variational posterior, in which a family's frequency is the sum of its models'",
}
SAMPLERS = {"stan": "Stan (Carpenter et al., 2017)", "nutpie": "nutpie"}


def priors(results: Results) -> Iterator[str]:
    study, assumed = results.study, results.study.hierarchical
    models = [*results["model_choice"]["model"], *study.fits]
    names = list(dict.fromkeys(name for model in models for name in results.base(model).parameters))
    sessions = bool(assumed.sessions_vary and results["sequence_measures"]["subject"].duplicated().any())
    cohorts = results["sequence_measures"].filter(["group", "condition"]).nunique().gt(1).any()
    regressed = bool(cohorts or len(study.fits) > len(study.plain_fits))
    stated: dict[str, list[str]] = {}
    for name, prior in zip(names, priors_of(names, assumed.priors), strict=True):
        parts = [
            f"N({prior.mu_mean:g}, {prior.mu_sd:g}) on the mean",
            f"half-N(0, {prior.sigma_sd:g}) on the SD between people",
        ]
        parts += [f"half-N(0, {prior.session_sd:g}) on the SD between sessions"] * sessions
        parts += [f"N(0, {prior.gamma_sd:g}) on each effect"] * regressed
        stated.setdefault(apa.listed(parts), []).append(name)
    yield (
        "In a population, people's parameters were normally distributed on a probit scale that was mapped"
        " onto each parameter's range."
    )
    yield (
        "They could correlate, under an LKJ(2) prior."
        if assumed.correlated
        else "They were modelled as independent."
    )
    yield from ["They could vary between a person's sessions."] * sessions
    each = "; ".join(text + f" for {apa.listed(used)}" * (len(stated) > 1) for text, used in stated.items())
    yield f"The priors on that scale, as N(mean, SD), were {each}."


def choice(results: Results) -> Iterator[str]:
    selection, count = results.study.selection, len(results["model_choice"]) - 1
    yield (
        f"For {apa.count(count, 'model')}, we fitted a population with each person's parameters integrated"
        " out, and"
        " scored how well it would predict a new person: each person's integrated log-likelihood, less the"
        " optimism of"
        " having entered the fit."
    )
    if selection.model:
        yield f"The model {results.selected} was stated in the settings, and not chosen by that score."
    elif selection.stepwise:
        yield (
            f"The model {results.selected} was chosen not by that score, but stepwise among separate fits,"
            " from the simplest families to"
            f" their extensions. A protected exceedance probability below {apa.fraction(selection.threshold)}"
            " counted as"
            f" undecided, and the search then {UNDECIDED[selection.when_undecided]}."
        )
    elif count > 1:
        yield (
            f"We selected the simplest model within {ERRORS} standard errors of the best, which was"
            f" {results.selected}."
        )
    model = results.suited(results.study.population_models[results.selected])
    ranges = (
        f"{model.declarations[name].meaning or name} ({name}, {low:g} to {high:g})"
        for name, (low, high) in model.ranges.items()
    )
    yield f"The parameters of {model.name} were {apa.listed(ranges)}."
    if model.variant:
        yield f"It had {model.learner.variants[model.variant]}."
    yield from priors(results)
    if "model_shares" in results:
        yield (
            f"We also fitted a mixture of {apa.listed(results['model_shares']['model'].unique())}, in which"
            " each person follows one (Piray et al., 2019)."
        )


def separate(results: Results) -> Iterator[str]:
    if "ml_fits" in results:
        yield (
            f"We fitted {apa.count(len(results.study.separate_models) - 1, 'model')} to each session"
            " separately, by maximum likelihood from"
            " many starting points, and integrated each likelihood over flat priors by importance sampling."
        )
    if "selection" in results:
        yield (
            "These and a guessing model were compared by random-effects Bayesian model selection (Stephan et"
            " al., 2009;"
            f" Rigoux et al., 2014) on the {CRITERIA[results.study.selection.criterion]}, summed over a"
            f" person's sessions, {POSTERIORS[results.study.selection.posterior]}."
        )
    if "likelihood_ratios" in results:
        yield "Nested models were compared in each person by likelihood-ratio tests."


def sampling(results: Results, fits: pd.DataFrame) -> Iterator[str]:
    sampler, engines = results.study.hierarchical.sampler, apa.listed(fits["engine"].map(SAMPLERS).unique())
    thinned = f", thinned by {sampler.thin}," * (sampler.thin > 1)
    yield (
        f"The No-U-Turn sampler (Hoffman and Gelman, 2014) in {engines} ran {sampler.chains} chains of"
        f" {sampler.draws:,} draws{thinned} after"
        f" {sampler.warmup:,} warm-up iterations, with a target acceptance of"
        f" {apa.fraction(sampler.target_accept)}."
        " A fit had converged if its population parameters had an R-hat of at most 1.01 and a bulk effective"
        " sample"
        " size of at least 400 (Vehtari et al., 2021), with no divergences."
    )
    if len(again := fits[fits["attempts"] > 1]):
        yield (
            f"We extended {apa.count(len(again), 'fit')}, or restarted with smaller steps, and kept"
            f" {apa.span(again['draws'])} draws a chain."
        )


def hierarchical(results: Results) -> Iterator[str]:
    if "fits" not in results:
        return
    study, fits = results.study, results["fits"]
    size = min(study.sample_size, len(results.included))
    samples = [
        f"the {SAMPLES[name]}" + f" of {size}" * (name != "all") for name in study.hierarchical.samples
    ]
    yield f"We estimated hierarchical posteriors for {apa.listed(study.fits)} in {apa.listed(samples)}."
    for name, (model, regression) in study.fits.items():
        if regression and regression.covariates:
            yield (
                f"In {name}, {apa.listed(regression.covariates)} shifted"
                f" {apa.listed(regression.parameters or model.parameters)} of {model.name}."
            )
        if regression and regression.sigma_by_group:
            yield f"In {name}, each group had its own SD between people."
    if len(fast := fits[fits["engine"] == "em"]):
        yield (
            f"For {apa.listed(fast['model'].unique())}, each person was integrated out by importance"
            " sampling, and the"
            " population's posterior was approximated by a normal distribution. Such a fit had converged if"
            " new integration"
            " points left it in place and its log density was close to a normal one."
        )
    if len(fast) < len(fits):
        yield from sampling(results, fits[fits["engine"] != "em"])
    yield (
        f"Of {apa.count(len(fits), 'fit')}, {fits['converged'].sum()} converged. We give posterior means with"
        f" equal-tailed {results.percent} credible intervals."
    )
    if len(study.fits) > 1:
        yield (
            "The fits were also compared by WAIC and PSIS-LOO over single trials (Vehtari et al., 2017), with"
            " standard errors over people."
        )
