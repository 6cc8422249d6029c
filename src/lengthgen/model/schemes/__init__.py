"""The built-in position schemes. The registry finds each file here by its name."""
