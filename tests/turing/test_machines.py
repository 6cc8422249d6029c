"""Machine files, runs, and the RASP program that simulates them."""

from itertools import islice
from statistics import median

import numpy as np
import pytest
from support.samples import ROOT, TINY, written

import lengthgen
from lengthgen import LengthgenError, raspl, turing

INCREMENT = ROOT / "examples" / "increment.tm"
HEADER = "input: a b\nstart: s\nhalt: h\n"


def plain_run(machine, word, head):
    """On a dictionary of cells, without any of the library's running."""
    cells = dict(enumerate([*machine.left, *word, *machine.right]))
    state, head = machine.start, head + len(machine.left)
    while True:
        yield tuple(f"{state}:{cells[n]}" if n == head else cells[n] for n in sorted(cells))
        if state in machine.halt:
            return
        state, cells[head], move = machine.rules[state, cells[head]]
        head += "LSR".index(move) - 1


def repeats(line, n):
    ngrams = [line[at : at + n] for at in range(len(line) - n + 1)]
    return len(set(ngrams)) < len(ngrams)


def as_numbers(machine, lines):
    """The program's prompt, and what it should write."""
    first, *later = ([machine.tokens.index(t) for t in (*line, "|")] for line in lines)
    expected = [number for line in later for number in line]
    if any(token.partition(":")[0] in machine.halt for token in lines[-1]):
        expected[-1] = raspl.EOS
    return [raspl.BOS, *first[:-1], raspl.SEP], tuple(expected)


def start_with_a_clean_step(machine, n, cells, rng):
    while True:
        word, head = rng.choice(machine.input, cells).tolist(), int(rng.integers(cells))
        if not any(repeats(line, n) for line in islice(plain_run(machine, word, head), 2)):
            return word, head


def test_the_program_reproduces_100_random_machines_token_for_token():
    rng, limit, steps, endings = np.random.default_rng(0), 12, [], set()
    for seed in range(100):
        machine, n, cells = turing.random_machine(seed), 2 + seed % 5, int(rng.integers(30, 41))
        word, head = start_with_a_clean_step(machine, n, cells, rng)
        lines = list(islice(plain_run(machine, word, head), limit + 1))
        assert machine.trace(word, head=head, steps=limit) == lines
        failing = next((step for step, line in enumerate(lines) if repeats(line, n)), None)
        if failing is not None:
            with pytest.raises(LengthgenError, match=f"at step {failing}, the {n}-gram"):
                turing.simulate(machine, word, n=n, head=head, steps=limit)
        good = lines[:failing]
        steps.append(len(good) - 1)

        prompt, expected = as_numbers(machine, good)
        halted = expected[-1] == raspl.EOS
        endings.add("halted" if halted else "limit" if failing is None else "repeat")
        program = turing.simulator(machine, n)
        (result,) = lengthgen.run(program, [prompt], generate=len(expected))
        assert result.generated == expected
    assert median(steps) >= 10
    assert endings == {"halted", "limit", "repeat"}


def test_the_program_is_raspl_and_grows_linearly_with_n():
    machine = turing.load(INCREMENT)
    checks = [lengthgen.check(turing.simulator(machine, n)) for n in (2, 4, 6, 8)]
    assert all(each.ok for each in checks)
    assert len(set(np.diff([each.size for each in checks]))) == 1
    assert len({each.depth for each in checks}) == 1


@pytest.mark.parametrize("name", ["increment", "random"])
def test_compiled_weights_write_the_trace(name):
    is_random, rng = name == "random", np.random.default_rng(0)
    machine = turing.random_machine(1, states=3, symbols=6) if is_random else turing.load(INCREMENT)
    values = range(raspl.SEP, len(machine.tokens))
    lengthgen.compile(turing.simulator(machine, 3), values=values, max_length=100, out="weights")
    words = (rng.choice(machine.input, length).tolist() for length in (1, 3, 6))
    traces = [list(islice(plain_run(machine, word, 0), 9)) for word in words]
    clean = [lines for lines in traces if not any(repeats(line, 3) for line in lines)]
    for lines in clean:
        prompt, expected = as_numbers(machine, lines)
        assert lengthgen.run("weights", [prompt], generate=len(expected))[0].generated == expected
    assert len(clean) > 1


def test_the_condition_is_needed():
    machine = turing.load(INCREMENT)
    lines = machine.trace("5121312")
    assert turing.simulate(machine, "5121312", n=4) == lines
    assert turing.first_repeat(lines, 2) == turing.Repeat(step=0, ngram=("1", "2"), cells=(2, 6))
    prompt = [raspl.BOS, *map(machine.tokens.index, lines[0]), raspl.SEP]
    (result,) = lengthgen.run(turing.simulator(machine, 1), [prompt], generate=len(lines[1]))
    assert result.generated != tuple(map(machine.tokens.index, lines[1]))


