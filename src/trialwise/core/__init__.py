"""What a task, a learner and a model are."""
