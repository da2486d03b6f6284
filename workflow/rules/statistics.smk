# Behaviour, the choice of a model, groups and covariates.


# A rule for each task, since a task may have score tables of its own.
for name, scores in {study.task_name: study.task.score_tables for study in STUDIES.values()}.items():

    rule:
        """Who took part, how they learnt, and the task's own scores."""
        name:
            "behaviour_" + re.sub(r"\W", "_", name)
        input:
            **PREPARED,
        output:
            **tables("behaviour"),
            **{score: table(score) for score in scores},
        log:
            "logs/{study}/behaviour.log",
        wildcard_constraints:
            study="|".join(re.escape(key) for key, study in STUDIES.items() if study.task_name == name),
        resources:
            mem_mb=scaled(1000, 2),
            runtime=scaled(10, 0.02),
        params:
            settings=settings(
                "behaviour",
                lambda study, _: {
                    "block": study.groups.block,
                    "samples": study.hierarchical.samples,
                    "interval": study.report.interval,
                },
            ),
        run:
            run_script(locals())


rule choose_model:
    """Score every candidate for a new person, and select one."""
    input:
        **PREPARED,
        stepwise=of_study(
            lambda study, _: STEPWISE if study.selection.stepwise and study.separate_models else []
        ),
    output:
        **tables("choose_model"),
    log:
        "logs/{study}/choose_model.log",
    priority: 5
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(20, 0.1),
    params:
        settings=settings(
            "choose_model",
            lambda study, _: {
                "stated": study.selection.model,
                "stepwise": study.selection.stepwise,
                "hierarchical": [fit.model.name for fit in study.fits.values()],
                **assumed(study),
            },
            candidates,
        ),
    run:
        run_script(locals())


rule mix_models:
    """Each person's share in each of the listed models."""
    input:
        **PREPARED,
    output:
        **tables("mix_models"),
    log:
        "logs/{study}/mix_models.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(20, 0.1),
    params:
        settings=settings("mix_models", lambda study, _: assumed(study), lambda study, _: study.mixed_models),
    run:
        run_script(locals())


rule group_tests:
    """Behaviour and the selected model's parameters: between groups, conditions and sessions."""
    input:
        **PREPARED,
        steps=table("selection_steps"),
    output:
        **tables("group_tests"),
    log:
        "logs/{study}/group_tests.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(20, 0.1),
    params:
        settings=settings(
            "group_tests",
            lambda study, _: {
                "groups": study.groups,
                "interval": study.report.interval,
                "least_recovery": study.recovery.min_correlation,
                **assumed(study),
            },
            lambda study, _: (
                separately_ranged(study)
                if study.groups.estimate == "maximum_likelihood"
                else study.candidates
            ),
        ),
    run:
        run_script(locals())


rule navon:
    """Whether the Navon task's levels may be merged."""
    input:
        subjects=PREPARED["subjects"],
    output:
        **tables("navon"),
    log:
        "logs/{study}/navon.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("navon"),
    run:
        run_script(locals())


rule rank_covariates:
    """Covariates against accuracy."""
    input:
        subjects=PREPARED["subjects"],
    output:
        **tables("rank_covariates"),
    log:
        "logs/{study}/rank_covariates.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("rank_covariates", lambda study, _: {"names": study.covariates.rank}),
    run:
        run_script(locals())


rule relate_parameters:
    """Subjects' parameters against covariates: correlations and GAMs."""
    input:
        subjects=PREPARED["subjects"],
        parameters=table("subject_parameters"),
    output:
        **tables("relate_parameters"),
    log:
        "logs/{study}/relate_parameters.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.1),
    params:
        settings=settings(
            "relate_parameters",
            lambda study, _: {
                "covariates": study.relations,
                "plain": study.plain_fits,
                "sample": study.hierarchical.samples[0],
            },
        ),
    run:
        run_script(locals())
