"""Tasks: what a model sees, what it should answer, and what is known about that function."""
