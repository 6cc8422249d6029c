"""Compiled and exported models."""

from lengthgen.results.views.blocks import Code, Group, View, facts, line, view
from lengthgen.results.weights import CompiledModel, Exported

_ARCHITECTURES = {
    "limit": "Limit Transformer",
    "standard": "standard transformer",
    "invariant": "translation-invariant standard transformer",
}


@view.register
def _compiled(model: CompiledModel) -> View:
    title = f": a {_ARCHITECTURES[model.architecture]} in {model.dtype}"
    sizes = {
        name: f"{getattr(model, name):,}" for name in ("layers", "heads", "width", "parameters")
    }
    sizes["exact up to"] = f"{model.exact_up_to:,} tokens"
    return [Group([line(Code(model.directory), title), facts(sizes)])]


@view.register
def _exported(result: Exported) -> View:
    title = f": for {result.to}, with {result.positions:,} positions"
    check = f"Loaded there, its logits differ from ours by {result.largest_difference:.2g} at most."
    return [Group([line(Code(result.directory), title), line(check)])]
