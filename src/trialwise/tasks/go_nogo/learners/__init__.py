"""A module for each learner."""
