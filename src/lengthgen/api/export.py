"""Handing a model to another library."""

import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import torch
from torch import Tensor

from lengthgen.api.arguments import command
from lengthgen.api.compile import TABLE_LENGTH
from lengthgen.compiler.compiled import Compiled, exact_arithmetic
from lengthgen.compiler.relu import with_relus_only
from lengthgen.compiler.standard import to_standard
from lengthgen.core.errors import LengthgenError, RunFailedError, require_between, require_choice
from lengthgen.core.options import Library
from lengthgen.core.outputs import make_directory
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.wording import enumerated
from lengthgen.evaluation.load import open_compiled, trained_weights
from lengthgen.interop.gpt2 import gpt2_logits, write_gpt2
from lengthgen.interop.transformer_lens import transformer_lens_logits, write_transformer_lens
from lengthgen.model.inference import logits_in_pieces
from lengthgen.model.transformer import Transformer, with_weights
from lengthgen.results.weights import Exported

MAX_EXPORTED_LENGTH = 16_384
_CHECKED_ROWS, _CHECKED_LENGTH = 2, 256
_TOLERANCE = 1e-3
_TABLES = ("none", "learned", "sinusoidal", "randomized")
_LIBRARIES = {
    "huggingface": ("Hugging Face's GPT-2", _TABLES, write_gpt2, gpt2_logits),
    "transformer-lens": (
        "TransformerLens's native model",
        (*_TABLES, "rope"),
        write_transformer_lens,
        transformer_lens_logits,
    ),
}


@command
def export(
    directory: str | os.PathLike[str],
    *,
    to: Library,
    out: str | os.PathLike[str],
    overwrite: bool = False,
    max_length: int | None = None,
) -> Exported:
    """Write a model for `"huggingface"` or `"transformer-lens"` into the new directory `out`.

    The library loads the result, and its logits are compared with ours on random tokens.
    `max_length` counts the tokens after the first marker.
    """
    require_choice("library", to, get_args(Library))
    if max_length is not None:
        require_between("`--max-length`", max_length, 1, MAX_EXPORTED_LENGTH)
    name, schemes, write, logits_of = _LIBRARIES[to]
    if compiled := open_compiled(Path(directory)):
        if to == "huggingface":
            raise LengthgenError(
                f"{name} always has layer norm, which a compiled model lacks",
                "use `--to transformer-lens`",
            )
        ours, context = compiled.model, _portable_context(compiled, max_length)
        plain = _in_plain_parts(compiled, context)
    else:
        ours = plain = trained_weights(Path(directory))
        _require_expressible(ours, name, schemes)
        context = ours.config.context if max_length is None else max_length + 1
        ours.require_positions(context)

    target = Path(out)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise LengthgenError(f"{target} is there already", "choose another `--out`, or delete it")
    make_directory(target.parent)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as scratch:
            staged = Path(scratch, "model")
            staged.mkdir()
            write(plain, context, staged)
            difference = _compared(name, partial(logits_of, staged), ours, context, compiled)
            shutil.copytree(staged, target, dirs_exist_ok=True, copy_function=shutil.move)
    except OSError as error:
        raise LengthgenError(f"cannot write {target}: {error.strerror}") from None
    return Exported(directory=str(target), to=to, positions=context, largest_difference=difference)


def _compared(
    library: str,
    their_logits: Callable[[Tensor], Tensor],
    ours: Transformer,
    context: int,
    compiled: Compiled | None,
) -> float:
    """The largest difference between the logits, which must be small."""
    shape = (_CHECKED_ROWS, min(context, _CHECKED_LENGTH))
    tokens = generator(Stream.CHECK).integers(len(ours.config.vocabulary) - 1, size=shape)
    tokens[:, 0] = len(ours.config.vocabulary) - 1  # `<bos>`, or the start token
    with exact_arithmetic(), torch.no_grad():
        expected = torch.cat(list(logits_in_pieces(ours, tokens, np.arange(shape[1]))))
        found = their_logits(torch.from_numpy(tokens))
    difference = float((found - expected).abs().max())
    close = difference <= _TOLERANCE * max(1.0, float(expected.abs().max()))
    # A compiled model's answers can turn on much less than the tolerance.
    if not close or (compiled and (compiled.decoded(found) != compiled.decoded(expected)).any()):
        raise RunFailedError(
            f"the logits of {library} differ from ours by {difference:.3g}, so nothing was written",
            "the library may have changed: please report its version",
        )
    return difference


def _require_expressible(model: Transformer, library: str, schemes: tuple[str, ...]) -> None:
    in_the_way = {}
    if model.config.pe not in schemes:
        in_the_way[f"`{model.config.pe}` positions"] = f"a `--pe` among {', '.join(schemes)}"
    if model.config.log_scaling:
        in_the_way["attention scaled by the log of the length"] = "`--model.log-scaling=false`"
    if in_the_way:
        raise LengthgenError(
            f"this model has {enumerated(list(in_the_way))}, which {library} cannot express",
            f"train it with {enumerated(list(in_the_way.values()))}",
        )


def _portable_context(compiled: Compiled, max_length: int | None) -> int:
    portable = compiled.interface.portable_up_to
    usual = TABLE_LENGTH if compiled.interface.architecture == "limit" else MAX_EXPORTED_LENGTH
    length = max_length or max(1, min(portable, usual))
    if length > portable:
        raise LengthgenError(
            f"with attention as other libraries compute it, these weights are exact only up to "
            f"length {portable:,}",
            "lower `--max-length`, or compile again with a larger one and `--dtype float64`",
        )
    return length + 1


def _in_plain_parts(compiled: Compiled, context: int) -> Transformer:
    """Learned positions and ReLUs. Within its portable range it is exact without log scaling."""
    model = compiled.model
    if compiled.interface.architecture == "limit":
        model = to_standard(model, context)
    unscaled = model.config.model_copy(update={"log_scaling": False})
    return with_relus_only(with_weights(unscaled, model.state_dict()))
