"""One module for each kind of claim. `judge` loads them all."""
