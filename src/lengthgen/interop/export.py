"""Handing a model to another library, once the library has been seen to compute the same."""

import tempfile
from pathlib import Path

import numpy as np
import torch

from lengthgen.compiler.compiled import Compiled, exact_arithmetic
from lengthgen.compiler.relu import with_relus_only
from lengthgen.compiler.standard import to_standard
from lengthgen.core.errors import LengthgenError, RunFailedError
from lengthgen.core.options import Library
from lengthgen.core.outputs import Outputs
from lengthgen.core.seeds import Stream, generator
from lengthgen.interop.huggingface import fits_gpt2, huggingface_logits, write_huggingface
from lengthgen.interop.position_tables import position_tables
from lengthgen.interop.transformer_lens import transformer_lens_logits, write_transformer_lens
from lengthgen.model.base import SequenceModel
from lengthgen.model.build import with_weights
from lengthgen.model.inference import logits_in_pieces
from lengthgen.model.transformer import Transformer
from lengthgen.results.weights import Exported

MAX_EXPORTED_LENGTH = 16_384
_LIMIT_TRANSFORMER_LENGTH = 128
"""It gets a direction for each position, so its size grows with the square of this."""
_CHECKED_ROWS, _CHECKED_LENGTH = 2, 256
_TOLERANCE = 1e-3


_NAMES: dict[Library, str] = {"huggingface": "Hugging Face", "transformer-lens": "TransformerLens"}
_LOGITS = {"huggingface": huggingface_logits, "transformer-lens": transformer_lens_logits}


def require_exportable(model: SequenceModel) -> Transformer:
    """A subclass may compute anything."""
    if type(model) is not Transformer:
        raise other_architecture()
    return model


def other_architecture() -> LengthgenError:
    return LengthgenError(
        "`export` works on lengthgen's transformer, and this model has another architecture",
        "`lengthgen.load` gives the model as a torch module",
    )


def export_model(
    model: Transformer | Compiled,
    to: Library,
    max_length: int | None,
    out: Outputs,
    window: int = 0,
) -> Exported:
    out.claim([])
    if isinstance(model, Compiled):
        if to == "huggingface":
            raise LengthgenError(
                "a model for Hugging Face has layer norm, which a compiled model lacks",
                "use `--to transformer-lens`",
            )
        context = _portable_context(model, max_length)
        plain = _in_plain_parts(model, context)
    else:
        context = _usual_context(model, to) if max_length is None else max_length + 1
        model.require_positions(context)
        plain = model

    tables = position_tables(plain, context)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if to == "huggingface":
                write_huggingface(plain, tables, Path(scratch), window)
            else:
                write_transformer_lens(plain, tables, Path(scratch))
            difference = _compared(model, to, Path(scratch), context)
            files = {path.name: path.read_bytes() for path in sorted(Path(scratch).iterdir())}
    except OSError as error:
        raise LengthgenError(f"cannot write a temporary file: {error.strerror}") from None
    out.write(files)
    return Exported(
        directory=str(out.directory), to=to, positions=context, largest_difference=difference
    )


def _usual_context(model: Transformer, to: Library) -> int:
    """The other libraries' own models pay for each position, and our model file does not."""
    tested = model.config.context
    if to != "huggingface" or fits_gpt2(model, position_tables(model, tested)):
        return tested
    return model.positions.limit or max(tested, MAX_EXPORTED_LENGTH + 1)


def _compared(model: Transformer | Compiled, to: Library, staged: Path, context: int) -> float:
    """The largest difference between the logits, which must be small."""
    ours = model.model if isinstance(model, Compiled) else model
    shape = (_CHECKED_ROWS, min(context, _CHECKED_LENGTH))
    tokens = generator(Stream.CHECK).integers(len(ours.config.vocabulary) - 1, size=shape)
    tokens[:, 0] = len(ours.config.vocabulary) - 1  # `<bos>`, or the start token
    with exact_arithmetic(), torch.no_grad():
        expected = torch.cat(list(logits_in_pieces(ours, tokens, np.arange(shape[1]))))
        found = _LOGITS[to](staged, torch.from_numpy(tokens))
    difference = float((found - expected).abs().max())
    agree = difference <= _TOLERANCE * max(1.0, float(expected.abs().max()))
    if agree and isinstance(model, Compiled):  # its answers can turn on much less than that
        agree = not (model.decoded(found) != model.decoded(expected)).any()
    if not agree:
        raise RunFailedError(
            f"the logits of {_NAMES[to]} differ from ours by {difference:.3g}, so nothing was "
            "written",
            "a position scheme of your own may do more than tables can hold; otherwise the library "
            "may have changed, so please report its version",
        )
    return difference


def _portable_context(compiled: Compiled, max_length: int | None) -> int:
    portable, is_limit = compiled.interface.portable_up_to, _is_limit_transformer(compiled)
    usual = _LIMIT_TRANSFORMER_LENGTH if is_limit else MAX_EXPORTED_LENGTH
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
    if _is_limit_transformer(compiled):
        model = to_standard(model, context)
    unscaled = model.config.model_copy(update={"log_scaling": False})
    return with_relus_only(with_weights(unscaled, model.state_dict()))


def _is_limit_transformer(compiled: Compiled) -> bool:
    return compiled.interface.architecture == "limit"
