"""One function for each command. The parts of a large one are in a package beside it."""
