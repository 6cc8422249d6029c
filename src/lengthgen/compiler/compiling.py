"""The compiler's passes in order: lower, bound the rounding, assemble, and translate."""

from collections.abc import Sequence
from typing import get_args

from lengthgen.compiler.assembly import assemble
from lengthgen.compiler.circuit import Circuit
from lengthgen.compiler.compiled import Compiled, Interface
from lengthgen.compiler.from_crasp import lower_crasp
from lengthgen.compiler.from_raspl import lower_raspl
from lengthgen.compiler.from_temporal import lower_temporal
from lengthgen.compiler.rounding import exact_length
from lengthgen.compiler.standard import to_standard
from lengthgen.core.errors import LengthgenError
from lengthgen.core.options import Architecture, Precision
from lengthgen.crasp import Program
from lengthgen.raspl.graph import Graph


def compile_crasp(
    program: Program,
    max_length: int,
    *,
    dtype: Precision | None = None,
    architecture: Architecture = "limit",
    temporal: bool = False,
) -> Compiled:
    """A Limit Transformer reaches as far past `max_length` as its dtype allows."""
    lowered = lower_temporal(program) if temporal else lower_crasp(program)
    circuit = lowered.circuit
    running_means = architecture == "limit" and not any(head.pairs for head in circuit.heads)
    dtype, reach = _precision(circuit, max_length, dtype, running_means=running_means)
    if architecture == "limit":
        model = assemble(lowered, dtype, max(max_length, _two_digits(reach)))
    else:
        limit = assemble(lowered, dtype, max_length)
        model = to_standard(limit, max_length + 1, invariant=architecture == "invariant")
    portable = exact_length(circuit.demands, dtype, running_means=False)
    interface = Interface(
        kind=program.kind,
        architecture=architecture,
        tested_letters=None if program.declares_alphabet else program.alphabet.tokens,
        portable_up_to=min(portable, model.config.context - 1),
    )
    return Compiled(model, interface)


def compile_raspl(
    graph: Graph, values: Sequence[int], max_length: int, *, dtype: Precision | None = None
) -> Compiled:
    lowered = lower_raspl(graph, values, max_length)
    dtype, _ = _precision(lowered.circuit, max_length, dtype, running_means=False)
    interface = Interface(kind="rasp-l", architecture="standard", portable_up_to=max_length)
    return Compiled(assemble(lowered, dtype, max_length), interface)


def _precision(
    circuit: Circuit, max_length: int, wanted: Precision | None, *, running_means: bool
) -> tuple[Precision, int]:
    """The first dtype that is exact that far, and how far it is exact."""
    for dtype in [wanted] if wanted else get_args(Precision):
        reach = exact_length(circuit.demands, dtype, running_means=running_means)
        if reach >= max_length:
            return dtype, reach
    remedy = "lower `--max-length`" if reach else "use smaller constants or values"
    raise LengthgenError(
        f"in {dtype}, rounding keeps this program exact only up to length {reach:,}, "
        f"not {max_length:,}",
        remedy + (", or use `--dtype float64`" if dtype == "float32" else ""),
    )


def _two_digits(number: int) -> int:
    return number - number % int(10 ** max(0, len(str(number)) - 2))
