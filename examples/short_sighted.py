"""A model for `lengthgen eval`: any function from an input's tokens to those of its answer."""


def parity(bits):
    """Right only as long as it can see the whole input."""
    return ["o" if bits[-12:].count("1") % 2 else "e"]
