"""Random pairs of programs that nearly agree, and their first difference by brute force."""

import random
import re

import numpy as np

from lengthgen.automata.dfa import Dfa
from lengthgen.crasp import parse
from lengthgen.crasp.interpreter import outputs
from support.samples import all_words

RELATIONS = ["<", "<=", "=", "!=", ">=", ">"]


def random_formula(rng, depth, letters="ab", *, positive=False, positions=False, largest=3):
    def formula(depth, size=2):
        roll = rng.random()
        if size and roll < 0.45:
            return f"({formula(depth, size - 1)} {rng.choice('&|')} {formula(depth, size - 1)})"
        if depth and roll < 0.9:
            other = "" if positive or rng.random() < 0.3 else f"{term(depth)} + "
            return f"({term(depth)} {rng.choice(RELATIONS)} {other}{rng.randint(0, largest)})"
        if positions and rng.random() < 0.35:
            return f"(%{rng.choice([2, 3, 3, 13])}={rng.randint(0, 1)})"
        return rng.choice(["", "", "!"]) + rng.choice(letters)

    def count(depth):
        near = rng.randint(0, 2)
        window = f"<({near},{near + rng.randint(0, 1)})" * (positions and rng.random() < 0.3)
        return f"#{window}({formula(depth - 1, 1)})"

    def term(depth):
        roll = rng.random()
        if roll < 0.2:
            return f"{count(depth)} + {rng.randint(1, 2)} * {count(depth)}"
        if roll < 0.3:
            return f"{rng.choice(['min', 'max'])}({count(depth)}, {count(depth)})"
        if roll < 0.4:
            return f"({formula(depth - 1, 0)} ? {count(depth)} : {rng.randint(0, 3)})"
        return count(depth)

    return formula(depth)


def program(body, letters="ab"):
    return parse(f"ALPHABET: {' '.join(letters)}\nOut = {body}")


def random_pair(seed, depth=2, letters="ab", **kinds):
    """A program, and the same with one number or relation changed, which often changes nothing."""
    rng = random.Random(seed)
    places = []
    while not places:
        body = random_formula(rng, depth, letters, **kinds)
        places = list(re.finditer(r"(?<= )([<>=!]+(?= )|\d+(?=\)))", body))
    place = rng.choice(places)
    others = [each for each in RELATIONS if each != place[0]]
    new = str(int(place[0]) + 1) if place[0].isdigit() else rng.choice(others)
    changed = body[: place.start()] + new + body[place.end() :]
    return program(body, letters), program(changed, letters)


def _answers(side, words):
    if isinstance(side, Dfa):
        return side.accepting[side.states(words)][..., None]
    return outputs(side, words)


def first_difference(left, right, longest, *, relation="equal", shortest=0):
    """The length of a shortest witness up to `longest`, or None."""
    words = all_words(len(left.alphabet), longest)
    first, second = outputs(left, words), _answers(right, words)
    fails = first != second if relation == "equal" else first > second
    lengths = np.flatnonzero(fails.any(axis=(0, 2))[shortest:])
    return int(lengths[0]) + shortest if len(lengths) else None
