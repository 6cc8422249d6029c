"""Looking inside a trained, compiled or pretrained model."""

import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import PrivateAttr

from lengthgen.compiler.compiled import Compiled, exact_arithmetic
from lengthgen.core.errors import LengthgenError, require_between, require_choice, suggest
from lengthgen.core.files import make_directory, write_atomically
from lengthgen.core.settings import Record
from lengthgen.core.vocabulary import BOS, Ints, Word
from lengthgen.core.wording import percent, shorten
from lengthgen.exporting.gpt2 import read_gpt2
from lengthgen.exporting.pretrained import is_pretrained
from lengthgen.inspection import products as product_functions
from lengthgen.inspection.activations import Array, Edit, record
from lengthgen.inspection.pictures import MAX_PANELS, heat_maps
from lengthgen.inspection.products import ABSOLUTE_SCHEMES, Invariance, Products
from lengthgen.inspection.regularizer import Regularizer, regularizer
from lengthgen.model.config import CompiledConfig
from lengthgen.model.fixed_precision import in_fixed_precision
from lengthgen.model.transformer import Transformer
from lengthgen.task.layout import Continuation
from lengthgen.task.resolve import TaskLike
from lengthgen.training.inference import answer
from lengthgen.workflows.compiled_runs import tokens_of
from lengthgen.workflows.opening import open_compiled, open_trained, trained_weights

MAX_INSPECTED = 2_048
_MAX_ANSWER_SHOWN = 256
_OF_TWO_TOKENS = ("scores", "weights", "pattern")
_IN_THE_STREAM = ("embedding", "input", "output", "middle", "stream")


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
        if self.directions is None or not name.endswith(_IN_THE_STREAM):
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


class _Opened(NamedTuple):
    model: Transformer
    numbers: Ints | None = None
    tokens: Sequence[str] | None = None
    """How to show them, if not as the vocabulary spells them."""


def inspect(
    model: str | os.PathLike[str],
    word: Word | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    show: str | Sequence[str] = (),
    edits: Mapping[str, Edit] | None = None,
    precision: int | None = None,
    task: TaskLike | None = None,
) -> Inspection:
    """Look inside the model in a directory, or a Hugging Face GPT-2 by its name.

    With `out`, pictures go there: of the activations that match `show`, or else of the attention
    maps, the final stream and the products of positions. `edits` maps an activation's name to a
    function whose result replaces it.
    """
    patterns = [show] if isinstance(show, str) else list(show)
    if word is None and (patterns or edits or precision is not None):
        raise LengthgenError("there are no activations without a word", "give one")
    if patterns and out is None:
        raise LengthgenError("`--show` picks pictures", "add `--out DIR` to say where they go")
    network, numbers, tokens = _open(os.fspath(model), word, task, precision)
    config, products, values = network.config, Products(network), {}
    if numbers is not None:
        require_between("the number of tokens", len(numbers), 1, MAX_INSPECTED)
        rounded = network if precision is None else in_fixed_precision(network, precision)
        with exact_arithmetic():
            values = record(rounded, numbers, edits or {})
        tokens = tokens or [config.vocabulary[number] for number in numbers]

    has_bands = any(block.bands for block in config.blocks)
    placed = has_bands or (config.pe in ABSOLUTE_SCHEMES and config.pe != "none")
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
    pictures = {f"{name}.png": png for name, png in _pictures(result, patterns, logits)}
    if not pictures:
        raise LengthgenError("this model has no products of positions to draw", "give a word")
    make_directory(Path(out))
    for name, png in pictures.items():
        write_atomically(Path(out, name), png)
    return result.model_copy(update={"pictures": tuple(str(Path(out, name)) for name in pictures)})


def _open(name: str, word: Word | None, task: TaskLike | None, precision: int | None) -> _Opened:
    path, is_gpt2 = Path(name), is_pretrained(name)
    compiled = None if is_gpt2 else open_compiled(path)
    if task is not None and (is_gpt2 or compiled):
        raise LengthgenError("`--task` is for trained models", "leave it out")
    if is_gpt2:
        return _pretrained(name, word)
    if compiled:
        return _Opened(compiled.model) if word is None else _on_compiled(compiled, word, precision)
    if word is None:
        return _Opened(trained_weights(path))

    model, own_task, settings = open_trained(path, task)
    model, vocabulary = model.cpu(), own_task.vocabulary
    if (pieces := word.split() if isinstance(word, str) else list(word))[:1] == [BOS]:
        return _Opened(model, vocabulary.encode(pieces))
    prompt = own_task.alphabet.encode(own_task.alphabet.split(word))
    (numbers,) = own_task.layout.opening(prompt[None], vocabulary)
    if isinstance(own_task.layout, Continuation):
        room = (settings.training.window or model.positions.limit or MAX_INSPECTED) - len(numbers)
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


def _pictures(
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
        rows = (result.directions if name.endswith(_IN_THE_STREAM) else None) or "coordinate"
        return heat_maps(name, [values.T], logits if name == "logits" else rows, tokens)
    captions = [f"head {head}" for head in range(len(values))]
    if not name.endswith(_OF_TWO_TOKENS):
        return heat_maps(name, list(values.mT), "coordinate", tokens, captions)
    causal = np.where(np.tri(len(tokens), dtype=bool), values, np.nan)
    return heat_maps(f"{name}: rows attend to columns", list(causal), tokens, tokens, captions)
