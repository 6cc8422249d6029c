"""A table is read as its author meant, or refused with the cause."""

from itertools import product
from pathlib import Path

import pytest

import lengthgen
from lengthgen import LengthgenError

WORDS = ["".join(word) for length in (1, 2, 3) for word in product("ab", repeat=length)]
PARITY = ["prompt,label", *(f"{word},{['even', 'odd'][word.count('a') % 2]}" for word in WORDS)]


def read(lines, name="a.csv", **options):
    Path(name).write_text("\n".join(lines))
    examples = lengthgen.sample(name, min_length=0, length=30, count=999, **options)
    return {" ".join(each.prompt): " ".join(each.answer) for each in examples}


@pytest.mark.parametrize("row", ["aabb,even", "even,aabb", "aabb;even", "abc,odd", "abba,other"])
def test_a_row_above_the_header_is_not_dropped_as_a_title(row):
    with pytest.raises(LengthgenError, match=r"a\.csv:2: this could be an example"):
        read(["Parity, first try", row, *PARITY])


@pytest.mark.parametrize(
    ("lines", "column", "examples"),
    [
        (
            ["sequence,brackets,label", "1,(),1", "2,)(,0"],
            "brackets",
            {"( )": "accept", ") (": "reject"},
        ),
        (["source,question_text,answer", "web,1+1,2"], "question_text", {"1 + 1": "2"}),
        (["input,instruction,output", "a,b,c"], "instruction", {"b": "c"}),
        (["question,sum,answer", "1,1,a", "2,0,b", "3,2,b"], "sum", {"1": "a", "0": "b", "2": "b"}),
    ],
)
def test_a_doubtful_column_is_chosen_by_the_user(lines, column, examples):
    with pytest.raises(LengthgenError, match=f"--prompt-column.*the columns are: .*`{column}`"):
        read(lines)
    assert read(lines, prompt_column=column) == examples


def test_so_is_a_doubtful_answer_and_a_field_of_json():
    lines = ['{"text": "a", "response": "x", "expected_output": "y"}']
    with pytest.raises(LengthgenError, match="`response` and `expected_output` could each be"):
        read(lines, "a.jsonl")
    assert read(lines, "a.jsonl", answer_column="Expected_Output") == {"a": "y"}


def test_the_summary_names_the_columns(cli):
    Path("a.csv").write_text("id,Input,other,Output\n1,ab,x,b\n2,a,y,aa\n")
    assert "the columns `Input` and `Output`" in lengthgen.predict("a.csv").description
    printed = cli("predict", "a.csv", "--prompt-column", "other", "--answer-column", "id")[1]
    assert "the columns `other` and `id`" in " ".join(printed.split())


@pytest.mark.parametrize("cell", ["[12,7]", "[12, 7]", "['12', '7']", "(12, 7)", "[12  7]"])
def test_a_printed_list_gives_its_items(cell):
    lines = ["prompt,answer", f'"{cell}",[19]', "[3],[]"]
    assert read(lines) == {"12 7": "19", "3": ""}


def test_a_list_without_brackets_is_cut_as_the_user_says():
    lines = ["prompt,label", '"12,7",a', '"3,1",b']
    with pytest.raises(LengthgenError, match=r"a\.csv:2: `12,7` looks like a printed list"):
        read(lines)
    assert read(lines, tokens="list") == {"12 7": "a", "3 1": "b"}
    assert read(lines, tokens="characters") == {"1 2 , 7": "a", "3 , 1": "b"}


@pytest.mark.parametrize("heading", ["label", "answer"])
def test_a_number_is_one_class_however_it_is_spelt(heading):
    lines = [f"prompt,{heading}", "aab,1", "bba,2", "ab,1.0", "b,2.00", "a,+2", "bb,02"]
    expected = {"a a b": "1", "b b a": "2", "a b": "1", "b": "2", "a": "2"}
    assert read(lines[:-1]) == expected
    assert read(lines)["b b"].replace(" ", "") == "02"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("\u0395,even", "capital Greek epsilon"),
        ("a\uff42,odd", "full-width"),
        ("aaaa,\uff11", "full-width"),
        ("-,-", "unlike every other prompt"),
        ("---,---", "unlike every other prompt"),
        ("Total,14", "unlike every other prompt"),
        ("(letters),(class)", "unlike every other prompt"),
    ],
)
def test_a_slip_does_not_become_a_token(row, message):
    with pytest.raises(LengthgenError, match=rf"a\.csv:2: .*{message}"):
        read([PARITY[0], row, *PARITY[1:]])
