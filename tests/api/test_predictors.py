"""Every kind of model through the one loader and scoring loop, against one example at a time."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch
from support.samples import DYCK, TINY, written

import lengthgen
from lengthgen import CustomTask, LengthgenError, raspl
from lengthgen.crasp import parse
from lengthgen.evaluation.load import Request, load
from lengthgen.evaluation.score import TestSet as Examination
from lengthgen.evaluation.score import score
from lengthgen.task.hashes import input_hashes
from lengthgen.task.resolve import resolve

SHALLOW = DYCK.replace("Dip = #l < #r", "Dip = #l < #r | #l > #r + 2")
LAST = CustomTask(
    tokens=range(3), sample=lambda n, rng: rng.integers(3, size=n), answer=lambda word: word[-1:]
)


def first_of_two(tokens):
    """Answers with the token two before `<sep>`, and then ends."""
    return raspl.where(
        tokens == raspl.SEP, raspl.shift_right(tokens, 2), raspl.full(tokens, raspl.EOS)
    )


def measured(model, task, lengths, **options):
    predictor = load(Request(model, task, None, options))
    return score(predictor, Examination(predictor.task, 0, 60, 0), lengths)


@pytest.mark.parametrize(
    ("task", "function"),
    [
        ("copy_repeat", lambda word: word[:4]),
        ("parity", lambda word: "eo"[word[:3].count("1") % 2]),
        ("tomita_4:state", lambda word: ["q0"] * len(word)),
    ],
)
def test_a_bin_is_what_counting_one_example_at_a_time_gives(task, function):
    task, lengths = resolve(name := task), range(2, 7)
    tests = Examination(task, 0, 60, 0)
    rows = [
        task.decode(*row)
        for each in tests.questions(lengths)
        for row in zip(*each.examples, strict=True)
    ]
    seen = [task.batch(length, 5, np.random.default_rng(0), lengths) for length in (2, 3, 5)]
    found = score(
        load(Request(function, name, None, {})), tests, lengths, trained_on=map(input_hashes, seen)
    )

    said = [tuple(function(list(each.prompt))) for each in rows]
    pairs = [
        pair
        for each, own in zip(rows, said, strict=True)
        for pair in zip(each.answer, own, strict=False)
    ]
    assert found.exact_match == np.mean(
        [each.answer == own for each, own in zip(rows, said, strict=True)]
    )
    if ":" not in name:
        tokens = sum(len(each.answer) for each in rows)
        assert found.token_accuracy == sum(a == b for a, b in pairs) / tokens
        assert found.commonest_answer == max(Counter(each.answer for each in rows).values()) / 60
    trained = {
        tuple(row[:size].tolist())
        for batch in seen
        for row, size in zip(batch.tokens, batch.sizes(), strict=True)
    }
    tested = [
        tuple(row[:size].tolist())
        for each in tests.questions(lengths)
        for row, size in zip(each.batch.tokens, each.batch.sizes(), strict=True)
    ]
    assert 0 < found.overlap == np.mean([each in trained for each in tested]) < 1


def test_a_program_its_weights_and_a_function_that_runs_it_get_one_bin():
    program, lengths = parse(SHALLOW), range(4, 15)
    lengthgen.compile(program, out="m")

    def ask(word):
        return lengthgen.run(program, [word])[0].accepted

    first, *others = (measured(each, "dyck_1", lengths) for each in (program, "m", ask))
    assert others == [first, first]
    assert first.mistakes
    found = lengthgen.falsify(
        written("p.crasp", SHALLOW), task="dyck_1", queries=999
    ).counterexample
    assert ("".join(found.prompt), found.predicted) == ("lllrrr", ("reject",))


def test_a_rasp_l_program_scores_as_its_weights_do():
    with_program = CustomTask(
        tokens=LAST.tokens, sample=LAST.sample, answer=LAST.answer, program=first_of_two
    )
    lengthgen.compile(first_of_two, out="m", values=(-3, 2), max_length=12)
    bins = [
        measured(first_of_two, LAST, range(2, 6), raspl=True),
        measured(with_program, None, range(2, 6)),
        measured("m", LAST, range(2, 6)),
    ]
    assert bins[0] == bins[1] == bins[2]
    assert 0.1 < bins[0].exact_match == bins[0].token_accuracy < 0.6


def test_a_program_writes_out_a_scratchpad_for_its_final_answer():
    task = resolve("parity:scratchpad")

    def ends_at_once(tokens):
        return raspl.full(tokens, raspl.EOS)

    for program, right in ((task.raspl_program, 1), (ends_at_once, 0)):
        found = measured(program, "parity:scratchpad", range(2, 5), raspl=True)
        assert (found.exact_match, found.final_answer) == (right, right)


def test_batches_are_filled_across_lengths_and_change_no_score():
    sizes = []

    def many(words):
        sizes.append(len(words))
        return (word[:5] for word in words)

    options = {"task": "copy_repeat", "lengths": "1-20", "examples": 50}
    (alone,) = lengthgen.eval(lambda word: word[:5], **options)
    (together,) = lengthgen.eval(many, batch_size=16, **options)
    assert together.model_dump(exclude={"settings"}) == alone.model_dump(exclude={"settings"})
    assert sizes == [16, 16, 16, 2]
    found = lengthgen.falsify(many, task="copy_repeat", batch_size=16, queries=500)
    assert (found.counterexample.length, found.shortest, max(sizes)) == (6, True, 16)


def test_run_gives_a_function_the_tokens_of_its_task():
    (result,) = lengthgen.run(lambda word: [sum(word) % 3], ["1 2 2"], task=LAST)
    assert result.output == ("2",)


class Bigram(torch.nn.Module):
    def __init__(self, ids, ahead=0):
        super().__init__()
        self.table, self.dropout, self.ahead = (
            torch.nn.Embedding(ids, ids),
            torch.nn.Dropout(),
            ahead,
        )
        self.table.weight.data = torch.eye(ids)

    def forward(self, tokens):
        return self.dropout(self.table(tokens.roll(-self.ahead, 1)))


def test_a_module_in_memory_is_scored_in_the_tasks_ids_and_left_in_its_mode():
    vocabulary = resolve("parity").vocabulary
    module = Bigram(len(vocabulary) + 3)
    for token, following in (("<sep>", "e"), ("e", "<eos>")):
        module.table.weight.data[vocabulary[token], vocabulary[following]] = 2
    ours, twin = (lengthgen.eval(each, task="parity") for each in (module, lambda _: "e"))
    assert [each.exact_match for each in ours] == [each.exact_match for each in twin]
    assert module.dropout.training
    with pytest.raises(LengthgenError, match="looks ahead"):
        lengthgen.eval(Bigram(len(vocabulary), ahead=1), task="parity")
    with pytest.raises(LengthgenError, match="token ids, and `parity` has 7 tokens"):
        lengthgen.eval(Bigram(4), task="parity")


def test_a_loaded_model_scores_as_its_directory_does():
    trained = lengthgen.train("parity", out="m", **TINY)
    again = lengthgen.eval(lengthgen.load("m"), task="parity", train_length=6, examples=40)
    assert [each.exact_match for each in again] == [each.exact_match for each in trained.scores]


def test_programs_and_functions_load_no_torch():
    script = (
        "import sys, lengthgen\n"
        "lengthgen.eval(list, task='copy_repeat', examples=2)\n"
        f"lengthgen.falsify(lengthgen.crasp.parse({DYCK!r}), task='dyck_1', queries=9)\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
