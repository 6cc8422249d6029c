"""A comparison of methods as a paper needs it: figures, a table, and a part of a page."""
