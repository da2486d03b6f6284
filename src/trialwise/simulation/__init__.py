"""Simulated cohorts, recovery, calibration and power."""
