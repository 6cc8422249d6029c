"""The field's data sets and automata, in their own layouts and with their own splits."""

import gzip
import json
from itertools import accumulate, product
from pathlib import Path

import pytest

import lengthgen
from lengthgen import LengthgenError

WORDS = ["".join(word) for length in range(1, 8) for word in product("xy", repeat=length)]
SPACED = {" ".join(word): " ".join(word[::-1]) for word in WORDS}
MAJORITY = {" ".join(w): "accept" if w.count("x") > w.count("y") else "reject" for w in WORDS}
TINY = {"steps": 2, "model": {"layers": 1, "width": 8}}


def saved(name, lines):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def read(name, **options):
    examples = lengthgen.sample(name, min_length=0, length=60, count=999, **options)
    return {" ".join(each.prompt): " ".join(each.answer) for each in examples}


def tags(word):
    """At each letter, whether `x` leads so far."""
    return "".join("ny"[lead > 0] for lead in accumulate(1 if c == "x" else -1 for c in word))


def test_a_language_set_has_a_label_at_each_letter():
    for name, words in (("train_{}", WORDS[:62]), ("val_{}_bin1", WORDS[62:])):
        saved(f"set/{name.format('src')}.txt", words)
        saved(f"set/{name.format('tgt')}.txt", map(tags, words))
    verdict = lengthgen.predict("set")
    assert (verdict.format, verdict.read_at, verdict.prediction) == (
        "tagging",
        "last",
        "generalizes",
    )
    assert "fitted to the 62 training examples, of up to length 5" in verdict.reason
    assert lengthgen.predict("set/train_src.txt").format == "tagging"
    first, last = lengthgen.train("set", out="model", **TINY).scores
    assert (first.examples, last.examples, last.length_min) == (62, 192, 6)


def test_labels_that_could_be_a_written_answer_need_a_format():
    name = saved("a.csv", ["prompt,answer", *(f"{word},{tags(word)}" for word in WORDS)])
    with pytest.raises(LengthgenError, match=r"`a\.csv:tagging` .* `a\.csv:plain`"):
        read(name)
    assert read("a.csv:tagging") == read("a.csv:plain")
    assert read("a.csv:plain")["x y y"] == "y n n"


def test_a_split_column_is_the_split_and_its_length_is_found():
    rows = [(word, n) for word in WORDS[14:30] for n in (1, 2, 4)]
    lines = (f"{word}{n}\t{word * n}\t{'test' if n == 4 else 'train'}" for word, n in rows)
    trained = lengthgen.train(saved("a.tsv", ["prompt\tanswer\tsplit", *lines]), out="m", **TINY)
    found = [(each.length_min, each.length_max, each.examples) for each in trained.scores]
    assert found == [(1, 8, 32), (16, 16, 16)]
    assert "the answer's tokens, which is what separates" in lengthgen.predict("a.tsv").description


def test_test_files_are_the_tests(cli):
    lines = [f"IN: {prompt} OUT: {answer}" for prompt, answer in SPACED.items()]
    files = saved("a.txt", lines[:30]), saved("b.txt", lines[20:62]), saved("c.txt", lines[126:])
    printed = " ".join(cli("predict", files[0], "--test", files[1], "--test", files[2])[1].split())
    assert "`b` has 42 examples of lengths 4 to 5, 10 of them also in training" in printed
    assert "`c` has 128 examples of length 7, none of them also in training" in printed


def test_words_and_labels_in_two_files_with_the_empty_word():
    saved("flare/main.tok", ["", *MAJORITY])
    saved("flare/labels.txt", [0, *(int(label == "accept") for label in MAJORITY.values())])
    assert read("flare") == read("flare/main.tok") == MAJORITY | {"": "reject"}


