"""Looking inside a model: activations, product functions and the regularizer."""
