"""What recurrent models share."""

from lengthgen.model.base import SequenceModel


class RecurrentModel(SequenceModel):
    """Its cache is a state of fixed size, and it has no attention scores."""

    uses_cache = True

    def activations_per_token(self) -> int:
        return max(4 * self.config.width, self.outputs)

    def scores_per_row(self, length: int) -> int:
        return 0

    def cached_per_token(self) -> int:
        return self.activations_per_token()
