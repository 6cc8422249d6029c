"""The transformer, and its directory on disk."""
