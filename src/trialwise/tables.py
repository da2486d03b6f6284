"""The result tables: which step writes each, and which ones a study has."""

from trialwise.config import Study
from trialwise.theses.settings import NAVON_TASK

STAGES = {
    "simulate": ["simulated_truth"],
    "prepare": ["trials", "subjects", "data_quality"],
    "behaviour": [
        "exclusions",
        "demographics",
        "learning_curves",
        "condition_curves",
        "task_curves",
        "block_chance",
        "learning_trends",
        "learning_anova",
        "block_pairs",
    ],
    "group_tests": ["sequence_measures", "group_tests", "reliability"],
    "navon": ["navon"],
    "rank_covariates": ["covariate_ranking"],
    "ml_fits": ["ml_fits", "likelihood_ratios", "likelihood_ratio_counts", "nested_shifts"],
    "select_models": ["selection", "selection_groups", "model_probabilities"],
    "choose_model": ["model_choice", "selection_steps"],
    "mix_models": ["model_shares"],
    "check_selected": ["selected_regressors", "predicted_accuracy", "likelihood_surface"],
    "compare_fits": [
        "population",
        "population_draws",
        "subject_parameters",
        "fits",
        "model_comparison",
        "cohort_posteriors",
        "cohort_draws",
    ],
    "join_checks": ["agreement", "free_play", "example_trace"],
    "relate_parameters": ["parameter_correlations", "gam", "gam_effects"],
    "recovery": ["recovery", "recovery_points", "recovery_tradeoffs"],
    "model_recovery": ["model_recovery", "model_recovery_rates"],
    "power": ["power"],
    "calibration": ["calibration", "calibration_ranks"],
    "thesis_simulations": [
        "thesis_subject",
        "thesis_trace",
        "thesis_grid",
        "thesis_populations",
        "thesis_pooling",
    ],
    "reproduction": ["reproduction"],
}
# What a thesis's printed numbers are looked up in.
REPRODUCED = [
    "subjects",
    "demographics",
    "navon",
    "covariate_ranking",
    "model_comparison",
    "agreement",
    "population",
    "parameter_correlations",
]


def tables_of(study: Study) -> list[str]:
    """Those that the study's report needs."""
    wanted = {
        "simulate": study.data.format == "simulated",
        "navon": study.task_name == NAVON_TASK,
        **dict.fromkeys(["ml_fits", "select_models", "check_selected"], study.separate_models),
        "compare_fits": study.fits,
        "mix_models": study.selection.mixture,
        "relate_parameters": study.plain_fits,
        "recovery": study.recovery.replicates and (study.fits or study.separate_models),
        "model_recovery": study.model_recovery,
        "power": study.power,
        "calibration": False,
        "thesis_simulations": study.thesis_simulations,
        "reproduction": study.report.reproduces,
    }
    staged = [name for stage, names in STAGES.items() if wanted.get(stage, True) for name in names]
    return [*staged, *study.task.score_tables]
