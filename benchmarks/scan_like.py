"""Writes a data set with the layout, the size and the length split of SCAN, in other words.

Lake and Baroni (2018) give the grammar. Its 20,910 commands are split by the length of the answer:
up to 22 actions for training, and 24 to 48 for the test.

    python benchmarks/scan_like.py FOLDER
    lengthgen study FOLDER
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

VERBS = {"hop": ["HOP"], "nod": ["NOD"], "sit": ["SIT"], "wave": ["WAVE"], "face": []}
TURNS = {"east": "TURN_EAST", "west": "TURN_WEST"}
REPEATS = {"": 1, " double": 2, " triple": 3}
LONGEST_IN_TRAINING = 22

Example = tuple[str, list[str]]


def phrases() -> Iterator[Example]:
    for verb, action in VERBS.items():
        if action:
            yield verb, action
        for side, turn in TURNS.items():
            yield f"{verb} {side}", [turn, *action]
            yield f"{verb} back {side}", [turn, turn, *action]
            yield f"{verb} round {side}", [turn, *action] * 4


def commands() -> Iterator[Example]:
    clauses = [(p + word, a * times) for p, a in phrases() for word, times in REPEATS.items()]
    yield from clauses
    for (one, first), (other, second) in product(clauses, repeat=2):
        yield f"{one} then {other}", first + second
        yield f"{one} following {other}", second + first


def write(folder: Path) -> None:
    lines: dict[str, list[str]] = {"train": [], "test": []}
    for command, actions in commands():
        split = "train" if len(actions) <= LONGEST_IN_TRAINING else "test"
        lines[split].append(f"IN: {command} OUT: {' '.join(actions)}\n")
    folder.mkdir(parents=True, exist_ok=True)
    for split, own in lines.items():
        path = folder / f"tasks_{split}_length.txt"
        path.write_text("".join(np.random.default_rng(0).permutation(own)))
        print(f"Wrote {len(own):,} examples to {path}.")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
