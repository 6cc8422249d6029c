"""Ways to take a training step. Autograd serves every model, and is the others' slow twin."""
