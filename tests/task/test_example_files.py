"""Reading and writing files of examples."""

import json
import random
from pathlib import Path

import pytest

import lengthgen
from lengthgen import LengthgenError
from lengthgen.results.records import Example
from lengthgen.task.resolve import resolve
from lengthgen.task.sources.examples import cutting, rows, store
from lengthgen.task.sources.examples.writing import write_examples

SUMS = {"007+1": "008", "12+30": "42", "9+9": "18", "0+0": "0"}
LINES = [f"{prompt},{answer}" for prompt, answer in SUMS.items()]


def saved(text, name="data.csv", encoding="utf-8"):
    Path(name).write_bytes((text if isinstance(text, str) else "\n".join(text)).encode(encoding))
    return name


def read(name, **options):
    """Each prompt's answer, with spaces between the tokens."""
    examples = lengthgen.sample(name, min_length=0, length=300, count=100_000, **options)
    found = {" ".join(each.prompt): " ".join(each.answer) for each in examples}
    assert len(found) == len(examples)
    return found


def as_json(prompt="prompt", answer="answer", cut=str):
    return [json.dumps({"id": 1, prompt: cut(p), answer: cut(a)}) for p, a in SUMS.items()]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "a.csv",
            ["Sums, by hand", "", "sep=;", ",,", " PROMPT , Answer ,", ",,", *LINES, ",", ""],
        ),
        ("a.CSV", ["Input;Output", *(line.replace(",", ";") + ";" for line in LINES)]),
        ("a.tsv", ["source\ttarget", *(line.replace(",", "\t") for line in LINES)]),
        ("a.csv", ["prompt,answer", *("\xa0".join(line) for line in LINES)]),
        (
            "a.csv",
            ['"prompt","answer"', *('"' + line.replace(",", '", "') + '" ' for line in LINES)],
        ),
        ("a.csv", ["answer,text,prompt", *(f'{a},"two\nlines",{p}' for p, a in SUMS.items())]),
        ("a.csv", ["prompt,answer", *LINES[::-1], "\ufeffprompt,answer", *LINES]),
        ("a.csv", ["prompt,answer", *LINES[:2], "Prompt,ANSWER", *LINES[2:]]),
        ("a.jsonl", as_json()),
        ("a.jsonl", [*as_json("text")[:2], *(f'{{"text": 1, {e[1:]}' for e in as_json()[2:])]),
        ("a.ndjson", ["", *as_json("Question", "Completion", list)[:2], " ", *as_json()[2:]]),
    ],
)
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_files_are_read_as_people_save_them(name, lines, end, encoding):
    saved(end.join(lines), name, encoding)
    assert read(name) == {" ".join(p): " ".join(a) for p, a in SUMS.items()}
    assert (
        resolve(name).spec.digest == resolve(saved(["prompt,answer", *LINES], "b.csv")).spec.digest
    )


@pytest.mark.parametrize(
    "names", [("a.src", "a.tgt"), ("a.SOURCE", "a.target"), ("SRC-train.txt", "TRG-train.txt")]
)
def test_paired_files(names):
    saved("jump twice\n\nwalk\njump walk\n\n\n", names[0])
    saved("JUMP JUMP\n\nWALK\nε", names[1])
    assert read(names[0]) == {"jump twice": "JUMP JUMP", "walk": "WALK", "jump walk": ""}
    saved("JUMP JUMP\nWALK\nε", names[1])
    with pytest.raises(LengthgenError, match=f"{names[1]}:2: {names[0]} has nothing in this line"):
        read(names[0])


