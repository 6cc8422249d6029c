"""Ways to pose a task to a model: labels, index hints, scratchpads and traces."""
