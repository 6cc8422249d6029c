"""`learn` as its users meet it. Time limits are far above what the searches need."""

import json
import re
import threading
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import lengthgen
from lengthgen import LengthgenError, crasp
from lengthgen.api.learn.of_examples import _best_fit
from lengthgen.constructions import diophantine
from lengthgen.core.budget import Budget
from lengthgen.core.options import RunOptions
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.raspl_lines import next_lines
from lengthgen.synthesis.raspl_search import _run, _source, shortest_program
from lengthgen.synthesis.search import Search
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import tree_of
from lengthgen.task.resolve import resolve
from lengthgen.verdicts.ideal_learner import _target, ideal_learner
from lengthgen.verification import Outcome

PATIENT = 600
WORDS = ["".join(word) for length in range(7) for word in product("ab", repeat=length)]
MAJORITY = {word: word.count("a") > word.count("b") for word in WORDS}
LINES = ["+,aab", "+,baa", "+,a", "-,ba", "-,bbaa", "-,", "-,abb"]


def program(rules):
    return crasp.parse(f"ALPHABET: a b\n{rules}\n")


def saved(lines, end="\n", encoding="utf-8"):
    Path("examples.csv").write_bytes(end.join(lines).encode(encoding))
    return "examples.csv"


def learn(*arguments, **options):
    return lengthgen.learn(*arguments, **{"timeout": PATIENT} | options)


def test_the_command_writes_the_program_and_says_that_it_is_minimal(cli):
    status, printed, _ = cli(
        "learn", saved(LINES), "--out", "new/m.crasp", "--json", "--timeout", PATIENT
    )
    result = json.loads(printed)
    assert (status, result["minimal"], result["size"]) == (0, True, 5)
    assert Path("new/m.crasp").read_text() == result["program"] == "ALPHABET: a b\nOut = #a > #b\n"


@pytest.mark.parametrize(
    "lines",
    [
        ["label,word", *LINES, ",", ""],
        ["# majority", *(line.replace(",", " ; ") + ";" for line in LINES)],
        [line.replace(",", "\t") for line in LINES],
        ['"' + line.replace(",", '","') + '"' for line in LINES],
        [line[:2] + " ".join(line[2:] or "ε") for line in LINES] + ["+,aaab"],
        [line.replace("+", "TRUE").replace("-", "\u2212") for line in LINES],
    ],
)
def test_files_are_read_as_people_save_them(lines):
    learned = learn(saved(lines, "\r\n", "utf-16"))
    assert learned.program == "ALPHABET: a b\nOut = #a > #b\n"


def test_every_spelling_of_no_is_one_class():
    learned = learn(saved(["+,a", "0,b", "-,ab", "-1,bb", "+,ba"]))
    assert learned.program == learn(saved(["+,a", "-,b", "-,ab", "-,bb", "+,ba"])).program


