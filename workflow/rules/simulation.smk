# Simulation studies. Each job runs a chunk of replicates, and each replicate has its own seed.


rule recover_hierarchical:
    """Simulate from a fitted population on the study's trials, and refit."""
    input:
        **PREPARED,
        posterior=of_study(first_sample),
    output:
        points="results/{study}/work/recovery/hierarchical/{model}/{chunk}.parquet",
    log:
        "logs/{study}/recovery/hierarchical/{model}/{chunk}.log",
    resources:
        mem_mb=scaled(1500, 10, sampling_effort),
        runtime=scaled(20, 0.1, chunk_size),
    params:
        settings=settings(
            "recover_hierarchical",
            lambda study, wildcards: {
                "recovery": unchunked(study.recovery),
                "regression": study.fits[wildcards.model].regression,
                **assumed(study),
                "sample": study.hierarchical.samples[0],
            },
            fitted_model,
        ),
    run:
        run_script(locals())


rule recover_selected:
    """The same for maximum-likelihood estimates of the selected model."""
    input:
        **PREPARED,
        steps=table("selection_steps"),
    output:
        points="results/{study}/work/recovery/selected/{chunk}.parquet",
    log:
        "logs/{study}/recovery/selected/{chunk}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02, chunk_size),
    params:
        settings=settings(
            "recover_selected",
            lambda study, _: {"recovery": unchunked(study.recovery), **assumed(study)},
            candidates,
        ),
    run:
        run_script(locals())


rule recover_models:
    """Simulate from each model, and fit them all."""
    input:
        **PREPARED,
    output:
        picks="results/{study}/work/model_recovery/all/{chunk}.parquet",
    log:
        "logs/{study}/model_recovery/{chunk}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(30, 1, chunk_size),
    params:
        settings=settings(
            "recover_models",
            lambda study, _: {"source": study.model_recovery.source, **assumed(study)},
            lambda study, _: resolve(study.model_recovery.models, study.models),
        ),
    run:
        run_script(locals())


rule calibrate:
    """Simulate from the prior, fit, and rank the truth among the draws."""
    input:
        **PREPARED,
        program=of_study(stan_program),
    output:
        ranks="results/{study}/work/calibration/{model}/{chunk}.parquet",
    log:
        "logs/{study}/calibration/{model}/{chunk}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(60),
    params:
        settings=settings(
            "calibrate",
            lambda study, wildcards: {
                "calibration": unchunked(study.calibration),
                "em": uses_em(wildcards),
                "stan": uses_stan(wildcards, wildcards.model) and stan_digest(),
                **assumed(study),
            },
            fitted_model,
        ),
    run:
        run_script(locals())


rule simulate_power:
    """Simulate two groups, fit them, and test the difference."""
    input:
        **PREPARED,
    output:
        tests="results/{study}/work/power/all/{chunk}.parquet",
    log:
        "logs/{study}/power/{chunk}.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(30),
    params:
        settings=settings(
            "simulate_power",
            lambda study, _: {"power": unchunked(study.power), "groups": study.groups, **assumed(study)},
            lambda study, _: [study.models[study.power.model]],
        ),
    run:
        run_script(locals())


rule summarise_recovery:
    """Join the replicates of recovery."""
    input:
        chunks=chunk_files("recovery"),
    output:
        **tables("recovery"),
    log:
        "logs/{study}/recovery.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "summarise_replicates", lambda study, _: {"kind": "recovery", "section": study.recovery}
        ),
    run:
        run_script(locals())


use rule summarise_recovery as summarise_model_recovery with:
    input:
        chunks=chunk_files("model_recovery"),
    output:
        **tables("model_recovery"),
    log:
        "logs/{study}/model_recovery.log",
    params:
        settings=settings("summarise_replicates", lambda study, _: {"kind": "model_recovery"}),


use rule summarise_recovery as summarise_calibration with:
    input:
        chunks=chunk_files("calibration"),
    output:
        **tables("calibration"),
    log:
        "logs/{study}/calibration.log",
    params:
        settings=settings("summarise_replicates", lambda study, _: {"kind": "calibration"}),


use rule summarise_recovery as summarise_power with:
    input:
        chunks=chunk_files("power"),
    output:
        **tables("power"),
    log:
        "logs/{study}/power.log",
    params:
        settings=settings("summarise_replicates", lambda study, _: {"kind": "power"}),


rule thesis_simulations:
    """One subject, the grid, and separate fits against the hierarchical one."""
    input:
        **PREPARED,
        truth=table("simulated_truth"),
        posterior="results/{study}/posteriors/all/single_rate.nc",
    output:
        **tables("thesis_simulations"),
    log:
        "logs/{study}/thesis_simulations.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(20),
    params:
        settings=settings(
            "thesis_simulations",
            lambda study, _: {"data": study.data},
            lambda study, _: [study.simulated_model],
        ),
    run:
        run_script(locals())


rule calibration:
    """Opt-in: calibrate every hierarchical model."""
    input:
        [f"results/{name}/calibration.html" for name, study in STUDIES.items() if study.fits],
