# From raw files to trials and subjects.


for path, (name, data) in DOWNLOADS.items():

    rule:
        """Fetch a study's data, and check its sha256."""
        name:
            f"download_{name.replace('-', '_')}"
        output:
            path,
        log:
            f"logs/{name}/download.log",
        localrule: True
        resources:
            mem_mb=500,
            runtime=30,
        params:
            settings=settings(
                "download", lambda study, wildcards, data=data: {"url": data.url, "sha256": data.sha256}
            ),
        run:
            run_script(locals())


rule simulate:
    """Let agents play the task, and write what they did as raw files."""
    input:
        redo_outdated,
    output:
        **tables("simulate"),
        raw="results/{study}/simulated_raw.zip",
    log:
        "logs/{study}/simulate.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "simulate",
            lambda study, _: {"data": study.data},
            lambda study, _: [study.simulated_model],
            files=sorted(ROOT.glob("resources/*.csv")),
        ),
    run:
        run_script(locals())


rule prepare:
    """Read and decode the files, score each subject, and apply the exclusions."""
    input:
        of_study(raw_input),
        redo_outdated,
    output:
        **{f"typed_{name}": path for name, path in PREPARED.items()},
        **tables("prepare"),
    log:
        "logs/{study}/prepare.log",
    resources:
        mem_mb=scaled(2000, 5),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "prepare",
            lambda study, wildcards: {
                "data": files_of(study, wildcards),
                "digest": raw_digest(wildcards.study),
                "exclusions": study.exclusions,
                "sample_size": study.sample_size,
            },
        ),
    run:
        run_script(locals())
