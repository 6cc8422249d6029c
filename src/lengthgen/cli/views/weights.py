"""Compiled, inspected and exported models."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from lengthgen.cli.views.layout import paragraph, table
from lengthgen.core.wording import percent

if TYPE_CHECKING:
    from lengthgen import CompiledModel, Exported, Inspection

_ARCHITECTURES = {
    "limit": "Limit Transformer",
    "standard": "standard transformer",
    "invariant": "translation-invariant standard transformer",
}


def compiled(model: CompiledModel) -> str:
    sizes = [
        (name, f"{getattr(model, name):,}") for name in ("layers", "heads", "width", "parameters")
    ]
    rows = table([*sizes, ("exact up to", f"{model.exact_up_to:,} tokens")], left=2)
    return f"{model.directory}: a {_ARCHITECTURES[model.architecture]} in {model.dtype}\n{rows}"


def inspection(result: Inspection) -> str:
    parts = [
        f"{result.model} (pe {result.pe}): layers {result.layers}, width {result.width:,}, "
        f"parameters {result.parameters:,}"
    ]
    if result.regularizer:
        terms = result.regularizer.model_dump().items()
        rows = [(name.replace("_", " "), f"{value:,.2f}") for name, value in terms]
        parts.append(table([("R(T)", ""), *rows], left=1))
    else:
        parts.append(f"R(T) is not defined for `{result.pe}` positions.")
    if result.invariance:
        lines = ["Translation invariance of each head, by distance / by token:"]
        for layer, heads in groupby(result.invariance, lambda each: each.layer):
            shares = (f"{percent(each.by_distance)}/{percent(each.by_token)}" for each in heads)
            lines.append(paragraph(f"layer {layer}: {'  '.join(shares)}"))
        parts.append("\n".join(lines))
    if result.tokens:
        parts.append(paragraph(f"Tokens: {' '.join(each.strip() for each in result.tokens)}"))
    if result.pictures:
        parts.append("\n".join(["Pictures:", *result.pictures]))
    return "\n\n".join(parts)


def exported(result: Exported) -> str:
    return (
        f"{result.directory}: for {result.to}, with {result.positions:,} positions\n"
        f"Loaded there, its logits differ from ours by {result.largest_difference:.2g} at most."
    )
