"""Whatever a file holds, its reader soon gives a result or a `LengthgenError`."""

import random
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.readers import READERS
from support.samples import ROOT

import lengthgen
from lengthgen import LengthgenError

pytestmark = pytest.mark.filterwarnings(
    "ignore::lengthgen.core.errors.LengthgenWarning",
    "ignore::SyntaxWarning",
    "ignore:invalid .*:DeprecationWarning",
)

STORED = ROOT / "tests" / "stored"
CASES_A_FORMAT = 80
MOST_CPU_SECONDS = 3
PIECES = [
    *"\n\r\t\0\x0c\x1b\x85\xa0\ufeff\u2028\"'\\“”()[]{}#=,;:.*+-|?<>≤¬ε²٣İ",
    *("/*", "//", "->", '"""', "```", "null", "true", "nan", "1e999", "-1", "0", "9" * 5000),
    *("[]", "{}", "[[grid]]", "seed", "seeds", "version", "states", "alphabet", "\\ud800", "NEXT"),
    *("prompt", "label", "<eos>", "\\u0000", "9" * 12),
]


def mutated(text, rng):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(parts) + 1)
        stop = start + rng.choice([0, 1, 1, 3, 10])
        own = parts[rng.randrange(len(parts) + 1) :][:6]
        parts[start:stop] = rng.choice([[], [rng.choice(PIECES)], own, parts[start:stop] * 50])
    data = bytearray("".join(parts).encode(rng.choice(["utf-8"] * 8 + ["utf-16", "utf-32"])))
    if data and rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def is_read(name, data, read=None):
    Path(name).write_bytes(data)
    started, was_read = time.process_time(), False
    with suppress(LengthgenError):
        (read or READERS[name].meaning)(name)
        was_read = True
    assert time.process_time() - started < MOST_CPU_SECONDS, data[:200]
    return was_read


@pytest.mark.parametrize("name", READERS)
def test_damaged_files(name):
    rng = random.Random(name)
    read = [is_read(name, mutated(READERS[name].text, rng)) for _ in range(CASES_A_FORMAT)]
    assert set(read) == {True, False}


def open_model(name):
    lengthgen.eval(Path(name).parent, lengths="2", examples=1)


@pytest.mark.parametrize(
    "name",
    [
        *(f"model-v1/{each}.json" for each in ("run", "model", "result")),
        "compiled-crasp-v1/compiled.json",
    ],
)
def test_damaged_records(name):
    """Those without a checksum, so that an edit gets as far as it can."""
    shutil.copytree((STORED / name).parent, Path(name).parent)
    rng, text = random.Random(name), Path(name).read_text()
    read = [is_read(name, mutated(text, rng), open_model) for _ in range(CASES_A_FORMAT)]
    assert set(read) == {True, False}


def test_a_damaged_copy_of_examples_is_refused_or_gives_the_same():
    rng, whole = random.Random(0), (STORED / "stack.examples").read_bytes()
    expected = lengthgen.sample(STORED / "stack.examples", length=1)

    def read(name):
        assert lengthgen.sample(name, length=1) == expected

    for _ in range(CASES_A_FORMAT):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice([rng.randrange(256), *b"0123456789"])
        is_read("a.examples", bytes(data), read)


@pytest.mark.parametrize("name", sorted(READERS.keys() - {"e.tsv", "cogs.tsv", "sums.txt"}))
def test_long_runs_take_no_quadratic_time(name):
    for run in ("(", "[", "/* ", "\n", " ", '"', "“", "'''\\", "a.", "9", "\\", "```\n"):
        text = run * (40_000 // len(run))
        is_read(name, f"{READERS[name].text}x = “{text}".encode())
        is_read(name, f"{text} = 1\n{READERS[name].text}".encode())
