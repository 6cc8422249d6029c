"""Looking inside a trained, compiled or pretrained model."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lengthgen.api.arguments import command
from lengthgen.compiler.compiled import Compiled, exact_arithmetic
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.outputs import Outputs
from lengthgen.core.vocabulary import BOS, Ints, Word
from lengthgen.evaluation.compiled import tokens_of
from lengthgen.evaluation.decoding import answer
from lengthgen.evaluation.stored import open_compiled, open_trained, trained_weights
from lengthgen.inspection.activations import Edit, record
from lengthgen.inspection.gallery import pictures_of
from lengthgen.inspection.outcome import Inspection
from lengthgen.inspection.products import Products
from lengthgen.inspection.regularizer import regularizer
from lengthgen.interop.gpt2 import read_gpt2
from lengthgen.interop.pretrained import is_pretrained
from lengthgen.model.config import CompiledConfig
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.registry import Choice
from lengthgen.model.transformer import Transformer, require_transformer
from lengthgen.results.storage import SETTINGS
from lengthgen.task.layout import Continuation
from lengthgen.task.resolve import TaskLike

MAX_INSPECTED = 2_048
_MAX_ANSWER_SHOWN = 256


class _Opened(NamedTuple):
    model: Transformer
    numbers: Ints | None = None
    tokens: Sequence[str] | None = None
    """How to show them, if not as the vocabulary spells them."""


@command
def inspect(
    model: str | os.PathLike[str],
    word: Word | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    show: str | Sequence[str] = (),
    edits: Mapping[str, Edit] | None = None,
    precision: int | None = None,
    task: TaskLike | None = None,
    pe: Choice | None = None,
) -> Inspection:
    """Look inside the model in a directory, or a Hugging Face GPT-2 by its name.

    With `out`, pictures go there: of the activations that match `show`, or else of the attention
    maps, the final stream and the products of positions. `edits` maps an activation's name to a
    function whose result replaces it. `pe` names the model's scheme again, if it is a plug-in.
    """
    patterns = [show] if isinstance(show, str) else list(show)
    if word is None and (patterns or edits or precision is not None):
        raise LengthgenError("there are no activations without a word", "give one")
    if patterns and out is None:
        raise LengthgenError("`--show` picks pictures", "add `--out DIR` to say where they go")
    network, numbers, tokens = _open(os.fspath(model), word, task, pe, precision)
    config, products, values = network.config, Products(network), {}
    if numbers is not None:
        require_between("the number of tokens", len(numbers), 1, MAX_INSPECTED)
        rounded = network if precision is None else in_fixed_precision(network, precision)
        with exact_arithmetic():
            values = record(rounded, numbers, edits or {})
        tokens = tokens or [config.vocabulary[number] for number in numbers]

    has_bands = any(block.bands for block in config.blocks)
    placed = has_bands or (network.positions.is_absolute and network.positions.overrides("vectors"))
    heads = [(n, h) for n, block in enumerate(config.blocks) for h in range(block.heads * placed)]
    result = Inspection(
        model=os.fspath(model),
        pe=config.pe,
        layers=len(config.blocks),
        width=config.width,
        parameters=sum(each.numel() for each in network.parameters()),
        regularizer=regularizer(network, products),
        invariance=tuple(products.invariance(*head) for head in heads),
        directions=config.directions if isinstance(config, CompiledConfig) else None,
        tokens=tuple(tokens or ()),
        activations={name: each.shape for name, each in values.items()},
    )
    result._values, result._products = values, products
    if out is None:
        return result
    logits = config.outputs if isinstance(config, CompiledConfig) else config.vocabulary
    pictures = {f"{name}.png": png for name, png in pictures_of(result, patterns, logits)}
    if not pictures:
        raise LengthgenError("this model has no products of positions to draw", "give a word")
    Outputs(Path(out), overwrite).write(pictures)
    return result.model_copy(update={"pictures": tuple(str(Path(out, name)) for name in pictures)})


def _open(
    name: str, word: Word | None, task: TaskLike | None, pe: Choice | None, precision: int | None
) -> _Opened:
    path, is_gpt2 = Path(name), is_pretrained(name)
    compiled = None if is_gpt2 else open_compiled(path)
    for flag, given in (("--task", task), ("--pe", pe)):
        if given is not None and (is_gpt2 or compiled):
            raise LengthgenError(f"`{flag}` is for trained models", "leave it out")
    if is_gpt2:
        return _pretrained(name, word)
    if compiled:
        return _Opened(compiled.model) if word is None else _on_compiled(compiled, word, precision)
    if SETTINGS.exists_in(path) and SETTINGS.read(path).arch_code:
        raise LengthgenError(
            "`inspect` works on lengthgen's transformer, and this model has another architecture",
            "`lengthgen.load` gives it as a torch module",
        )
    if word is None:
        return _Opened(require_transformer(trained_weights(path, pe=pe), "`inspect`"))

    opened, own_task, settings = open_trained(path, task, pe=pe)
    model, vocabulary = require_transformer(opened.cpu(), "`inspect`"), own_task.vocabulary
    if (pieces := word.split() if isinstance(word, str) else list(word))[:1] == [BOS]:
        return _Opened(model, vocabulary.encode(pieces))
    prompt = own_task.alphabet.encode(own_task.alphabet.split(word))
    (numbers,) = own_task.layout.opening(prompt[None], vocabulary)
    if isinstance(own_task.layout, Continuation):
        room = (settings.training.window or model.max_positions or MAX_INSPECTED) - len(numbers)
        most = max(0, min(room, _MAX_ANSWER_SHOWN))
        numbers = np.append(numbers, answer(model, own_task, prompt, most))
    return _Opened(model, numbers)


def _on_compiled(compiled: Compiled, word: Word, precision: int | None) -> _Opened:
    tokens = tokens_of(compiled, word)
    compiled.model.require_positions(len(tokens) + 1)
    if precision is None and len(tokens) > (portable := compiled.interface.portable_up_to):
        raise LengthgenError(
            f"with attention maps spelt out, this model is exact only up to length {portable:,}",
            "use a shorter word, or compile again with `--dtype float64`",
        )
    (numbers,) = compiled.started(compiled.encode(tokens)[None])
    return _Opened(compiled.model, numbers, [compiled.config.vocabulary[-1], *tokens])


def _pretrained(name: str, text: Word | None) -> _Opened:
    model, tokenizer = read_gpt2(name)
    if text is None:
        return _Opened(model)
    try:
        numbers = tokenizer.encode(text if isinstance(text, str) else " ".join(text))
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise LengthgenError(f"the tokenizer of `{name}` cannot read this text: {error}") from None
    return _Opened(model, np.array(numbers, np.int64), [tokenizer.decode([n]) for n in numbers])
