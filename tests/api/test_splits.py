"""A user's own split, other ways to count length, and labels at each position."""

import json
import re
import runpy
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support.samples import ROOT

import lengthgen
from lengthgen import LengthgenError
from lengthgen.task.layout import UNSCORED
from lengthgen.task.lengths import bins_for, planned_lengths
from lengthgen.task.resolve import build, resolve, resolve_all
from lengthgen.task.sources.examples import tagging

WORDS = ["".join(word) for length in range(1, 8) for word in product("ab", repeat=length)]
SHORT, LONG = WORDS[:62], WORDS[62:]
PAGE = ROOT / "docs" / "public-data.md"
TINY = {"steps": 2, "model": {"layers": 1, "width": 8}}


def table(name, words, answer=lambda word: word[::-1], **columns):
    rows = [["prompt", "answer", *columns]]
    rows += [[w, answer(w), *(str(each(w)) for each in columns.values())] for w in words]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(",".join(row) + "\n" for row in rows))
    return name


def trained_words(task, train_length=None):
    among, rng = range(1, (train_length or task.train_length) + 1), np.random.default_rng(0)
    drawn = (task.draw(length, 600, rng, among) for length in task.mixture(among))
    return {task.alphabet.spell(row[row != UNSCORED]) for each in drawn for row in each.prompts}


def words_by_bin(task, train_length=None):
    bins = bins_for(task, *planned_lengths(task, train_length, None))
    rng = np.random.default_rng(0)
    pieces = (task.test_examples(each, 9_999, rng, held_out=each is bins[0]) for each in bins)
    return [{task.alphabet.spell(row) for _, e in each for row in e.prompts} for each in pieces]


def test_training_rows_are_trained_on_and_never_become_tests():
    train, test = SHORT[::2], SHORT[1::2] + LONG
    task = resolve(table("a.csv", train), test=table("b.csv", test))
    assert trained_words(task) == set(train)
    assert words_by_bin(task) == [set(SHORT[1::2]), set(LONG)]
    assert trained_words(task, 4) == {word for word in train if len(word) <= 4}
    assert set().union(*words_by_bin(task, 4)) == set(test)


def test_a_training_length_beyond_the_training_rows_is_refused():
    with pytest.raises(LengthgenError, match="go up to length 5"):
        lengthgen.train(table("a.csv", SHORT), test=table("b.csv", LONG), train_length=6, out="m")


def test_the_page_on_scan_shows_what_a_data_set_like_it_gives():
    runpy.run_path(str(ROOT / "benchmarks" / "scan_like.py"))["write"](Path("set"))
    (shown,) = re.findall(r"The split is the given one.*?```", PAGE.read_text("utf-8"), re.DOTALL)
    assert resolve("set").description.endswith(" ".join(shown.strip("`").split()))


def test_validation_rows_fill_only_a_first_bin_that_has_no_tests():
    parts = {"Train": SHORT[::2], "dev": SHORT[1::2] + LONG[::2], "test": LONG[1::2]}
    split = {word: name for name, words in parts.items() for word in words}
    task = resolve(table("a.csv", WORDS, split=split.get))
    assert words_by_bin(task) == [set(SHORT[1::2]), set(LONG[1::2])]
    assert task.stress_tests == ("dev", "test")
    assert words_by_bin(task.with_inputs("dev"))[1] == set(LONG[::2])
    assert resolve("a.csv", split_column="none").data.split is None


@pytest.mark.parametrize(
    ("files", "tests"),
    [
        (["tasks_train_length.txt", "tasks_test_length.txt"], ["tasks_test_length"]),
        (
            ["SL.2.1_Train.txt", "SL.2.1_Dev.txt", "SL.2.1_TestLA.txt"],
            ["SL.2.1_Dev", "SL.2.1_TestLA"],
        ),
        (["train.tsv", "gen.tsv", "train_100.tsv", "notes.txt"], ["gen"]),
        (
            ["data/train-00000-of-00001.csv", *(f"data/test-0000{n}-of-00002.csv" for n in (0, 1))],
            ["test"],
        ),
    ],
)
def test_a_folder_is_read_as_it_is_published(files, tests):
    table(f"set/{files[0]}", SHORT)
    for name in files[1:]:
        table(f"set/{name}", LONG)
    task = resolve("set")
    assert (trained_words(task), list(task.inputs)) == (set(SHORT), tests)


