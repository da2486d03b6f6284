"""The two-step task: a first choice leads to one of two states, where a second choice may pay."""