@pytest.mark.parametrize(
    ("lines", "format", "examples"),
    [
        (["sep=;", "# odd", "+;a", "-;"], "recognition", {"a": "accept", "": "reject"}),
        (["Text,Label", "ab,1", "#a,0"], "recognition", {"a b": "accept", "# a": "reject"}),
        (["prompt,answer", "a,TRUE", "b,false"], "recognition", {"a": "accept", "b": "reject"}),
        (["prompt,answer", "a,1", "b,0"], "label", {"a": "1", "b": "0"}),
        (["prompt,answer", "1,odd", "11,even"], "label", {"1": "odd", "1 1": "even"}),
        (["prompt,class", "a,007", "b,7"], "label", {"a": "007", "b": "7"}),
        (["text,label", "a,-1", "b,0", "c,1"], "label", {"a": "-1", "b": "0", "c": "1"}),
        (["word,sign", "a,+", "b,0", "c,-"], "label", {"a": "+", "b": "0", "c": "-"}),
        (["text,label", "a,1.0", "b,0.0"], "recognition", {"a": "accept", "b": "reject"}),
        (["text,label", "a,-1.0", "b,0.0"], "label", {"a": "-1.0", "b": "0.0"}),
        (["label,id,sentence", "1,17,a", "0,18,b"], "recognition", {"a": "accept", "b": "reject"}),
        (["label,mine", "even,", "even,11"], "label", {"": "even", "1 1": "even"}),
        (["prompt,label", "[ 1 2 ],a", "[ 1 [ ] ],b"], "label", {"[ 1 2 ]": "a", "[ 1 [ ] ]": "b"}),
        (["prompt,answer", "12 + 30,42", "12,12"], "label", {"12 + 30": "42", "12": "12"}),
        (["text,label", "1 20,a", "2 1,a", "30,b"], "label", {"1 20": "a", "2 1": "a", "30": "b"}),
        (["prompt,answer", "ab,ba", "a,a"], "plain", {"a b": "b a", "a": "a"}),
        (["prompt,answer", "ab,q0 q1", "a,q1"], "plain", {"a b": "q0 q1", "a": "q1"}),
        (["prompt,answer", "'-1,'=1", "'a,''+"], "plain", {"- 1": "= 1", "' a": "' +"}),
    ],
)
def test_answers_are_labels_or_sequences(lines, format, examples):
    assert (resolve(saved(lines)).spec.format, read("data.csv")) == (format, examples)


def test_json_keeps_numbers_as_typed_and_lists_as_cut():
    saved(['{"tokens": [10], "answer": 1.50}', '{"tokens": [1, 0], "answer": true}'], "a.jsonl")
    assert read("a.jsonl") == {"10": "1.50", "1 0": "true"}


def test_punctuation_in_a_json_list_is_meant():
    saved(['{"tokens": ["1,", "2"], "answer": "a"}'], "a.jsonl")
    assert read("a.jsonl") == {"1, 2": "a"}


