"""What the commands that write weights return."""

from lengthgen.core.options import Architecture, Library, Precision, ProgramKind
from lengthgen.results.record import Record


class CompiledModel(Record):
    """Where `compile` left its model, the model's size, and how far it is exact."""

    directory: str
    kind: ProgramKind
    architecture: Architecture
    dtype: Precision
    layers: int
    heads: int
    """In all layers together."""
    width: int
    parameters: int
    exact_up_to: int


class Exported(Record):
    """Where `export` left a model, and how closely the library's logits matched ours."""

    directory: str
    to: Library
    positions: int
    """The most tokens that it takes, its first marker included."""
    largest_difference: float
