"""Which of a model's activations and products are drawn, and how they are labelled."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import numpy as np

from lengthgen.core.errors import LengthgenError, suggest
from lengthgen.core.wording import percent, shorten
from lengthgen.inspection.outcome import IN_THE_STREAM, Inspection
from lengthgen.inspection.pictures import MAX_PANELS, heat_maps

_OF_TWO_TOKENS = ("scores", "weights", "pattern")


def pictures_of(
    result: Inspection, patterns: Sequence[str], logits: Sequence[str]
) -> Iterator[tuple[str, bytes]]:
    names = [name for name, shape in result.activations.items() if all(shape)]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            remedy = suggest(pattern, names, "`lengthgen inspect --json` lists the names")
            raise LengthgenError(f"no activation matches `{shorten(pattern)}`", remedy)
    wanted = patterns or ["*.pattern", f"blocks.{result.layers - 1}.stream"]
    for name in names:
        if any(fnmatchcase(name, pattern) for pattern in wanted):
            yield name, _picture_of(result, name, logits)
    for layer in () if patterns else sorted({each.layer for each in result.invariance}):
        heads = [each for each in result.invariance if each.layer == layer][:MAX_PANELS]
        panels = [result.attention_products(layer, each.head) for each in heads]
        for panel in panels:
            panel[np.triu_indices_from(panel, 1)] = np.nan
        captions = [f"head {each.head}: {percent(each.by_distance)} by distance" for each in heads]
        name, axes = f"blocks.{layer}.products", ("query's position", "key's position")
        yield name, heat_maps(name, panels, *axes, captions, one_scale=False)


def _picture_of(result: Inspection, name: str, logits: Sequence[str]) -> bytes:
    values, tokens = result.activation(name), result.tokens
    if values.ndim == 2:
        rows = (result.directions if name.endswith(IN_THE_STREAM) else None) or "coordinate"
        return heat_maps(name, [values.T], logits if name == "logits" else rows, tokens)
    captions = [f"head {head}" for head in range(len(values))]
    if not name.endswith(_OF_TWO_TOKENS):
        return heat_maps(name, list(values.mT), "coordinate", tokens, captions)
    causal = np.where(np.tri(len(tokens), dtype=bool), values, np.nan)
    return heat_maps(f"{name}: rows attend to columns", list(causal), tokens, tokens, captions)
