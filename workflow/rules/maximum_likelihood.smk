# Fits to each sequence, and selection among the models.


rule fit_family:
    """Optimum and evidence for every sequence. The optima of nested models are among the starting points."""
    input:
        **PREPARED,
        nested=family_fits(nested_models),
    output:
        fits=PER_FAMILY,
    log:
        "logs/{study}/fit_family/{family}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.5),
    params:
        settings=settings(
            "fit_family", lambda study, wildcards: {"nested": nested_models(study, wildcards)}, family_models
        ),
    run:
        run_script(locals())


rule ml_fits:
    """Join the families, and test nested models against each other."""
    input:
        **PREPARED,
        families=family_fits(separate_models),
    output:
        **tables("ml_fits"),
    log:
        "logs/{study}/ml_fits.log",
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("ml_fits", models=separate_models),
    run:
        run_script(locals())


rule select_models:
    """Random-effects selection: by size, as the user lists, and on request stepwise."""
    input:
        subjects=PREPARED["subjects"],
        fits=table("ml_fits"),
    output:
        **tables("select_models"),
        stepwise=STEPWISE,
    log:
        "logs/{study}/select_models.log",
    resources:
        mem_mb=scaled(1000, 10),
        runtime=scaled(15, 0.2),
    params:
        settings=settings("select_models", lambda study, _: {"selection": study.selection}, separate_models),
    run:
        run_script(locals())


rule check_selected:
    """What the selected model predicts."""
    input:
        **PREPARED,
        fits=table("ml_fits"),
        steps=table("selection_steps"),
    output:
        **tables("check_selected"),
        **{name: SELECTED_CHECK.replace("{name}", name) for name in STAGES["join_checks"]},
    log:
        "logs/{study}/check_selected.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "check_selected",
            lambda study, _: {"interval": study.report.interval},
            lambda study, _: separately_ranged(study),
        ),
    run:
        run_script(locals())


rule ml_regressors:
    """Trial-by-trial values of any maximum-likelihood model, on request."""
    input:
        **PREPARED,
        fits=table("ml_fits"),
    output:
        regressors="results/{study}/regressors/maximum_likelihood/{model}.csv",
    log:
        "logs/{study}/ml_regressors/{model}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "ml_regressors",
            models=lambda study, wildcards: [
                {model.name: model for model in study.separate_models}[wildcards.model]
            ],
        ),
    run:
        run_script(locals())
