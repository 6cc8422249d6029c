"""Finite automata: from a regex or a file, minimal, and sampled uniformly by length."""
