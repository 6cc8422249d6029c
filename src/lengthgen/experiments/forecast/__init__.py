"""Putting verdicts to the test, on tasks that no recipe was tuned for."""
