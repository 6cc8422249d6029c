"""Finite-state tasks of Delétang et al. (2023) and Liu et al. (2023), and word problems."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, permutations
from typing import TypeAlias

import numpy as np

from lengthgen.automata.moore import Moore, Output
from lengthgen.core.vocabulary import Ints, Vocabulary
from lengthgen.results.task_spec import TaskSpec
from lengthgen.task.base import Task
from lengthgen.task.catalogue import Entries
from lengthgen.task.formats.transducer import FORMATS, NamedInputs, Transducer, in_layout
from lengthgen.task.recipes import Changes
from lengthgen.task.sizes import Resizable, Size, first_letters, numerals

Permutation: TypeAlias = tuple[int, ...]

_MODULUS = Size("the modulus", 5, 2, 30)
_OPERATORS = ("+", "-", "*")
_INSTRUCTIONS = ("w", "r", "i")


def even_pairs(size: int) -> Transducer:
    def step(ends: tuple[int, ...], letter: int) -> tuple[int, ...]:
        return (ends[0] if ends else letter), letter

    def output(ends: tuple[int, ...]) -> Output | None:
        return (("yes",) if ends[0] == ends[1] else ("no",)) if ends else None

    start: tuple[int, ...] = ()
    machine = Moore.explore(Vocabulary(first_letters(size)), start, step, output)
    return Transducer(machine, "whether the first letter is the last, as an even number of changes")


def cycle_navigation(size: int) -> Transducer:
    moves = Vocabulary(["<", "=", ">"])
    machine = Moore.explore(moves, 0, lambda at, a: (at + a - 1) % size, lambda at: (str(at),))
    return Transducer(machine, f"the place on a cycle of {size}, after steps back, still and on")


def modular_arithmetic(size: int) -> Transducer:
    def step(state: tuple[int, str | None], letter: int) -> tuple[int, str | None] | None:
        value, operator = state
        if letter >= size:
            return None if operator else (value, _OPERATORS[letter - size])
        results = {"+": value + letter, "-": value - letter, "*": value * letter}
        return (results[operator] % size, None) if operator else None

    start: tuple[int, str | None] = (0, "+")
    letters = Vocabulary([*numerals(size), *_OPERATORS])
    machine = Moore.explore(letters, start, step, lambda s: None if s[1] else (str(s[0]),))
    return Transducer(machine, f"the value modulo {size} of an expression, from left to right")


def flip_flop(size: int) -> Transducer:
    """`w 1 i 0 r 1 w 0 r`: at each `r` comes the value that was written last."""

    def step(state: tuple[int | None, str], letter: int) -> tuple[int | None, str] | None:
        memory, instruction = state
        if letter >= size:
            given = _INSTRUCTIONS[letter - size]
            return None if instruction or (memory is None and given != "w") else (memory, given)
        if not instruction or (instruction == "r" and letter != memory):
            return None
        return (letter if instruction == "w" else memory), ""

    start: tuple[int | None, str] = (None, "")
    letters = Vocabulary([*numerals(size), *_INSTRUCTIONS])
    machine = Moore.explore(letters, start, step, lambda s: (str(s[0]),) if s[1] == "r" else None)
    inputs = {
        name: NamedInputs(f"{share:.0%} of instructions are `i`", partial(_program, size, share))
        for name, share in (("sparse", 0.98), ("dense", 0.1))
    }
    description = "at each read `r`, the value after the last write `w`, whatever follows an `i`"
    return Transducer(machine, description, partial(_program, size, 0.8), inputs, "flip-flop")


def _program(size: int, ignored: float, length: int, count: int, rng: np.random.Generator) -> Ints:
    pairs, other = length // 2 + 1, (1 - ignored) / 2
    kinds = rng.choice(3, (count, pairs), p=[other, other, ignored])
    kinds[:, 0], kinds[:, -1] = 0, 1
    values = rng.integers(size, size=kinds.shape)
    last_write = np.maximum.accumulate((kinds == 0) * np.arange(pairs), axis=1)
    values = np.where(kinds == 1, np.take_along_axis(values, last_write, axis=1), values)
    return np.stack([size + kinds, values], axis=2).reshape(count, -1)[:, :length]


def cyclic_group(size: int) -> Transducer:
    letters = Vocabulary(numerals(size))
    machine = Moore.explore(letters, 0, lambda at, a: (at + a) % 60, lambda at: (str(at),))
    return Transducer(machine, f"the sum modulo 60 of numbers below {size}")


def _permutation_group(name: str, elements: Sequence[Permutation], size: int) -> Transducer:
    def spelt(order: Permutation) -> str:
        return "".join(map(str, order))

    def step(order: Permutation, letter: int) -> Permutation:
        return tuple(order[place] for place in elements[letter])

    letters = Vocabulary(map(spelt, elements[:size]))
    machine = Moore.explore(letters, tuple(range(5)), step, lambda order: (spelt(order),))
    return Transducer(machine, f"the product in {name}, with {size} of its elements as letters")


def _elements(generator: Permutation, *, even: bool) -> list[Permutation]:
    """The first two generate the group."""

    def is_even(order: Permutation) -> bool:
        return sum(a > b for a, b in combinations(order, 2)) % 2 == 0

    group = [each for each in permutations(range(5)) if is_even(each) or not even]
    return list(dict.fromkeys([generator, (1, 2, 3, 4, 0), *group]))


def _entry(
    make: Callable[[int], Transducer], size: Size, usual: str, paper: tuple[int, int]
) -> Resizable:
    formats = tuple(dict.fromkeys([usual, *FORMATS]))

    def task(spec: TaskSpec, chosen: int) -> Task:
        made = in_layout(spec, make(chosen), formats)
        made.tuning = made.tuning.changed(paper=Changes(lengths=paper))
        return made

    return Resizable(size, **dict.fromkeys(formats, task))


def _group(make: Callable[[int], Transducer], usual: int, order: int) -> Resizable:
    return _entry(make, Size("the number of letters", usual, 2, order), "labels", (32, 128))


_S5, _A5 = _elements((1, 0, 2, 3, 4), even=False), _elements((1, 2, 0, 3, 4), even=True)

ENTRIES: Entries = {
    "even_pairs": _entry(even_pairs, Size("the number of letters", 2, 2, 30), "label", (40, 500)),
    "modular_arithmetic": _entry(modular_arithmetic, _MODULUS, "label", (40, 500)),
    "cycle_navigation": _entry(cycle_navigation, _MODULUS, "label", (40, 500)),
    "flip_flop": _entry(flip_flop, Size("the number of values", 2, 2, 30), "labels", (511, 1_023)),
    "z60": _group(cyclic_group, 60, 60),
    "a5": _group(partial(_permutation_group, "A5", _A5), 2, len(_A5)),
    "s5": _group(partial(_permutation_group, "S5", _S5), 2, len(_S5)),
}
