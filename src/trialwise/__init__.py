"""Reinforcement-learning analyses of card-sorting, weather-prediction and bandit data."""
