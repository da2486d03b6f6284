"""The machinery that turns a learner into fast, differentiable code."""
