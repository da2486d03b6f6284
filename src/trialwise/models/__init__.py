"""Learners, and the models that are settings of them."""
