"""The transformer in compiled, vectorized code: its sources, their build, and the calls to it."""