def test_flares_folder():
    for folder, words in (("set", SHORT), ("set/datasets/test", LONG)):
        Path(folder).mkdir(parents=True)
        Path(folder, "main.tok").write_text("\n".join(map(" ".join, words)))
        Path(folder, "labels.txt").write_text("\n".join(str(len(word) % 2) for word in words))
        Path(folder, "num-edits.txt").write_text("0")
    assert words_by_bin(resolve("set")) == [set(SHORT), set(LONG)]
    assert (
        resolve("set/main.tok", test="set/datasets/test").spec.digest == resolve("set").spec.digest
    )


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"set/train_a.csv": {}, "set/train_b.csv": {}}, {}, "several training sets"),
        ({"set/a.csv": {}, "set/b.csv": {}}, {}, "no training set"),
        ({"a.csv": {"split": len}}, {}, "do not say which rows to train on"),
        ({"a.csv": {"split": lambda w: ["train", "trian"][len(w) % 2]}}, {}, "could be a test"),
        ({"a.csv": {"split": lambda w: "train"[len(w) * 5 - 5 :]}}, {}, "a.csv:4: the split is"),
        ({"a.csv": {"split": lambda w: "x" if w == "a" else "train"}}, {}, "a.csv:2: `x` could be"),
        ({"a.csv": {}, "b.csv": {"split": lambda w: "train"}}, {"test": "b.csv"}, "for training"),
        ({"a.csv": {}}, {"split_column": "part"}, "no column `part`"),
        ({"a.csv": {}}, {"length_of": "depth"}, "a column `depth`"),
        ({"a.csv": {"depth": str}}, {"length_of": "depth"}, "a.csv:2: `depth` is no whole number"),
    ],
)
def test_a_split_or_a_length_that_is_not_clear_is_refused(files, options, message):
    for name, columns in files.items():
        table(name, SHORT, **columns)
    with pytest.raises(LengthgenError, match=message):
        resolve(Path(next(iter(files))).parts[0], **options)


def test_a_test_that_contradicts_training_is_named():
    with pytest.raises(LengthgenError, match=r"`ba` at a\.csv:5 and `ab` at b\.csv:2"):
        resolve(table("a.csv", SHORT), test=table("b.csv", ["ab"], str))


def test_tokens_that_training_lacks_are_named_with_their_lines():
    test = table("b.csv", [*LONG[:20], "abcabc", *LONG[20:], "cabcab"])
    assert "`c` at b.csv:22" in lengthgen.predict(table("a.csv", SHORT), test=test).warnings[-1]


def count_of_a(word):
    return word.count("a")


def test_a_length_may_be_a_column_and_is_then_found():
    label = lambda word: ["even", "odd"][count_of_a(word) % 2]  # noqa: E731
    words = {True: [], False: []}
    for word in WORDS:
        words[count_of_a(word) <= 3].append(word)
    train, test = (table(f"{k}.csv", each, label, depth=count_of_a) for k, each in words.items())
    task = resolve(train, test=test)
    assert "is the column `depth`, which is what separates" in task.description
    batch = task.batch(2, 50, np.random.default_rng(0), range(1, 4))
    sizes = batch.sizes()
    assert len(set(sizes)) > 2
    for tokens, targets, size in zip(*batch, sizes, strict=True):
        word = "".join(task.vocabulary.decode(tokens[1:size]))
        assert (count_of_a(word), task.vocabulary.tokens[targets[size - 1]]) == (2, "even")


def test_without_a_split_a_fifth_of_each_length_is_held_out():
    records = ({"prompt": w, "answer": w[:2], "about": {"n": count_of_a(w)}} for w in WORDS)
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
    task = resolve("a.jsonl", length_of="about.n")
    trained, (first, *_) = trained_words(task, 3), words_by_bin(task, 3)
    assert sorted([*trained, *first]) == sorted(w for w in WORDS if 1 <= count_of_a(w) <= 3)
    assert len(first) == 31
    assert {len(word) for word in first} >= {5, 6, 7}
    assert resolve("a.jsonl", length_of="both").data.lengths.max() == 9


