"""What several of the bandit's learners declare."""

from trialwise.core.learner import Parameter

BETA = Parameter(0, 10, "inverse temperature", limits=(0, 200), when={"graded": (0, 50)})
