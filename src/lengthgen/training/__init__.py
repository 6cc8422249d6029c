"""Training and evaluating a transformer on a task. Planning a run loads no torch."""
