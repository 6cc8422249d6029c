"""From a circuit to a transformer. Whatever runs at the same stage shares a layer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from lengthgen.compiler.circuit import Circuit, Head, Lowered, Unit
from lengthgen.compiler.linear import Direction
from lengthgen.compiler.weights import blank_model, position_table
from lengthgen.core.options import Precision
from lengthgen.model.block_weights import BlockWeights, weights_of
from lengthgen.model.config import BlockShape, CompiledConfig
from lengthgen.model.transformer import Transformer


def assemble(lowered: Lowered, dtype: Precision, exact_up_to: int) -> Transformer:
    circuit = lowered.circuit
    heads: dict[int, list[Head]] = defaultdict(list)
    units: dict[int, list[Unit]] = defaultdict(list)
    for head in circuit.heads:
        heads[head.stage // 2].append(head)
    for unit in sorted(circuit.units, key=lambda unit: not unit.heaviside):
        units[unit.stage // 2 - 1].append(unit)
    layers = range(1 + max([0, *heads, *units]))

    model = blank_model(
        CompiledConfig(
            directions=tuple(direction.name for direction in circuit.directions),
            blocks=tuple(_shape(circuit, heads[layer], units[layer]) for layer in layers),
            pe="learned" if circuit.by_position else "periodic" if circuit.by_period else "none",
            periods=tuple(circuit.by_period.values()),
            context=exact_up_to + 1,
            log_scaling=any(head.band for head in circuit.heads),
            dtype=dtype,
            vocabulary=circuit.vocabulary,
            outputs=tuple(lowered.outputs),
        )
    )
    _fill_embeddings(model, circuit)
    for layer, block in enumerate(model.layers):
        _fill_block(weights_of(block), circuit, heads[layer], units[layer])
    _fill(model.readout, (form.weights for form in lowered.outputs.values()))
    return model


def _shape(circuit: Circuit, heads: Sequence[Head], units: Sequence[Unit]) -> BlockShape:
    bands = tuple(head.band for head in heads)
    return BlockShape(
        heads=len(heads),
        key_width=max((len(head.pairs) for head in heads), default=0),
        value_width=max((len(circuit.heads[head]) for head in heads), default=0),
        hidden=len(units),
        heaviside=sum(unit.heaviside for unit in units),
        bands=bands if any(bands) else (),
    )


def _fill_embeddings(model: Transformer, circuit: Circuit) -> None:
    for direction, values in circuit.by_token.items():
        model.embedding.weight[:, direction.index] = torch.from_numpy(values)
    for direction, values in circuit.by_position.items():
        position_table(model)[:, direction.index] = torch.from_numpy(values)
    if circuit.by_period:
        _fill(position_table(model), ({direction: 1} for direction in circuit.by_period))


def _fill_block(
    weights: BlockWeights, circuit: Circuit, heads: Sequence[Head], units: Sequence[Unit]
) -> None:
    for number, head in enumerate(heads):
        channels = circuit.heads[head]
        _fill(weights.query[number], (query.weights for query, _ in head.pairs))
        _fill(weights.key[number], (key.weights for _, key in head.pairs))
        _fill(weights.value[number], (value.weights for value in channels.values()))
        _fill(weights.output[number], ({direction: 1} for direction in channels))
    _fill(weights.reads, (unit.reads.weights for unit in units))
    _fill(weights.writes, (circuit.units[unit] for unit in units))


def _fill(matrix: Tensor, rows: Iterable[Mapping[Direction, float]]) -> None:
    entries = matrix.numpy()
    for number, row in enumerate(rows):
        for direction, weight in row.items():
            entries[number, direction.index] = weight
