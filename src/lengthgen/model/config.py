"""What a model is, apart from its weights."""

from typing import Annotated

from pydantic import Field

from lengthgen.core.settings import ModelSettings, Record


class ModelConfig(Record):
    shape: ModelSettings
    pe: str
    context: Annotated[int, Field(ge=1, le=1_000_000)]
    """The number of positions, for schemes that keep a table of them."""
    vocabulary: tuple[str, ...]
