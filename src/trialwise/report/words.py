"""What the report calls each table's columns, and the measures that every task has."""

from trialwise.core.columns import EVERYONE
from trialwise.core.task import Term

TERMS = {
    "accuracy": Term("accuracy", ""),
    "switch_rate": Term("switch rate", "how often the choice differs from the one before"),
    "win_stay": Term("win-stay", "how often a choice is repeated after a good outcome"),
    "lose_shift": Term("lose-shift", "how often a choice is changed after a bad outcome"),
    "rt": Term("response time", "the mean over answered trials, in the unit of the data files"),
    "likelihood_per_trial": Term(
        "likelihood per trial", "the geometric mean of the probability that the model gave to each choice"
    ),
}
CRITERIA = {
    "log_evidence": "integrated evidence",
    "laplace": "Laplace approximation",
    "bic": "BIC",
    "aic": "AIC",
}
SAMPLES = {"all": "whole sample", "top": "top sample", "random": "random sample"}
PROBABILITIES = {
    "p",
    "q",
    "p_holm",
    "p_bonferroni",
    "paired_p",
    "unpaired_p",
    "p_positive",
    "t_p_holm",
    "rank_p_holm",
}
HEADINGS = {
    "n": "n",
    "t": "t",
    "p": "p",
    "r": "r",
    "df": "df",
    "f": "F",
    "sd": "SD",
    "se": "SE",
    "q": "q (FDR)",
    "icc": "ICC",
    "rmse": "RMSE",
    "sha256": "SHA-256",
    "spearman": "Spearman's rho",
    "p_holm": "p (Holm)",
    "t_p_holm": "t-test p (Holm)",
    "rank_p_holm": "Rank test p (Holm)",
    "effect_size": "Effect size",
    "effect_low": "Low",
    "effect_high": "High",
    "p_bonferroni": "p (Bonferroni)",
    "paired_p": "p (paired)",
    "unpaired_p": "p (unpaired)",
    "p_positive": "P(above zero)",
    "subjects": "People",
    "first_reason": "As first reason",
    "mutual_information": "Mutual information",
    "rank_fcq": "mRMR rank (F)",
    "rank_rfcq": "mRMR rank (forest)",
    "n_parameters": "Parameters",
    "new_person": "New-person score",
    "new_person_diff": "Its difference",
    "new_person_se": "SE",
    "elpd_waic": "elpd (WAIC)",
    "elpd_loo": "elpd (LOO)",
    "p_loo": "Effective parameters",
    "elpd_diff": "Its difference",
    "diff_se": "SE",
    "high_pareto_k": "Trials with a high Pareto k",
    "n_trials": "Trials",
    "max_rhat": "Largest R-hat",
    "worst_rhat": "Largest R-hat",
    "min_ess_bulk": "Fewest effective draws",
    "cpu_seconds": "CPU seconds",
    "cross_validated_gain": "Held-out error removed",
    "imputed": "Values imputed",
    "poorly_recovered": "Poorly recovered",
    "error_correlation": "Correlation of the errors",
    "subjects_per_group": "People per group",
    "simpler": "Simpler model",
    "median_shift": "Median shift",
    "median_distance": "Median absolute shift",
    "ours_without_ties": "Ours, with ties counted once",
}


def whom(group: str) -> str:
    """In a sentence, "in all subjects" would say "in each of them"."""
    return "the whole sample" if group == EVERYONE else group


def heading(column: str) -> str:
    """Any other name with a space or a capital was written for the page, or by a user."""
    return HEADINGS.get(column) or (column.capitalize() if column.isalpha() and column.islower() else column)
