"""Training one model on a task. Choosing a run's settings loads no torch."""
