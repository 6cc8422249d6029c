"""Commands that compile, inspect and export weights."""
