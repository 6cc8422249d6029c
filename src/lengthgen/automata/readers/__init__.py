"""A reader for each tool's files of automata. Each is a function from a `Source` to a `Diagram`."""
