"""A user's own examples: reading and writing their files, and the task that they define."""
