"""Keeps a results folder true to its config and data, with or without `.snakemake/`."""
