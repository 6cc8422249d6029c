"""Built-in architectures beside the transformer. The registry finds each file by its name."""
