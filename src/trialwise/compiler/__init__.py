"""Makes a learner fast.

A learner runs on stand-ins for its numbers (`arrays`, `functions`, `memory`, `namespaces`), which leaves a
`graph` of one trial (`tracing`, `state`). With its `derivatives` that is a `program`. A program is printed as
a `kernel` of `vectors`, which becomes `machine` code, and as a `stan` function.
"""
