"""What every other package shares: errors, files, vocabularies, seeds and the registry."""
