"""The tests and simulations that ran, and the software that ran them."""

from collections.abc import Iterator

from trialwise.analysis import effects
from trialwise.analysis.checks import PLAYS
from trialwise.analysis.groups import PAIRED
from trialwise.report import apa
from trialwise.report.results import HIERARCHICAL, SEPARATE, Results

FAMILIES = {
    "groups by condition": "groups in each condition",
    "interaction": "interactions",
    "measures": "measures against zero or each other",
}
LIBRARIES = ["Python", "NumPy", "SciPy", "pandas", "Numba", "statsmodels"]
ENGINES = {"stan": "CmdStan", "nutpie": "nutpie"}


def group_tests(results: Results) -> Iterator[str]:
    tests = results["group_tests"]
    paired = tests["kind"].isin(PAIRED)
    modelled = any(results.is_estimate(measure.split()[0]) for measure in tests["measure"])
    yield "The person was the unit of every test."
    if modelled and results.adjusted:
        yield (
            f"The parameters of {results.selected} that we tested came from one population fit, in which"
            " sessions were"
            " treated as separate. Each estimate was freed of shrinkage and of trade-offs between parameters,"
            " within any group and condition."
        )
    elif modelled:
        yield f"The parameters of {results.selected} that we tested were maximum-likelihood estimates."
    if not paired.all():
        yield "Groups were compared by rank-sum tests and Welch's t-tests, with Hedges' g."
    if paired.any():
        yield "Comparisons within people used signed-rank tests and paired t-tests, with Cohen's dz."
    if len(directed := tests[tests["alternative"] == "greater"]["measure"].unique()):
        yield (
            "Tests were one-sided where a direction was stated, for"
            f" {apa.listed(map(results.measure_label, directed))}, and otherwise two-sided."
        )
    else:
        yield "These tests were two-sided."
    sizes = tests.groupby("kind", sort=False)["rank_p"].count()
    counts = apa.listed(f"{count} for {FAMILIES.get(kind, kind)}" for kind, count in sizes.items())
    yield (
        "We corrected for the number of tests by the method of Holm (1979) within each kind of comparison"
        f" ({counts}), and called a"
        f" result significant if its corrected rank test had p < .05. Effect sizes have {results.percent}"
        " confidence intervals"
        " from the noncentral t distribution. Equivalence bounds are the smallest effects that two one-sided"
        " tests at"
        f" {effects.EQUIVALENCE:.0%} reject (Lakens, 2017), and Bayes factors use a Cauchy prior of scale"
        f" {effects.PRIOR_SCALE:.3f} (Rouder et al., 2009). These three are uncorrected."
    )


def statistics(results: Results) -> Iterator[str]:
    label, trends = results.term("accuracy").label, results["learning_trends"].dropna(subset="p")
    if trends["test"].eq("accuracy against chance").any():
        yield (
            f"We tested {label} against chance by t-tests, overall and in blocks of"
            f" {results.study.groups.block} trials."
        )
    if trends["test"].str.startswith("slope").any():
        yield "People's linear trends were tested against zero by t-tests."
    if "learning_anova" in results:
        yield "Blocks were compared by repeated-measures ANOVA with the Greenhouse-Geisser correction."
    if "group_tests" in results:
        yield from group_tests(results)
    if results["covariate_ranking"]["p"].notna().any():
        yield (
            f"Covariates were related to {label} by F-tests, with control of the false discovery rate"
            " (Benjamini and Hochberg, 1995)."
        )
    if (
        "parameter_correlations" in results
        and results.rows("parameter_correlations", kind="covariate")["r"].notna().any()
    ):
        posterior = results.study.relations.estimate == "posterior"
        estimates = (
            "posterior means and SDs" if posterior else "estimates, freed of shrinkage and trade-offs,"
        )
        yield f"We correlated people's {estimates} with the covariates."
    if "gam" in results:
        yield (
            "Generalised additive models of the parameters were tested by"
            f" {results.study.relations.permutations:,} permutations."
        )
    if "reliability" in results and results["reliability"]["model"].ne("none").any():
        yield (
            "A parameter's test-retest reliability was the share of its variance between people in a joint"
            " fit of all sessions."
        )


def simulations(results: Results) -> Iterator[str]:
    study = results.study
    yield (
        f"To check {'each hierarchical fit' if study.fits else results.selected}, {PLAYS} simulated cohorts"
        " played the participants' trials with the fitted parameters."
    )
    if "recovery" in results:
        fitted = results["recovery"].groupby("method")["model"].unique()
        ways = {HIERARCHICAL: "hierarchically", SEPARATE: "by maximum likelihood"}
        refitted = "; and ".join(f"{apa.listed(models)} {ways[method]}" for method, models in fitted.items())
        stated = f", with stated distributions for {apa.listed(study.recovery.parameters)}"
        yield (
            f"For parameter recovery, we simulated {apa.count(study.recovery.replicates, 'cohort')} on the"
            " same trials from each fitted population"
            f"{stated * bool(study.recovery.parameters)}, and refitted {refitted}."
            + " The hierarchical refits used the normal approximation of the em engine."
            * (HIERARCHICAL in fitted and not study.recovery.sampler)
        )
    if study.model_recovery:
        yield (
            f"For model recovery, we simulated {apa.count(study.model_recovery.replicates, 'cohort')} from"
            f" each of {apa.listed(results['model_recovery']['true'].unique())}."
        )
    if study.power:
        yield (
            f"Power came from {study.power.replicates} experiments that were simulated from"
            f" {study.power.model}."
        )


def software(results: Results) -> Iterator[str]:
    def versioned(name: str) -> str:
        return f"{name} {results.record['versions'].get(name.lower(), '')}".strip()

    engines = results["fits"]["engine"].map(ENGINES).dropna().unique() if "fits" in results else []
    yield (
        f"The analysis ran in {versioned('trialwise')} on {versioned('Snakemake')} (Mölder et al., 2021),"
        " with"
        f" {apa.listed(map(versioned, [*LIBRARIES, *engines]))}. The random seed was"
        f" {results.record['config']['seed']}."
    )
