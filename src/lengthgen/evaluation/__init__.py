"""Whatever answers prompts: loading it, asking it and scoring it."""
