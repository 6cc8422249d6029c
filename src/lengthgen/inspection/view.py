"""What `inspect` shows."""

from itertools import groupby

from lengthgen.core.wording import percent
from lengthgen.inspection.outcome import Inspection
from lengthgen.results.views.blocks import Block, Code, Group, Paragraph, Table, View, line


def inspection_view(result: Inspection) -> View:
    sizes = f"layers {result.layers}, width {result.width:,}, parameters {result.parameters:,}"
    parts: list[Block] = [line(Code(result.model), f" (pe {result.pe}): {sizes}")]
    if result.regularizer:
        terms = result.regularizer.model_dump().items()
        rows = [(name.replace("_", " "), f"{value:,.2f}") for name, value in terms]
        parts.append(Table(rows, ["R(T)", ""], left=1))
    else:
        parts.append(line(f"R(T) is not defined for `{result.pe}` positions."))
    if result.invariance:
        lines: list[Block] = [line("Translation invariance of each head, by distance / by token:")]
        for layer, heads in groupby(result.invariance, lambda each: each.layer):
            shares = (f"{percent(each.by_distance)}/{percent(each.by_token)}" for each in heads)
            lines.append(Paragraph("  ".join(shares), f"layer {layer}"))
        parts.append(Group(lines))
    if result.tokens:
        parts.append(Paragraph(" ".join(each.strip() for each in result.tokens), "Tokens"))
    if result.pictures:
        parts.append(Group([line("Pictures:"), *(line(Code(each)) for each in result.pictures)]))
    return parts
