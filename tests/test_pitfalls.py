"""Faults that tools of this kind are prone to, each with an input that would show it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from support.lens import lens_logits
from support.pages import PAGES, blocks, is_shown, sessions
from support.samples import TINY, written
from support.wheel import built_wheel

import lengthgen
from lengthgen import LengthgenError, crasp, raspl
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.compiler.store import load_compiled
from lengthgen.experiments.worker import train_directory
from lengthgen.model.generation import generate
from lengthgen.model.schemes.alibi import alibi_slopes
from lengthgen.model.schemes.randomized import draw_positions
from lengthgen.raspl import engine
from lengthgen.raspl.stepper import Stepper
from lengthgen.raspl.tracing import trace
from lengthgen.results.run_directory import RESULT, SETTINGS


def shifted_twice(x):
    return raspl.shift_right(raspl.shift_right(x, 1, default=7), 1, default=9)


def running_mean(x):
    return raspl.kqv(x, x, x, lambda k, q: True)


def earlier_copies(x):
    i = raspl.indices(x)
    return raspl.sel_width(raspl.select(x, x, raspl.equals) & raspl.select(i, i, raspl.lt))


def step_by_step(compiled, word):
    """The weights' answer after each token, from generation with its cache."""
    started = compiled.started(compiled.encode(word)[None])[0]
    prompts = [started[: size + 2] for size in range(len(word))]
    answers = generate(compiled.model, prompts, 1, choose=lambda x: compiled.decoded(x)[:, 0])
    return np.concatenate(answers).tolist()


@pytest.mark.parametrize(
    ("program", "word", "expected"),
    [
        pytest.param(shifted_twice, [3, 4, 5], [9, 7, 3], id="empty selection"),
        pytest.param(running_mean, [2, 5, -9], [2, 3, 0], id="rounding a mean"),
        pytest.param(lambda x: running_mean(x > 0), [1, 2, 3], [1, 1, 1], id="mean of truths"),
        pytest.param(earlier_copies, [0, 1, 0, 0, 1], [0, 0, 1, 2, 1], id="two conditions"),
    ],
)
def test_every_stage_gives_the_same_answer(program, word, expected):
    graph, size = trace(program), len(word)
    prefixes = [word[: last + 1] for last in range(size)]
    padded = np.array([[*word, 0, 0], [*word, -9, 9], [5] * (size + 2)])
    lengthgen.compile(program, values="-9..9", max_length=size + 2, out="m")
    compiled = load_compiled(Path("m"))
    encoded = np.stack([compiled.encode(list(map(str, row))) for row in padded])
    answers = {
        "on an array": [program(np.array(word)).tolist()],
        "ragged batch": [list(lengthgen.run(program, [[1], word, [*word, 4]])[1].output)],
        "padded batch": engine.outputs(graph, padded)[:2, :size].tolist(),
        "token by token": [list(map(Stepper(graph).feed, word))],
        "generated": [[each.generated[0] for each in lengthgen.run(program, prefixes, generate=1)]],
        "weights": [list(lengthgen.run("m", [word])[0].output)],
        "weights, padded batch": compiled.answers(encoded)[:2, 1 : size + 1, 0].tolist(),
        "weights, token by token": [step_by_step(compiled, list(map(str, word)))],
    }
    assert answers == {stage: [expected] * len(rows) for stage, rows in answers.items()}


def test_compiled_counts_do_not_drift():
    counter = lengthgen.compile(crasp.parse("ALPHABET: a b\nOut = #a"), out="count")
    assert lengthgen.run("count", ["a" * 300])[0].output == tuple(range(1, 301))
    assert step_by_step(load_compiled(Path("count")), "a" * 300) == list(range(1, 301))
    equal = lengthgen.compile(crasp.parse("ALPHABET: a b\nOut = #a = #b"), out="equal")
    results = lengthgen.run("equal", ["a" * 500 + "b" * 500, "a" * 500 + "b" * 499])
    assert [each.accepted for each in results] == [True, False]
    for model in (counter, equal):
        with pytest.raises(LengthgenError, match=f"exact only up to {model.exact_up_to:,}"):
            lengthgen.run(model.directory, ["a" * (model.exact_up_to + 1)])


@pytest.mark.parametrize(
    "expression",
    [
        "x[::-1]",
        "np.flip(x)",
        "full(x, x[-1])",
        "x * 0 + x[len(x) - 1]",
        "aggr(select(indices(x), indices(x), geq, causal=False), x, reduction='max')",
    ],
)
@pytest.mark.parametrize("command", ["check", "run", "compile"])
def test_a_program_that_reads_the_future_is_refused_at_its_line(expression, command, cli):
    header = "import numpy as np\nfrom lengthgen.raspl import *\ndef f(x):\n"
    written("p.py", f"{header}    return {expression}\n")
    rest = {"check": [], "run": ["1 2 3"], "compile": ["--out", "m"]}[command]
    status, printed, complaint = cli(command, "p.py:f", *rest)
    assert (status, printed) == (2, "") or (command == "check" and "not RASP-L" in printed)
    assert complaint.startswith("p.py:4:")
    assert not Path("m").exists()


