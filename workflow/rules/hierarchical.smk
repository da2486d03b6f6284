# Bayesian fits of whole samples, their checks, and their comparison.


rule compile_stan:
    """Print the study's models as one Stan program, and build it."""
    input:
        **PREPARED,
    output:
        executable=f"results/{{study}}/{STAN_PROGRAM}",
    log:
        "logs/{study}/compile_stan.log",
    priority: 10
    resources:
        mem_mb=scaled(4000),
        runtime=scaled(20),
    params:
        settings=settings("compile_stan", lambda *_: {"stan": stan_digest()}, stan_models),
    run:
        run_script(locals())


rule fit:
    """Fit one model to one sample, and again with greater effort if it does not converge."""
    input:
        **PREPARED,
        program=of_study(stan_program),
    output:
        posterior=POSTERIOR,
    log:
        "logs/{study}/fit/{sample}/{model}.log",
    priority: 5
    threads: of_study(fit_threads)
    resources:
        mem_mb=scaled(1500, 25, sampling_effort),
        runtime=scaled(20, 1, sampling_effort),
    params:
        settings=settings(
            "fit",
            lambda study, wildcards: {
                "regression": study.fits[wildcards.model].regression,
                **assumed(study),
                "sampler": None if uses_em(wildcards) else study.hierarchical.sampler,
                "stan": uses_stan(wildcards, wildcards.model) and stan_digest(),
            },
            fitted_model,
        ),
    run:
        run_script(locals())


rule summarise_fit:
    """Parameter tables, diagnostics, and each subject's WAIC and LOO."""
    input:
        **PREPARED,
        posterior=POSTERIOR,
    output:
        **per_fit("population", "population_draws", "subject_parameters", "fits", "elpd"),
        **per_fit("cohort_posteriors", "cohort_draws"),
    log:
        "logs/{study}/summarise_fit/{sample}/{model}.log",
    resources:
        mem_mb=scaled(1500, 10, sampling_effort),
        runtime=scaled(10, 0.05),
    params:
        settings=settings(
            "summarise_fit",
            lambda study, wildcards: {
                "regression": study.fits[wildcards.model].regression,
                "interval": study.report.interval,
                "least_recovery": study.recovery.min_correlation,
            },
            fitted_model,
        ),
    run:
        run_script(locals())


rule check_fit:
    """One-step-ahead agreement, free-running play, and regressors."""
    input:
        **PREPARED,
        posterior=POSTERIOR,
    output:
        **per_fit("agreement", "free_play", "example_trace"),
        regressors="results/{study}/regressors/{sample}/{model}.csv",
    log:
        "logs/{study}/check_fit/{sample}/{model}.log",
    resources:
        mem_mb=scaled(1500, 10, sampling_effort),
        runtime=scaled(10, 0.05),
    params:
        settings=settings("check_fit", lambda study, _: {"interval": study.report.interval}, fitted_model),
    run:
        run_script(locals())


rule compare_fits:
    """Join the fits' tables, and rank the models."""
    input:
        **{
            name: every_fit(name)
            for name in ("population", "population_draws", "subject_parameters", "fits", "elpd")
        },
        **{name: every_fit(name) for name in ("cohort_posteriors", "cohort_draws")},
        steps=table("selection_steps"),
    output:
        **tables("compare_fits"),
    log:
        "logs/{study}/compare_fits.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "compare_fits",
            lambda study, _: {"samples": study.hierarchical.samples if study.selection.model else ["all"]},
        ),
    run:
        run_script(locals())


rule join_checks:
    """Join the fits' checks."""
    input:
        **{name: checked_fits(name) for name in STAGES["join_checks"]},
    output:
        **tables("join_checks"),
    log:
        "logs/{study}/join_checks.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("join"),
    run:
        run_script(locals())
