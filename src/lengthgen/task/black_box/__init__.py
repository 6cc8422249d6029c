"""A task as a function that can only be called: its answers, its inputs and its machine."""
