"""What every other package shares: errors, files, words, seeds and result records."""
