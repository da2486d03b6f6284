"""PsyToolkit's export: a survey table, and a file without a header for each person and task."""