def test_tokens_may_be_words_digits_or_commas():
    assert learn(saved(["+,push pop", "-,push", "+,pop"])).program.endswith("Out = pop\n")
    assert learn({"10": True, "01": False, "": False}).program.endswith('Out = "0"\n')
    assert learn(saved(['+,"a,"', "-,a", '-,",a"'])).program.endswith('Out = ","\n')


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["+,ab", "+,b", "", "-,a b"],
            r"`ab` is labelled `\+` at examples.csv:1 and `-` at examples.csv:4",
        ),
        (["-,", "+,ε", "+,a"], r"`\+` at examples.csv:2 and `-` at examples.csv:1"),
        (["+,a", "ab,+"], "examples.csv:2: `ab` is no label"),
        (["+,aab", "-,ab ba"], "examples.csv:1: `aab` could be a word, .* at examples.csv:2"),
        (["+,a,b"], "not clear which of .* is the prompt"),
        (['+,"ab'], "not a line of CSV"),
        (["1 0 -> 0"], "add `--raspl`"),
        (["label,word"], "no examples"),
        (["+,"], "no letters"),
        (["+,a", "-,a\x07"], "examples.csv:2: .* cannot be a token"),
    ],
)
def test_bad_examples_are_named(lines, message):
    with pytest.raises(LengthgenError, match=message):
        learn(saved(lines))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"out": "examples.csv"}, "is an input"),
        ({"out": "."}, "choose another `--out`"),
        ({"alphabet": "a"}, "examples.csv:1: `b`"),
        ({"regex": "a*"}, "one thing to learn"),
        ({"timeout": float("nan")}, "timeout"),
        ({"pe": "rope"}, "position scheme"),
        ({"raspl": True}, "examples.csv:1: expected a context"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(LengthgenError, match=message):
        learn(saved(LINES), **options)
    assert Path("examples.csv").read_text() == "\n".join(LINES)


def test_a_tie_is_reported():
    learned = learn({word: label for word, label in MAJORITY.items() if len(word) % 2})
    assert learned.minimal
    answers = [
        lengthgen.run(crasp.parse(text), [learned.witness])[0].accepted
        for text in (learned.program, learned.rival)
    ]
    assert sorted(answers) == [False, True]
    assert learn(MAJORITY).rival is None


def test_a_likelier_fit_is_shown_beside_the_smallest():
    labelled = {(0,): True, (1,): False, (0, 0): True, (): False}
    search = Search(Grammar(("a", "b"), True), Examples(Vocabulary("ab"), labelled))
    search.climb(Budget())
    search.likeliest = tree_of(program("Out = #a > #b"))
    learned = _best_fit(search, labelled, Budget())
    assert (learned.program, learned.minimal) == ("ALPHABET: a b\nOut = a\n", True)
    assert (learned.rival, learned.witness) == ("ALPHABET: a b\nOut = #a > #b\n", ("b", "a"))


def test_positions_can_be_left_out():
    even = {"a" * n: n % 2 == 0 for n in range(3)}
    assert "%" in learn(even | {"aaa": False}).program
    assert lengthgen.check(crasp.parse(learn(even, pe="none").program)).needs == ()


def test_without_time_it_still_fits_and_claims_nothing():
    learned = learn(MAJORITY, timeout=1e-9)
    assert (learned.minimal, learned.size_at_least) == (False, 1)
    assert learned.exceptions == sum(MAJORITY.values())
    results = lengthgen.run(crasp.parse(learned.program), WORDS)
    assert [each.accepted for each in results] == list(MAJORITY.values())


def test_with_too_many_exceptions_nothing_is_written(cli):
    lines = [f"+,{''.join(word)}" for word in product("ab", repeat=10)]
    status, printed, complaint = cli(
        "learn", saved(lines), "--timeout", 1e-9, "--out", "p.crasp", "--json"
    )
    assert (status, json.loads(printed)["program"]) == (0, None)
    assert "Nothing was written" in complaint
    assert not Path("p.crasp").exists()


def test_a_program_is_minimized():
    learned = learn(target=program("Out = 2 * #a > #true & (#a > 0 | b)"))
    assert (learned.program, learned.minimal) == ("ALPHABET: a b\nOut = #a > #b\n", True)


@pytest.mark.parametrize("regex", ["a*", "[ab]*a", "(b*a){3}[ab]*", "([ab]{3})*"])
def test_the_ideal_learner_is_right_from_that_length_and_not_before(regex):
    found = learn(regex=regex, alphabet="ab")

    def is_sure_and_right(length):
        seen = {word: bool(re.fullmatch(regex, word)) for word in WORDS if len(word) <= length}
        learned = learn(seen, alphabet="ab")
        results = lengthgen.run(crasp.parse(learned.program), WORDS)
        is_right = [each.accepted for each in results] == [
            bool(re.fullmatch(regex, w)) for w in WORDS
        ]
        return is_right and learned.rival is None

    assert found.minimal
    assert is_sure_and_right(found.length)
    assert not is_sure_and_right(found.length - 1)
    rival = crasp.parse(found.rival)
    assert lengthgen.check(rival).size <= found.size
    wrong = [
        r.word
        for r in lengthgen.run(rival, WORDS)
        if r.accepted != bool(re.fullmatch(regex, "".join(r.word)))
    ]
    assert len(wrong[0]) == len(found.witness) == found.length


def test_a_tie_that_differs_only_on_long_words_sets_the_length():
    # `#a = 15` is as small as `#a > 14`, and no word of under 16 letters tells them apart.
    assert learn(target=program("Out = #a > 14")).length == 16


def test_an_undecided_comparison_proves_nothing(monkeypatch):
    monkeypatch.setattr(
        "lengthgen.synthesis.teachers.compare", lambda *_, **__: Outcome("unknown", "none")
    )
    task = resolve(None, regex="a*", alphabet="ab")
    ideal = ideal_learner(task, *_run_of(task))
    assert (ideal.length, ideal.program) == (None, None)
    assert "not found in time" in ideal.summary


def test_a_time_out_leaves_nothing_running(monkeypatch):
    monkeypatch.setattr("lengthgen.task.sources.crasp._SOLVER_SECONDS", 0.3)
    # To show that no word is accepted is to prove the square root of 2 irrational.
    target = diophantine("X^2 = 2Y^2, X > 0").program
    threads = threading.active_count()
    learned = learn(target=target, timeout=0.3)
    assert (learned.minimal, learned.size_at_least, learned.length) == (False, 1, None)
    busy = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - busy < 0.05
    assert threading.active_count() == threads


def test_a_target_without_an_alphabet_is_learnt_over_stated_letters():
    Path("some.cr").write_text('some = # "a" > 0\n')
    assert "on words over a," in learn(target="some.cr").summary
    learned = learn(target="some.cr", alphabet="ab", out="some.crasp")
    assert learned.program == "ALPHABET: a b\nOut = #a > 0\n"
    with pytest.raises(LengthgenError, match="declares its own alphabet"):
        learn(target="some.crasp", alphabet="abc")


def _run_of(task, train_length=10):
    from lengthgen.training.settings import plan_run
    from lengthgen.verdicts.verdict import verdict_on_run

    choices = RunOptions(train_length=train_length)
    settings = plan_run(task, "none", 0, choices)
    return settings, verdict_on_run(task, settings)


def test_a_study_says_when_training_is_too_short_for_the_ideal_learner():
    task = resolve(program("Out = #a > 2"))
    assert "up to length 10" in ideal_learner(task, *_run_of(task)).summary
    task = resolve("binary_majority")
    ideal = ideal_learner(task, *_run_of(task, 2))
    assert ideal.length == 3
    assert "too short" in ideal.summary
    assert ideal_learner(resolve("parity"), *_run_of(resolve("parity"))).summary is None


@pytest.mark.parametrize("name", ["dyck_1:recognition", "anbncn:recognition", "binary_majority"])
def test_targets_are_the_tasks_that_they_stand_for(name):
    task = resolve(name)
    labels = _target(task).short_words
    for length in (0, 3, 6):
        if task.has_length(length):
            for prompt, answer in zip(
                *task.draw(length, 30, np.random.default_rng(0), range(7)), strict=True
            ):
                assert labels[tuple(prompt)] == (
                    task.decode(prompt, answer).answer[0] in ("1", "accept")
                )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "sort"}, "not a language"),
        ({"regex": "(aa)*", "pe": "none"}, "no C-RASP program"),
    ],
)
def test_targets_without_a_program_are_refused(options, message):
    with pytest.raises(LengthgenError, match=message):
        learn(**options)


