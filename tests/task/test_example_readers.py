"""The layouts of other tools: what is read, what is refused, and their limits."""

import datetime
import gzip
import json
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

import lengthgen
from lengthgen import LengthgenError
from lengthgen.results.data_spec import DataSpec
from lengthgen.task.resolve import resolve
from lengthgen.task.sources.examples import rows
from lengthgen.task.sources.examples.reading import read_examples

PAIRS = [{"input": "ab", "target": "ba"}, {"input": "a", "target": "aa"}]
READ = {"a b": "b a", "a": "a a"}


def saved(name, text):
    Path(name).write_text(text)
    return name


def read(name, **options):
    examples = lengthgen.sample(name, min_length=0, length=30, count=99, **options)
    return {" ".join(each.prompt): " ".join(each.answer) for each in examples}


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.json", json.dumps(PAIRS, indent=1), {}),
        ("a.json", "\n".join(map(json.dumps, PAIRS)), {}),
        ("a.json", json.dumps({"train": PAIRS[:1], "test": PAIRS[1:]}), {}),
        ("a.json", json.dumps({"name": "x", "data": PAIRS}), {}),
        ("a.txt", "# Reversal\nin: a b  out: b a\nIN:\ta\tOUT:\ta a\n", {}),
        ("a.txt", "ab = ba\na=aa", {}),
        ("a.tsv", "ab\tba\na\taa\nab\tba\n", {}),
        ("a.csv", "ba,7,ab\naa,8,a\n", {"prompt_column": 3, "answer_column": "1"}),
        ("a.csv", "answer,text\nba,ab\naa,a\n", {"prompt_column": "2", "answer_column": "1"}),
        ("a.tsv", "x\ty\nab\tba\nX\tY\na\taa\n", {"prompt_column": "x", "answer_column": "y"}),
        ("a.data", "prompt,answer\nab,ba\na,aa", {"reader": "table"}),
        ("a.txt", "\n".join(map(json.dumps, PAIRS)), {"reader": "jsonl"}),
    ],
)
def test_layouts(name, text, options):
    assert read(saved(name, text), **options) == READ


def test_a_label_is_told_from_a_word_of_the_same_digits():
    assert read(saved("a.txt", "1\tTRUE\n0\tFALSE\n#0\tFALSE")) == {
        "1": "accept",
        "0": "reject",
        "# 0": "reject",
    }
    assert read(saved("a.txt", "1,0\n0,01")) == {"0": "accept", "0 1": "reject"}


def test_answers_may_be_cut_in_another_way_than_prompts():
    name = saved("a.csv", "prompt,answer\n12 + 30,42\n1 + 2,3")
    assert read(name, answer_tokens="characters") == {"12 + 30": "4 2", "1 + 2": "3"}


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a.tsv", "commands\tactions\nhop hop\tH H\nhop\tH", {}, "a.tsv:1: .*`commands` `actions`"),
        ("a.tsv", "1\tab\n2\tb\n3\tbb", {}, "a.tsv:2: `2` is no label"),
        ("a.tsv", "7\tab\n8\tb\n9\tbb", {}, "numbers the rows"),
        ("a.tsv", "a b\tb\tsame\na\tb\tother\nb\tb\tsame", {}, "not clear which"),
        ("a.tsv", "a\tTRUE\nb\tFALSE\nab\tTRUE\nbb\tmaybe", {}, "a.tsv:4: `maybe` is no label"),
        ("a.csv", "ab,ba\na,aa", {}, "not clear which"),
        ("a.csv", "+,a\n-;b", {}, "a.csv:2: `-;b` has no prompt"),
        ("a.csv", "x,y\na,b", {"prompt_column": "z"}, "this line has: `x` `y`"),
        ("a.csv", "a,b", {"prompt_column": 1, "answer_column": 3}, "numbers 1 to 2"),
        ("a.csv", "x,y\na,b", {"prompt_column": "x", "answer_column": "x"}, "both the prompt"),
        ("a.txt", "IN: a OUT: b\nIN: b", {}, "a.txt:2: .* not of the form `IN:"),
        ("a.txt", "1+1=2\n1+2=2+1=3", {}, "a.txt:2: .* not of the form `prompt=answer`"),
        ("a.txt", "1+1=2\n1+2=3;", {}, "a.txt:2: .* spreadsheet's separator"),
        ("a.txt", "1+1=2", {"prompt_column": "x"}, "has no columns"),
        ("a.json", json.dumps({"a": PAIRS, "b": PAIRS}), {}, "no one list of examples"),
        ("a.json", json.dumps([*PAIRS, {"input": "b"}]), {}, "a.json, example 3: .* lacks"),
        ("a.jsonl", '{"text": "a", "text": "b", "label": 1}', {}, "given twice"),
        ("a.jsonl", '{"text": "a", "label": NaN}', {}, "'label' is null"),
        ("a.csv", "prompt,answer\na,b", {"tokens": "letters"}, "unknown `tokens`"),
        ("a.csv.gz", "prompt,answer\na,b", {}, "cannot unpack a.csv.gz"),
        ("a.parquet", "prompt,answer\na,b", {}, "as Parquet|extra"),
        ("a.xlsx", "prompt,answer\na,b", {}, "as a workbook|extra"),
    ],
)
def test_what_is_not_clear_is_refused(name, text, options, message):
    with pytest.raises(LengthgenError, match=f"(?s){message}"):
        resolve(saved(name, text), **options)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("1\n0", r"main\.tok:3: labels\.txt has nothing .* 3 and 2"),
        ("1\n0\n1\n1", r"labels\.txt:4"),
    ],
)
def test_paired_files_of_unequal_length_are_named(labels, message):
    saved("labels.txt", labels)
    with pytest.raises(LengthgenError, match=message):
        resolve(saved("main.tok", "a\n\na b\n"))


def workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    return book


def test_a_workbook_is_read_as_it_shows():
    lines = [["Parity"], [], ["Word", "Label"], [101, True], ["0 1", False], [11, "true"]]
    book = workbook(notes=[["by hand"]], words=lines)
    book["words"]["A6"].number_format = "000"
    book.save("a.xlsx")
    assert read("a.xlsx") == {"1 0 1": "accept", "0 1": "reject", "0 1 1": "accept"}


def test_a_workbook_may_have_a_sheet_for_each_split():
    header = ["prompt", "answer"]
    workbook(Train=[header, ["a", "aa"]], Test=[header, ["ab", "ba"]]).save("a.xlsx")
    assert (read("a.xlsx"), list(resolve("a.xlsx").inputs)) == (READ, ["test"])
    workbook(one=[header, ["a", "aa"]], two=[header, ["ab", "ba"]]).save("a.xlsx")
    with pytest.raises(LengthgenError, match="several sheets"):
        read("a.xlsx")


@pytest.mark.parametrize("cell", [datetime.date(2024, 1, 2), 1011011101101101101, "#NAME?"])
def test_what_a_workbook_made_of_a_cell_is_refused(cell):
    workbook(words=[["prompt", "answer"], [cell, "a"]]).save("a.xlsx")
    with pytest.raises(LengthgenError, match=r"`words`, row 2: .* a spreadsheet made"):
        read("a.xlsx")


def test_a_workbook_with_entities_is_refused():
    workbook(words=[["prompt", "answer"], ["ab", "a"]]).save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("a.xlsx", "w") as changed:
        for name in plain.namelist():
            doctype = b'<!DOCTYPE x [<!ENTITY e "ab">]>' if "sheet2" in name else b""
            changed.writestr(name, doctype + plain.read(name).replace(b">ab<", b">&e;<"))
    with pytest.raises(LengthgenError, match="EntitiesForbidden"):
        read("a.xlsx")


def parquet_of(prompts):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"prompt": prompts, "label": [1] * len(prompts)})
    parquet.write_table(table, "a.parquet", compression="zstd")
    return Path("a.parquet")


def test_a_limit_holds_for_what_a_file_expands_to(monkeypatch):
    Path("a.csv.gz").write_bytes(gzip.compress(b"+,a\n" * 300_000))
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1_000_001)
    pytest.importorskip("openpyxl")
    for path in (Path("a.csv.gz"), Path("a.xlsx"), parquet_of(["a" * 1_000_001])):
        with pytest.raises(LengthgenError, match=f"content of {path} is larger than .* 1 MB"):
            read_examples(path, DataSpec(), 1_000_000)
    monkeypatch.setattr(rows, "MAX_CHARACTERS", 10_000)
    with pytest.raises(LengthgenError, match="row 11: a column passes the limit"):
        resolve(parquet_of(["a" * 1_000] * 50))


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.csv.gz"])
def test_a_damaged_binary_file_is_read_or_refused(name):
    parquet_of([[1, 20], [3]])
    assert read("a.parquet") == {"1 20": "accept", "3": "accept"}
    workbook(words=[["prompt", "label"], ["ab", 1]]).save("a.xlsx")
    Path("a.csv.gz").write_bytes(gzip.compress(b"prompt,label\nab,1"))
    rng, whole, read_count = random.Random(name), Path(name).read_bytes(), 0
    for _ in range(60):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        Path(name).write_bytes(data)
        with suppress(LengthgenError):
            read_count += bool(resolve(name))
    assert 0 < read_count < 60
