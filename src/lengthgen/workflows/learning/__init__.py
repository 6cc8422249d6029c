"""The parts of `learn`, and the ideal learner of a study."""