def test_the_alphabet_settles_where_tokens_end():
    saved(["prompt,answer", "10,a", "11,b"])
    assert read("data.csv", alphabet="10 11") == {"10": "a", "11": "b"}
    with pytest.raises(LengthgenError, match=r"data.csv:3: `11`, token 1 .* not in the alphabet"):
        read("data.csv", alphabet="10 12")


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("a.tsv", ["ab\tba"], "a.tsv:1: .*\n.*names the columns `prompt` and `answer`"),
        ("a.csv", ["Words", "+,a"], "a.csv:1: `Words` does not start with a label"),
        ("a.csv", ["input,text,answer"], "a.csv:1: `input` and `text` could each be the prompt"),
        ("a.csv", ["prompt,answer,Answer"], "could each be the answer"),
        ("a.csv", ["label,id,mine", "1,17,a"], "names the columns `prompt` and `answer`"),
        ("a.csv", ["prompt,answer", "a,x", "answer,prompt", "y,b"], "a.csv:3: .* like a header"),
        ("a.csv", ["Words, labels", "word,label", "a,+"], "a.csv:2: this looks like a header"),
        ("a.csv", ["label,word", "odd,1", "From Monday"], "a.csv:3: `From Monday` has no prompt"),
        ("a.csv", ["id,label,text", "1,1,a", "Total,2,"], "a.csv:3: `2` has no prompt"),
        ("a.csv", ["answer,prompt", "ba,ab", "baa;aab"], "a.csv:3: `baa;aab` has no prompt"),
        ("a.tsv", ["prompt\tanswer", "3, 1, 2\t1"], "like a printed list"),
        ("a.csv", ["text,label", "a,1", "b,0", "c,NaN"], "a.csv:4: `NaN` could be a class"),
        ("a.csv", ["text,label", "a,1", "b,#N/A"], "what a spreadsheet made"),
        ("a.jsonl", ['{"text": "a", "label": ""}'], "a.jsonl:1: the label is missing"),
        ("a.csv", ["prompt,answer", "a,b,c"], "a.csv:2: this row has more cells"),
        ("a.csv", ["prompt,answer,note", "a,b,c,"], "a.csv:2: this row has more cells"),
        ("a.csv", ["prompt,answer", "a;b"], "a.csv:2: this row has fewer cells"),
        ("a.csv", ["prompt,answer", "a,b", "b,"], "a.csv:3: the answer is missing"),
        ("a.csv", ["prompt,answer", '"a,b', 'b",a'], "a.csv:2: the quotes .* on a later line"),
        ("a.csv", ["prompt,answer", "1.01E+11,1"], "a.csv:2: .* what a spreadsheet made"),
        ("a.csv", ["prompt,answer", "a,#NAME?"], "what a spreadsheet made"),
        ("a.csv", ["prompt,label", "a,Odd", "b,odd"], "a.csv:2 and `odd` at a.csv:3 could be one"),
        ("a.csv", ["prompt,label", "a,odd", "b,odd."], "could be one class or two"),
        ("a.csv", ["label,text", "x,a", "#y,b"], "a.csv:3: this could be a comment"),
        ("a.csv", ["prompt,answer", "a,aab", "b,ab ba"], "a.csv:2: `aab` could be a word"),
        ("a.csv", ["text,label", "1 20,a", "2 1,a", "120,b"], "a.csv:4: `120` could be a word"),
        ("a.csv", ["prompt,answer", "a b,b <eos>"], "`<eos>` marks a place"),
        ("a.csv", ["prompt,answer", "a," + "a" * 10_001], "10,001 tokens, and the limit"),
        ("a.csv", ["prompt,answer", *(f"{n} +,a" for n in range(10_001))], "10,000 distinct"),
        (
            "a.csv",
            ["prompt,answer", "ab,ba", "b,b", "a b,ab", "b,bb", "b,a"],
            "`ab` has the answer `ba` at a.csv:2 and `ab` at a.csv:4; 2 prompts in all",
        ),
        ("a.jsonl", ['{"prompt": "a", "answer": "b"}', "{"], "a.jsonl:2: this is not a line of"),
        ("a.jsonl", ["["], "a JSON array, which goes in a .json"),
        ("a.jsonl", ["7"], "is not an object"),
        ("a.jsonl", ['{"a":' * 100_000], "nested too deeply"),
        ("a.jsonl", ['{"x": "a", "y": "b"}'], "its fields are: `x` `y`"),
        ("a.jsonl", ['{"prompt": "a", "answer": null}'], "'answer' is null"),
        ("a.jsonl", ['{"prompt": [["a"]], "answer": 1}'], "neither text nor a list"),
        ("a.jsonl", ['{"prompt": ["a b", ""], "answer": 1}'], "'a b' cannot be a token"),
        ("a.jsonl", ['{"prompt": ["a "], "answer": 1}'], "'a ' cannot be a token"),
        ("a.jsonl", ['{"prompt": "\\ud800", "answer": 1}'], "a.jsonl:1: .* cannot be a token"),
        ("a.src", ["a"], "there is no a.tgt"),
        ("a.examples", ["a"], "is damaged"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(name, lines, message):
    with pytest.raises(LengthgenError, match=message):
        resolve(saved(lines, name))


@pytest.mark.parametrize(
    ("module", "limit"),
    [(rows, "MAX_EXAMPLES"), (rows, "MAX_CELL"), (cutting, "MAX_TOKENS_IN_A_COLUMN")],
)
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(LengthgenError, match=r"(limit of|up to) 3 "):
        resolve(saved(["prompt,answer", *LINES]))


def test_a_kept_copy_has_a_size_limit():
    with Path("a.examples").open("wb") as file:
        file.truncate(store.MAX_COPY_BYTES + 1)
    with pytest.raises(LengthgenError, match="limit of 1200 MB"):
        resolve("a.examples")


@pytest.mark.parametrize("letters", ["ab,\"'=", ["x", "10", "push", "-1"]], ids=str)
def test_reading_agrees_with_a_dictionary(letters, monkeypatch):
    monkeypatch.setattr(cutting, "_CHARACTERS_AT_ONCE", 50)
    rng = random.Random(0)
    prompts = [tuple(rng.choices(letters, k=rng.randrange(6))) for _ in range(600)]
    examples = [Example(prompt=each, answer=each[::-2]) for each in prompts]
    for name in ("a.csv", "a.tsv", "a.jsonl", "a.src"):
        write_examples(examples, Path(name))
        assert read(name) == {" ".join(each): " ".join(each[::-2]) for each in prompts}
        assert resolve(name).data.repeats == len(prompts) - len(set(prompts))


@pytest.mark.parametrize("name", ["new/a.jsonl", "a.csv", "a.tsv", "a.src"])
@pytest.mark.parametrize(
    "task",
    ["sort", "binary_majority", "dyck_1", "tomita_4", "parity:scratchpad", "addition:turing"],
)
def test_what_sample_writes_reads_back(task, name):
    examples = lengthgen.sample(task, min_length=1, length=4, count=40, out=name)
    assert len({len(each.prompt) for each in examples}) > 1
    expected = {" ".join(each.prompt): " ".join(each.answer) for each in examples}
    assert read(name, format="plain") == expected


def test_written_cells_are_no_formulas():
    examples = [Example(prompt=tuple(p), answer=("@",)) for p in ["=1", "+1", "'-", "1;=1"]]
    write_examples(examples, Path("a.csv"))
    assert Path("a.csv").read_text().splitlines()[1:] == [
        "'= 1,'@",
        "'+ 1,'@",
        "' -,'@",
        '"1 ; = 1","\'@"',
    ]


def test_sample_writes_nothing_that_would_be_misread_or_lost(cli):
    with pytest.raises(LengthgenError, match=r"other tokens\nhelp: write a \.jsonl"):
        lengthgen.sample("sort", length=1, count=20, out="a.csv")
    with pytest.raises(LengthgenError, match="which kind of file"):
        lengthgen.sample("sort", out="a.xlsx")
    assert not list(Path().iterdir())
    assert cli("sample", "sort", "--out", "a.src")[:2] == (0, "Wrote 5 examples to a.src.\n")
    with pytest.raises(LengthgenError, match="is an input"):
        lengthgen.sample("a.src", out="a.src")


def test_learn_reads_the_same_files():
    lengthgen.sample("binary_majority", min_length=1, length=6, count=200, out="a.jsonl")
    assert lengthgen.learn("a.jsonl", timeout=600).program.endswith('Out = #"1" > #"0"\n')
    with pytest.raises(LengthgenError, match=r"data.csv:2: the answer `008` neither accepts"):
        lengthgen.learn(saved(["prompt,answer", *LINES]))
    saved(["id,bits,even", "1,0,1", "2,1,0", "3,00,1", "4,11,0"])
    learned = lengthgen.learn("data.csv", prompt_column="bits", answer_column="even")
    assert learned.program.endswith('Out = "0"\n')
    with pytest.raises(LengthgenError, match="leave out `--target`"):
        lengthgen.learn(target="a.jsonl")
