"""The command that looks for a better format."""
