"""One function for each command: it checks its arguments, makes one call and returns a record."""
