from itertools import product
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
DYCK = "ALPHABET: l r\nDip = #l < #r  // more closed than opened\nOut = #Dip = 0 & #l = #r\n"
TINY = {"train_length": 6, "steps": 30, "examples": 40, "model": {"layers": 1, "width": 8}}
TINY_FLAGS = "--train-length 6 --steps 30 --examples 40 --model.layers 1 --model.width 8".split()  # noqa: SIM905


def words_up_to(letters, length):
    return ["".join(word) for n in range(length + 1) for word in product(letters, repeat=n)]


def all_words(letters, length):
    """As an array of letter numbers."""
    return np.array(list(product(range(letters), repeat=length)), int).reshape(
        letters**length, length
    )


def written(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name