def test_each_raspl_line_has_the_value_that_the_language_gives_it():
    rng = np.random.default_rng(0)
    x = rng.integers(-3, 5, size=(4, 6))
    rows, places = np.nonzero(np.ones_like(x))
    for lines in next_lines({"x": x, "y1": x - 1}, {"0": 0, "EOS": -2}, rows, places):
        for line in rng.integers(len(lines.values), size=12):
            expected = _run(_source(["x - 1", lines.text(line)]), x)
            assert lines.values[line].tolist() == expected.ravel().tolist(), lines.text(line)


def test_the_shortest_raspl_program_for_boolean_and_gets_late_zeros_right():
    drawn = lengthgen.sample("boolean_and", length=20, count=200)
    learned = learn([(each.prompt, each.answer) for each in drawn], raspl=True, out="found.py")
    assert (learned.size, learned.minimal) == (1, True)
    assert lengthgen.check("found.py:program").ok

    late = 1 - np.eye(20, dtype=int)[15:]
    assert [each.output[-1] for each in lengthgen.run("found.py:program", late)] == [0] * 5
    assert resolve("boolean_and").baseline(20).answers(late).ravel().tolist() == [1] * 5


def test_induction_takes_two_lines():
    rng = np.random.default_rng(0)
    prompts = [(rng.permutation(9).tolist(), rng.integers(8)) for _ in range(40)]
    source, lines = shortest_program({(*p, p[n]): p[n + 1] for p, n in prompts}, Budget())
    assert lines == 2
    assert _run(source, np.array([[*range(30, 0, -1), 17]]))[0, -1] == 16


def test_contradictory_next_tokens_name_both_lines():
    with pytest.raises(
        LengthgenError, match=r"by 2 at examples\.csv:1 and by 3 at examples\.csv:2"
    ):
        learn(saved(["1 -> 0 2", "1 0 -> 3"]), raspl=True)


def test_the_program_is_not_written_over_the_labels_of_paired_files():
    Path("words.src").write_text("a\nb\n")
    Path("words.tgt").write_text("+\n-\n")
    with pytest.raises(LengthgenError, match="is an input, and would be lost"):
        lengthgen.learn("words.src", out="words.tgt", overwrite=True)
