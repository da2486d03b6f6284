"""The largest inputs that are accepted."""

BYTES = 2**30
"""Of a study's files together, unpacked."""
FILES = 200_000
SUBJECTS = 20_000
TRIALS_PER_SEQUENCE = 5_000
TRIALS = 5_000_000
"""Sequences times the length of the longest."""
ARMS = 20
LEVELS = 1_000
"""Of a category that a learner is shown, such as a bandit's contexts."""
