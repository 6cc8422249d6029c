"""The parts of `advise`."""
