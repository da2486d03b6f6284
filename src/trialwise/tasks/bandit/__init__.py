"""Bandits: any number of arms, which pay or not, or pay amounts."""
