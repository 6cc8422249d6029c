"""The command that finds the smallest program."""
