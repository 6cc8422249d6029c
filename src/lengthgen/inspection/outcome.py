"""What `inspect` returns."""

from pydantic import PrivateAttr

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.inspection import products as product_functions
from lengthgen.inspection.activations import Array
from lengthgen.inspection.products import Invariance, Products
from lengthgen.inspection.regularizer import Regularizer
from lengthgen.results.record import Record

IN_THE_STREAM = ("embedding", "input", "output", "middle", "stream")


class Inspection(Record):
    """A model's measures, its product functions and, given a word, its activations."""

    model: str
    pe: str
    layers: int
    width: int
    parameters: int
    regularizer: Regularizer | None
    invariance: tuple[Invariance, ...]
    """For each head, if positions are vectors or bands."""
    directions: tuple[str, ...] | None
    """For a compiled model, the name of each coordinate of the stream."""
    tokens: tuple[str, ...]
    activations: dict[str, tuple[int, ...]]
    """The shape of each."""
    pictures: tuple[str, ...] = ()
    _values: dict[str, Array] = PrivateAttr()
    _products: Products = PrivateAttr()

    def activation(self, name: str, direction: str | None = None) -> Array:
        """As (tokens, features) or (heads, tokens, features), or just one named direction of it."""
        if not self._values:
            raise LengthgenError("there are no activations without a word", "give `inspect` one")
        require_choice("activation", name, self._values)
        if direction is None:
            return self._values[name]
        if self.directions is None or not name.endswith(IN_THE_STREAM):
            raise LengthgenError(
                "only the residual stream of a compiled model has named directions"
            )
        require_choice("direction", direction, self.directions)
        return self._values[name][:, self.directions.index(direction)]

    def attention_products(
        self,
        layer: int,
        head: int,
        query: str = "position",
        key: str = "position",
        *,
        query_path: product_functions.Path = (),
        key_path: product_functions.Path = (),
    ) -> Array:
        """What each query's source (rows) and key's source (columns) add to a head's score.

        A source is `"token"`, `"position"` or an MLP's units, as in `"blocks.0.mlp"`. A path lists
        the earlier heads, as `(layer, head)`, that carry it there.
        """
        return self._products.scores(layer, head, query, key, query_path, key_path).numpy()

    def output_products(
        self, reader: str = "logits", source: str = "token", *, path: product_functions.Path = ()
    ) -> Array:
        """What a source (columns) adds to the `"logits"` or to an MLP's units (rows)."""
        return self._products.readings(reader, source, path).numpy()
