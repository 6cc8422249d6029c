"""Finding the smallest program that fits examples: the ideal learner of the theory."""