@pytest.mark.parametrize("number", ["0", "9", "1299", "9" * 100, "1234567890" * 10])
def test_the_example_adds_one(number):
    last = "".join(turing.load(INCREMENT).trace(number)[-1])
    assert int(last.replace("done:", "").strip("_")) == int(number) + 1


def test_a_machine_survives_its_own_file():
    for machine in (turing.random_machine(3), turing.load(INCREMENT)):
        assert turing.parse(str(machine)) == machine
    assert turing.random_machine(3) != turing.random_machine(4)


def test_spacing_case_and_comments_are_free():
    loose = (
        "// hi\r\n\tINPUT :a  b\r\nStart:s // here\r\nhalt: h\r\n\r\ns\ta->h b r\r\ns b -> h # s"
    )
    assert turing.parse(loose) == turing.parse(HEADER + "s a -> h b R\ns b -> h # S")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("s a -> s a R", "no transition for state `s` on `[b_]`, which step"),
        ("s a -> s a L\ns b -> s b L", "leaves its tape on the left, at step 1"),
        ("s a -> s a R\ns b -> s b R\ns _ -> s _ R", "leaves its tape on the right, at step 5"),
        ("s a -> s b S\ns b -> s a S", "never halts .* step 2 leads back to the line of step 0"),
        ("redraw_after: 9\ns a -> s b S\ns b -> s a S", "within 9 steps on none of"),
    ],
)
def test_a_run_that_goes_wrong_gets_a_clear_error(table, message, cli):
    path = written("m.tm", f"{HEADER}right: _\n{table}")
    with pytest.raises(LengthgenError, match=f"m.tm: .*{message}"):
        lengthgen.sample(path, length=4)
    for command in ("sample", "predict", "train"):
        status, _, error = cli(command, path)
        assert (status, "help: " in error) == (2, True)


def test_a_run_that_is_too_long_to_wait_for_is_refused():
    counter = turing.parse(
        "input: 0\nleft: <\nright: >\nhead: last\nstart: up\nhalt: h\n"
        "up 0 -> back 1 R\nup 1 -> up 0 L\nup < -> h < S\nback 0 -> back 0 R\nback > -> up > L"
    )
    assert len(counter.trace("000")) > 8
    with pytest.raises(LengthgenError, match=r"has not halted .* limit of 2,000,000 tokens"):
        counter.trace("0" * 400)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not set `input`"),
        ("version: 2\ncolour: red", "version 1 only"),
        (HEADER + "strat: s", "4:1: unknown setting.*did you mean `start`"),
        (HEADER + "halt: g", "set twice"),
        (HEADER + "left:", "has no value"),
        (HEADER + "s a h a R", "4:1: this is neither"),
        (HEADER + "# note", "a comment starts with"),
        (HEADER + "s a -> h a up", "4:12: expected one of L, R, S"),
        (HEADER + "s a -> h a R\ns a -> h b R", "line 4 already has"),
        (HEADER + "s a -> hlt a R", "`hlt` has no transitions"),
        (HEADER + "s a -> h a R\nh a -> s a R", "halts, yet"),
        (HEADER + "s a -> h | R", "cannot name"),
        (HEADER + "s a -> h a R\nhead: middle", "expected one of first"),
        (HEADER + "s a -> h a R\nredraw_after: -1", "expected a number"),
        ("input: a, b\nstart: s\nhalt: h\ns a -> h a R", "not separated by commas"),
        ("input: a\nstart: h\nhalt: h", "starts in a halting state"),
        ("input: a\nstart: s t\nhalt: h", "takes one value"),
    ],
)
def test_a_bad_file_gets_a_clear_error(text, message):
    with pytest.raises(LengthgenError, match=f"(?s){message}"):
        turing.parse(text)


def test_the_three_formats_of_a_machine_agree_with_its_runs():
    machine = turing.random_machine(0)

    def run_from(line):
        ((head, token),) = [(n, token) for n, token in enumerate(line) if ":" in token]
        state, _, symbol = token.partition(":")
        word = [*line[1:head], symbol, *line[head + 1 : -1]]
        return plain_run(
            turing.parse(str(machine).replace("start: q0", f"start: {state}")), word, head - 1
        )

    for format in ("turing", "step", "plain"):
        for example in lengthgen.sample(f"random_machine:{format}", length=9, count=4):
            first, *later = islice(run_from(example.prompt), 2 if format == "step" else 99)
            assert (first, len(first)) == (example.prompt, 11)
            expected = later if format == "turing" else later[-1:]
            assert " ".join(example.answer) == " | ".join(map(" ".join, expected))


def test_a_model_carries_its_machine():
    path = written("m.tm", INCREMENT.read_text())
    arguments = TINY | {"train_length": 2, "test_length": 3, "steps": 2, "examples": 2}
    trained = lengthgen.train(path, out="m", **arguments)
    written(path, "")
    assert lengthgen.eval("m") == list(trained.scores)
    assert lengthgen.sample(turing.load(INCREMENT), format="plain") == lengthgen.sample(
        f"{INCREMENT}:plain"
    )