def test_an_export_does_not_guess_the_output_from_its_name():
    def first(x):
        aa = raspl.maximum(x)
        return aa  # noqa: RET504

    def last(x):
        zz = raspl.maximum(x)
        return zz  # noqa: RET504

    for program in (first, last):
        lengthgen.compile(program, out="m")
        lengthgen.export("m", to="transformer-lens", out=program.__name__)
        shutil.rmtree("m")
        logits, names = lens_logits(program.__name__, [["<start>", "2", "1", "3"]])
        assert [names[choice] for choice in logits[0, 1:].argmax(-1)] == ["2", "2", "3"]


def test_the_vocabulary_travels_with_the_weights():
    program = 'ALPHABET: "(" ")"\nOut = #(#"(" < #")") = 0 & #"(" = #")"'
    lengthgen.compile(crasp.parse(program), out="m")
    command = [sys.executable, "-m", "lengthgen", "run", "m", "(()())", "())(", "--json"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [json.loads(line)["accepted"] for line in lines] == [True, False]


@pytest.mark.parametrize(
    "command",
    [
        "run b.crasp a",
        "check b.crasp",
        "predict b.crasp",
        "sample b.crasp",
        "equiv b.crasp b.crasp",
        "bound b.crasp",
        "learn --target b.crasp",
        "compile b.crasp --out m",
        "study b.crasp --out m",
    ],
)
def test_a_syntax_error_gives_its_place_a_remedy_and_no_answer(command, cli):
    written("b.crasp", "ALPHABET: a\nOut = (a")
    status, printed, complaint = cli(*command.split())
    assert (status, printed, Path("m").exists()) == (2, "", False)
    assert complaint.startswith("b.crasp:2:7: this `(` is never closed")
    assert "help: add `)`" in complaint


def test_the_readmes_examples_run_from_the_wheel():
    """`test_docs.py` runs every page, and `install/check.sh` runs that from an installed wheel."""
    with ZipFile(built_wheel()) as wheel:
        wheel.extractall("installed")
    shutil.copytree(PAGES[0].with_name("examples"), "examples")
    script = (
        "import lengthgen.cli as c, sys; assert 'installed' in c.__file__; c.main(sys.argv[1:])"
    )
    consoles = [block for language, block in blocks(PAGES[0]) if language == "console"]
    for command, shown in sessions(consoles[0]):
        done = subprocess.run(
            [sys.executable, "-c", script, *shlex.split(command)[1:]],
            env=os.environ | {"PYTHONPATH": str(Path("installed").resolve())},
            capture_output=True,
            text=True,
            check=True,
        )
        assert is_shown(done.stdout + done.stderr, shown)


def test_a_results_saved_settings_give_the_same_numbers():
    first = lengthgen.train("parity", pe="randomized", seed=5, out="first", **TINY)
    Path("again").mkdir()
    shutil.copy(Path("first", SETTINGS.file_name), "again")
    train_directory(Path("again"), lambda step: None)
    assert RESULT.read(Path("again")).bins == first.run.bins
    assert len({Path(each, "model.safetensors").read_bytes() for each in ("first", "again")}) == 1


def test_random_positions_stay_in_their_table():
    assert draw_positions(8, 8).tolist() == list(range(8))
    with pytest.raises(LengthgenError, match="9 tokens"):
        draw_positions(8, 9)


def test_overlap_with_the_training_examples_is_reported():
    sums = lengthgen.train("addition", **TINY | {"train_length": 1, "test_length": 3}).run
    assert [(each.length_max, each.overlap) for each in sums.bins] == [(1, 1), (2, 0), (3, 0)]


def test_alibi_slopes_when_the_heads_are_no_power_of_two():
    assert alibi_slopes(3) == [1 / 16, 1 / 256, 1 / 4]
    assert alibi_slopes(8) == [2**-n for n in range(1, 9)]


def test_a_plus_repeats_and_the_reading_is_shown(cli):
    dfa = regex_to_dfa("(ab+aabb)*")
    words = {"ab": False, "aabb": False, "abaabb": True, "abbbaabb": True}
    assert {word: dfa.accepts(dfa.alphabet.encode(word)[None])[0] for word in words} == words
    printed = " ".join(cli("predict", "--regex", "(ab+aabb)*")[1].split())
    assert "as Python reads it" in printed
    assert "`+` repeats, and union is `|`" in printed