def test_each_test_file_is_scored_on_its_own_and_the_copy_keeps_the_split():
    tests = [table("set/near.csv", SHORT[40:]), table("set/far.csv", LONG)]
    trained = lengthgen.train(table("set/a.csv", SHORT[:50]), test=tests, out="out", **TINY)
    scored = {
        test.inputs: [(b.length_min, sum(each.examples for each in b.by_length)) for b in test.bins]
        for test in trained.run.stress_tests
    }
    assert scored == {"near": [(1, 22)], "far": [(6, 192)]}
    assert "10 of them also in training" in trained.run.stress_tests[0].description
    shutil.rmtree("set")
    assert lengthgen.eval("out") == list(trained.scores)
    assert lengthgen.eval("out", inputs="far", lengths="6")[0].examples == 64
    (copy,) = Path("out/tasks").glob("*.examples")
    assert words_by_bin(resolve(copy)) == [set(SHORT[40:]), set(LONG)]
    with pytest.raises(LengthgenError, match="leave out `--test`"):
        resolve(copy, test=copy)


def test_a_run_that_ignored_the_split_column_still_finds_its_examples():
    table("a.csv", WORDS, split=lambda word: "train" if word in SHORT else "test")
    stored = resolve("a.csv", split_column="none").spec.model_copy(update={"data": None})
    assert build(stored).spec == stored


def last_two(word):
    return "".join("xyz"[word[max(0, n - 2) : n].count("a")] for n in range(1, len(word) + 1))


@pytest.mark.parametrize(
    ("first", "read_at", "expected"),
    [
        ("", None, "<bos> a:y b:y"),
        ("", "end", "<bos> <sep> a <sep>:y b <sep>:y"),
        ("x", None, "<bos> <sep>:x a <sep>:y b <sep>:y"),
        ("x", "last", "<bos> a:y b:y"),
    ],
)
def test_each_label_is_read_at_its_position(first, read_at, expected):
    name = table("a.csv", WORDS, lambda word: first + last_two(word))
    task = resolve(name, format="tagging", read_at=read_at)
    row = next(n for n in range(6) if task.data.prompts.spell(n) == "ab")
    (tokens,), (targets,) = task.layout.batch(task.examples(np.array([row])), task.vocabulary)
    names = [*(f":{token}" for token in task.vocabulary.tokens), ""]
    found = (
        task.vocabulary.tokens[n] + names[label] for n, label in zip(tokens, targets, strict=True)
    )
    assert " ".join(found) == expected


def test_a_program_is_fitted_to_several_labels():
    def sign(word):
        leads = np.cumsum([1 if letter == "a" else -1 for letter in word])
        return "".join("zpn"[n] for n in np.sign(leads))

    name = table("a.csv", WORDS, sign)
    verdict = lengthgen.predict(f"{name}:tagging", train_length=5)
    assert verdict.prediction == "generalizes"
    (result,) = lengthgen.run(lengthgen.crasp.parse(verdict.program), "abbaa")
    assert "".join(label for (label,) in result.output) == sign("abbaa")

    table(name, WORDS, lambda word: sign(word)[:-1] + ("p" if word == "b" * 7 else sign(word)[-1]))
    verdict = lengthgen.predict(f"{name}:tagging", train_length=5)
    assert (verdict.prediction, "wrong on `bbbbbbb`" in verdict.witness) == ("unknown", True)


def test_labels_that_depend_on_later_tokens_are_refused():
    with pytest.raises(LengthgenError, match=r"agree up to position 1, but their labels"):
        resolve(table("a.csv", WORDS), format="tagging")


def test_the_search_for_unlike_labels_agrees_with_a_dictionary():
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(40):
        words = [str(word) for word in rng.choice(WORDS[2:], 8, replace=False)]
        labels = {word: list(last_two(word)) for word in words}
        labels[words[0]][rng.integers(len(words[0]))] = "x"
        seen = {(w[: n + 1], tag) for w in words for n, tag in enumerate(labels[w])}
        data = resolve(table("a.csv", words, lambda w: " ".join(labels[w])), format="plain").data  # noqa: B023
        outcomes.add(is_causal := len(seen) == len(dict(seen)))
        assert (tagging.usual_format(data) is None) == is_causal
    assert outcomes == {True, False}


def test_a_format_for_several_tasks_reaches_the_file_that_needs_it():
    tasks = resolve_all([table("a.csv", WORDS, last_two), "sort"], [], format="tagging")
    assert [task.spec.format for task in tasks] == ["tagging", "plain"]