@pytest.mark.parametrize(
    ("name", "lines", "examples"),
    [
        (
            "scan.txt",
            ["IN: hop thrice OUT: HOP HOP HOP", "IN: hop OUT: HOP"],
            {"hop thrice": "HOP HOP HOP", "hop": "HOP"},
        ),
        (
            "words.txt",
            [f"{w.replace(' ', '')}\t{str(a == 'accept').upper()}" for w, a in MAJORITY.items()],
            MAJORITY,
        ),
        (
            "cogs.tsv",
            [f"{p} .\t{a} , ;\tusual" for p, a in SPACED.items()],
            {f"{p} .": f"{a} , ;" for p, a in SPACED.items()},
        ),
        ("sums.txt", ["88+7=95", "1+0=1"], {"8 8 + 7": "9 5", "1 + 0": "1"}),
        (
            "bbh.json",
            [
                json.dumps(
                    {
                        "canary": "x",
                        "examples": [{"input": p, "target": a} for p, a in SPACED.items()],
                    }
                )
            ],
            SPACED,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_layouts_without_a_header(name, lines, examples):
    assert read(saved(name, lines)) == examples


def test_an_instruction_is_not_cut_into_words_unasked():
    records = ({"question": f"Turn it: {w}", "answer": w[::-1], "metadata": {}} for w in WORDS)
    name = saved("gym.jsonl", map(json.dumps, records))
    with pytest.raises(LengthgenError, match="`--tokens characters` or `--tokens words`"):
        read(name)
    assert read(name, tokens="characters")["T u r n ␣ i t : ␣ x y"] == "y x"


def test_nor_are_numbers_of_which_many_occur_once():
    terms = [10**digits + n for digits in (0, 1, 3, 4, 0) for n in range(20)]
    records = ({"question": f"Add: {n} + {n % 7} =", "answer": str(n + n % 7)} for n in terms)
    with pytest.raises(LengthgenError, match="`--tokens characters` or `--tokens words`"):
        read(saved("sums.jsonl", map(json.dumps, records)))


def test_compressed_files_parquet_and_workbooks_read_as_the_plain_file():
    rows = [("prompt", "answer"), *SPACED.items()]
    Path("a.csv.gz").write_bytes(gzip.compress("\n".join(map(",".join, rows)).encode()))
    assert read("a.csv.gz") == SPACED

    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"prompt": [each.split() for each in SPACED], "answer": list(SPACED.values())}
    parquet.write_table(arrow.table(columns), "a.parquet")
    assert read("a.parquet") == SPACED

    workbook = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    assert read("a.xlsx") == SPACED


AUTOMATA = {
    "lamp.att": "0\t1\tu\tu\n1\t0\td\td\n0",
    "lamp.dot": """digraph lamp {
        off [label=off, shape=doublecircle]; on [label=on];
        off -> on [label=u]; on -> off [label=d];
        __start0 [label="", shape=none]; __start0 -> off [label=""]; }""",
    "lamp.jff": """<?xml version="1.0" encoding="UTF-8" standalone="no"?><structure>
        <type>fa</type><automaton>
        <state id="0" name="off"><initial/><final/></state><state id="1" name="on"/>
        <transition><from>0</from><to>1</to><read>u</read></transition>
        <transition><from>1</from><to>0</to><read>d</read></transition>
        </automaton></structure>""",
    "automata_lib.json": """{"states": [1, 2], "input_symbols": ["u", "d"], "initial_state": 1,
        "transitions": {"1": {"u": 2}, "2": {"d": 1}}, "final_states": [1],
        "allow_partial": true}""",
    "triples.json": """{"alphabet": ["u", "d"], "states": ["lo", "hi"], "initial_state": "lo",
        "accepting_states": ["lo"], "transitions": [["lo", "u", "hi"], ["hi", "d", "lo"]]}""",
}


@pytest.mark.parametrize("name", AUTOMATA)
def test_an_automaton_is_a_task_and_an_operand(name):
    saved(name, [AUTOMATA[name]])
    assert lengthgen.equiv(name, regex="(ud)*").verdict == "equivalent"
    assert lengthgen.sample(f"{name}:next", length=4, count=1)[0].prompt == tuple("udud")
