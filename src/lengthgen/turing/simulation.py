"""The theorem of Hou et al. (2025) as code: from a machine and n, a RASP program of O(n) lines."""

from itertools import islice, product

from lengthgen import raspl
from lengthgen.core.errors import LengthgenError, require_between
from lengthgen.core.vocabulary import Word
from lengthgen.raspl.stepper import continuation
from lengthgen.raspl.tracing import Function, trace
from lengthgen.results.rows import Trace
from lengthgen.turing.copying import Tables, run_machine
from lengthgen.turing.lines import NEWLINE, Line
from lengthgen.turing.machine import Machine, under_head
from lengthgen.turing.repeats import MAX_N, first_repeat


def simulator(machine: Machine, n: int) -> Function:
    """A RASP program that writes the machine's trace as long as no tape repeats an n-gram.

    After `BOS`, the first tape and `SEP`, it generates the later tapes with `|` between them,
    and `EOS` once the machine has halted. It sees tokens by their place in `machine.tokens`.
    """
    require_between("n", n, 1, MAX_N)
    tables = tables_of(machine)

    def simulate_machine(x: raspl.Seq) -> raspl.Seq:
        return run_machine(x, n, tables)

    return simulate_machine


def simulate(
    machine: Machine, word: Word, *, n: int, head: int | None = None, steps: int | None = None
) -> list[Line]:
    """Like `machine.trace`, but written by the RASP program, one token at a time.

    If a tape repeats an n-gram, the error says at which step.
    """
    lines = machine.trace(word, head=head, steps=steps)
    if repeat := first_repeat(lines, n):
        earlier = f", or stop after step {repeat.step - 1}" if repeat.step else ""
        raise LengthgenError(
            f"the program for n = {n} cannot be relied on: {repeat}", f"raise n{earlier}"
        )
    prompt = [raspl.BOS, *map(machine.tokens.index, lines[0]), raspl.SEP]
    generated = continuation(trace(simulator(machine, n)), prompt)
    written: list[list[str]] = [[]]
    for number in islice(generated, sum(len(line) + 1 for line in lines[1:])):
        if number == raspl.EOS or machine.tokens[number] == NEWLINE:
            written.append([])
        else:
            written[-1].append(machine.tokens[number])
    return Trace([lines[0], *map(tuple, written[:-1])])


def tables_of(machine: Machine) -> Tables:
    number = {token: place for place, token in enumerate(machine.tokens)}
    states = {state: place for place, state in enumerate(machine.states, start=1)}
    rules = {number[under_head(*case)]: rule for case, rule in machine.rules.items()}
    return Tables(
        leaves={
            head: number[under_head(state, symbol) if move == "S" else symbol]
            for head, (state, symbol, move) in rules.items()
        },
        sends_left={head: states[rule.state] for head, rule in rules.items() if rule.move == "L"},
        sends_right={head: states[rule.state] for head, rule in rules.items() if rule.move == "R"},
        entered={
            (number[symbol], states[state]): number[under_head(state, symbol)]
            for state, symbol in product(machine.states, machine.symbols)
        },
        halted=frozenset(
            number[under_head(*case)] for case in product(machine.halt, machine.symbols)
        ),
        newline=number[NEWLINE],
    )
