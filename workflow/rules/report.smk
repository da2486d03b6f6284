# Provenance and pages.


rule provenance:
    """Input checksums, the resolved config, the seed, and the versions that made each result."""
    input:
        unpack(of_study(report_inputs)),
    output:
        record=report(
            "results/{study}/provenance.json", caption="../report/provenance.rst", category="{study}"
        ),
    log:
        "logs/{study}/provenance.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings(
            "provenance",
            lambda study, wildcards: {
                "config": CONFIG.model_dump(
                    mode="json",
                    include={"seed": True, "engine": True, "plugins": True, "studies": {wildcards.study}},
                ),
                "data": files_of(study, wildcards),
                "everything": code_digest(*PACKAGE.rglob("*.py"), *ROOT.glob("stan/include/*.stan")),
            },
        ),
    run:
        run_script(locals())


rule reproduction:
    """A thesis's printed numbers beside ours."""
    input:
        **{name: table(name) for name in REPRODUCED},
    output:
        **tables("reproduction"),
    log:
        "logs/{study}/reproduction.log",
    localrule: True
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("reproduction", files=sorted(ROOT.glob("resources/wolpe2022_*"))),
    run:
        run_script(locals())


rule study_report:
    """The study's page, its figures, and the summary for sharing."""
    input:
        unpack(of_study(page_inputs)),
        provenance="results/{study}/provenance.json",
    output:
        page=report("results/{study}/report.html", caption="../report/page.rst", category="{study}"),
        summary="results/{study}/summary.html",
        bibliography="results/{study}/references.bib",
        figures=report(
            update(directory("results/{study}/figures")),
            patterns=["{figure}.svg"],
            caption="../report/figure.rst",
            category="{study}",
            subcategory="Figures",
        ),
    log:
        "logs/{study}/report.log",
    resources:
        mem_mb=scaled(2000, 10),
        runtime=scaled(15, 0.05),
    params:
        settings=settings(
            "study_report",
            lambda study, _: {"study": study},
            lambda study, _: [*study.separate_models, *(fit.model for fit in study.fits.values())],
            files=[*TEMPLATES, ROOT / "resources/references.yaml"],
        ),
    run:
        run_script(locals())


rule calibration_report:
    """Rank plots and their verdicts."""
    input:
        **tables("calibration"),
    output:
        page="results/{study}/calibration.html",
    log:
        "logs/{study}/calibration_report.log",
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.02),
    params:
        settings=settings("calibration_report", files=TEMPLATES),
    run:
        run_script(locals())


rule index:
    """Link the studies' pages."""
    input:
        expand("results/{study}/report.html", study=STUDIES),
    output:
        page="results/index.html",
    log:
        "logs/index.log",
    localrule: True
    resources:
        mem_mb=500,
        runtime=5,
    params:
        settings=settings(
            "index",
            lambda *_: {
                "studies": {
                    name: (study.report.title or name, study.data.format == "simulated")
                    for name, study in STUDIES.items()
                },
                "config": CONFIG_NAME,
            },
            files=TEMPLATES,
        ),
    run:
        run_script(locals())
