"""One module per topic. Each has `blocks`, which yields what applies to the study."""
