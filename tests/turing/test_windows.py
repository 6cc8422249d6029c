"""Training on windows, and scoring through them, against one token at a time."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import torch
from support.slow_transformer import slow_logits

import lengthgen
from lengthgen import LengthgenError, turing
from lengthgen.core.options import RunOptions
from lengthgen.core.seeds import Stream, generator
from lengthgen.evaluation import runs as evaluation
from lengthgen.model.store import load_model
from lengthgen.results.run_directory import SETTINGS
from lengthgen.task.resolve import resolve
from lengthgen.task.trace import Trace
from lengthgen.training.data import TrainingData
from lengthgen.training.settings import plan_run

SMALL = {
    "train_length": 2,
    "test_length": 3,
    "examples": 1,
    "model": {"layers": 1, "width": 8},
}
DROP_FIRST = turing.TuringProgram(
    tokens="ab",
    sample=lambda length, rng: rng.choice(["a", "b"], length + 1),
    step=lambda line: line[1:] or None,
)
CASES = {
    "lines": (DROP_FIRST, 3, "hard_alibi", 0),
    "tokens": (DROP_FIRST, 5, "rope", 16),
    "positions": (DROP_FIRST, 3, "learned", 0),
    "no window": ("addition:scratchpad", 1, "hard_alibi", 0),
}


def newline_of(task):
    return task.layout.newline if isinstance(task.layout, Trace) else None


@pytest.fixture(scope="module", params=CASES)
def half_trained(request, tmp_path_factory):
    given, length, pe, window = CASES[request.param]
    out = tmp_path_factory.mktemp("model")
    lengthgen.train(
        given,
        pe=pe,
        train_length=length,
        test_length=length,
        steps=60,
        examples=1,
        model={"layers": 2, "heads": 4, "windowed_heads": 2, "width": 32, "log_scaling": True},
        training={
            "window": window,
            "warmup_steps": 5,
            "learning_rate": 0.01,
            "muon_rate": 0.03,
            "batch_size": 16,
            "lengths_per_batch": 1,
            "jitter": False,
        },
        out=out,
    )
    return out, resolve(given), SETTINGS.read(out), load_model(out, torch.device("cpu"))


def seen(tokens, task, window):
    """What a model sees of these tokens, as the manual describes it."""
    if newline_of(task) is None:
        return tokens
    if window:
        while len(tokens) > window:
            tokens = tokens[window // 8 :]
        return tokens
    opening = tokens.index(task.vocabulary["<sep>"])
    markers = [0, opening, *(n for n, token in enumerate(tokens) if token == newline_of(task))]
    return tokens[markers[-2] :]


@cache
@torch.no_grad()
def likeliest(model, tokens):
    return int(slow_logits(model, torch.tensor(tokens))[-1].argmax())


def following(model, task, tokens, window):
    return likeliest(model, tuple(seen(tokens, task, window)))


def unaided(model, task, opening, window, most):
    tokens = list(opening)
    while tokens[-1] != task.vocabulary["<eos>"] and len(tokens) < len(opening) + most:
        if len(seen(tokens, task, window)) > (model.max_positions or np.inf):
            break
        tokens.append(following(model, task, tokens, window))
    return "".join(task.vocabulary.decode(tokens[len(opening) :]))


def test_all_three_scores_are_those_of_one_token_at_a_time(half_trained):
    _, task, settings, model = half_trained
    window, length, count = settings.training.window, settings.train_length, 24
    lengths = range(length, length + 1)
    settings = settings.model_copy(update={"examples": count})
    rng = generator(Stream.TEST, settings.seed, lengths.start, lengths.stop)
    ((_, drawn),) = task.test_examples(lengths, count, rng)
    steps, traces, finals = [], [], []
    for prompt, answer in zip(*drawn, strict=True):
        opening = task.layout.opening(prompt[None], task.vocabulary)[0].tolist()
        answer = [*answer[answer >= 0].tolist(), task.vocabulary["<eos>"]]
        right = "".join(task.vocabulary.decode(answer))
        steps.append(True)
        for place, token in enumerate(answer):
            steps[-1] &= following(model, task, opening + answer[:place], window) == token
            steps += [True] * (token == newline_of(task))
        written = unaided(model, task, opening, window, 2 * (task.longest_answer(length) + 1))
        traces.append(written == right)
        finals.append(written.split("|")[-1] == right.split("|")[-1])

    scored = evaluation.evaluate(model, task, lengths, settings)
    assert scored.exact_match == pytest.approx(np.mean(traces))
    assert scored.final_answer == pytest.approx(np.mean(finals))
    assert scored.step_accuracy == (pytest.approx(np.mean(steps)) if newline_of(task) else None)
    assert 0 < np.mean(finals) < 1


def test_run_writes_through_the_same_window(half_trained):
    directory, task, settings, model = half_trained
    word, given = ("abab", DROP_FIRST) if newline_of(task) else ("9+4", None)
    opening = task.vocabulary.encode(["<bos>", *word, "<sep>"]).tolist()
    expected = unaided(model, task, opening, settings.training.window, most=16)
    written = "".join(lengthgen.run(directory, [word], task=given)[0].output) + "<eos>"
    assert written.startswith(expected)


def windows_of(task, window, count, length=4):
    rng = np.random.default_rng(0)
    trace = task.batch(length, 1, rng, range(0))
    whole = "".join(task.vocabulary.decode(trace.tokens[0]))
    for batch in task.layout.training_windows([trace] * count, window, 3, rng):
        for tokens, targets, size in zip(*batch, batch.sizes(), strict=True):
            text = "".join(task.vocabulary.decode(tokens[:size]))
            start = next(
                start
                for start in range(trace.tokens.size)
                if np.array_equal(trace.tokens[0, start : start + size], tokens[:size])
            )
            scored = np.flatnonzero(targets >= 0)
            assert (targets[scored] == trace.targets[0, start + scored]).all()
            yield whole, text, start, scored, np.flatnonzero(trace.targets[0] >= 0)


def test_line_windows_are_each_line_with_the_one_before():
    found = list(windows_of(resolve("addition:turing"), 0, 60))
    lines = found[0][0].replace("<sep>", "|").split("|")
    expected = {f"{a}|{b}" for a, b in pairwise(lines)}
    assert {text.replace("<sep>", "|").lstrip("|") for _, text, *_ in found} == expected


@pytest.mark.parametrize("name", ["addition:turing", "random_machine:turing"])
def test_the_program_of_a_verdict_needs_no_more_than_the_window(name):
    task = resolve(name)
    trace = task.batch(5, 40, np.random.default_rng(0), range(0))
    (windows,) = task.layout.training_windows([trace], 0, 1, np.random.default_rng(0))
    codes, program = task.token_codes, task.ngram_program(6)
    results = lengthgen.run(lambda x: program(x), codes[windows.tokens].tolist())
    found, scored = np.array([each.output for each in results]), windows.targets >= 0
    assert np.array_equal(found[scored], codes[windows.targets[scored]])


def test_token_windows_come_from_anywhere_and_score_only_what_can_be_known():
    task, covered, starts = resolve("addition:turing"), set(), set()
    for _, _, start, scored, every in windows_of(task, 30, 400):
        assert 0 <= scored[0] <= scored[-1] < 30
        assert start == 0 or scored[0] > task.longest_line(4)
        covered.update(start + scored)
        starts.add(start)
        assert set(start + scored) <= set(every)
    assert covered == set(every)
    assert starts >= set(range(every[-1] - 30))


@pytest.mark.parametrize("window", [0, 40])
def test_windows_fit_the_position_table_and_any_stretch_can_be_rebuilt(window):
    task = resolve("random_machine:turing")
    choices = RunOptions(train_length=6, test_length=6, steps=6, training={"window": window})
    settings = plan_run(task, "learned", 0, choices)

    def fed(start):
        data = TrainingData(task, settings)
        return [data.as_fed(each, n) for n, each in enumerate(data.steps(start, 6), start)]

    for first, again in zip(fed(0)[4:], fed(4), strict=True):
        assert sum(len(group.offsets) for group in first) == settings.training.batch_size
        for (batch, offsets), other in zip(first, again, strict=True):
            assert np.array_equal(batch, other.batch)
            assert offsets.max() + batch.tokens.shape[1] <= (window or 18)


@pytest.mark.parametrize(
    ("task", "training", "message"),
    [
        ("addition:turing", {"window": 12}, "window of 12 tokens is too short.*line of 12"),
        ("addition:direct", {"window": 50}, "not a Turing Program"),
        ("addition:turing", {"packed": True}, "not on packed contexts"),
        ("addition:turing", {"inputs": "odd"}, "no inputs called `odd`"),
        ("count", {"inputs": "increment"}, "cannot be trained on"),
    ],
)
def test_settings_that_cannot_work_are_refused(task, training, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.train(task, training=training, steps=1, **SMALL)


def test_the_window_that_the_error_asks_for_works_until_the_lines_outgrow_it():
    with pytest.raises(LengthgenError, match="at least 21"):
        lengthgen.train("addition:turing", training={"window": 20}, steps=1, **SMALL)
    lengthgen.train("addition:turing", training={"window": 21}, steps=1, out="m", **SMALL)
    with pytest.raises(LengthgenError, match="too short: at length 4"):
        lengthgen.eval("m", lengths="4")
    with pytest.raises(LengthgenError, match="too short: this input"):
        lengthgen.run("m", ["1234567+1234567"])


def test_the_paper_preset_has_room_for_100_digits():
    settings = plan_run(resolve("addition:turing"), "hard_alibi", 0, RunOptions(recipe="paper"))
    assert (settings.train_length, settings.test_length) == (50, 100)
    assert (settings.training.window, settings.training.inputs) == (500, "unequal")
    assert 12 * settings.model.layers * settings.model.width**2 == pytest.approx(150e6, rel=0.01)
