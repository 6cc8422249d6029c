"""A file means the same however it was saved, or else the message names the cause."""

import codecs
import re
import unicodedata
from pathlib import Path

import pytest
from support.readers import READERS
from support.samples import DYCK, written

import lengthgen
from lengthgen import LengthgenError, crasp
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core.errors import LengthgenWarning
from lengthgen.core.files import read_source

every_format = pytest.mark.parametrize("name", READERS)

SAVED = {
    "clean": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
    "joined files": lambda text: text.replace("\n", "\n\ufeff").encode("utf-8-sig"),
    "blank rows": lambda text: ("\n" + text.replace("\n", " \n\n \t\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "thin spaces": lambda text: text.replace(" ", "\u2009\u200b").encode(),
    "detached accents": lambda text: unicodedata.normalize("NFD", text).encode(),
    "curly quotes": lambda text: re.sub(r'"(.*?)"', r"“\1”", text).encode(),
    "code fence": lambda text: f"```text\n{text}```\n".encode(),
}


def edited(name, changes):
    text = READERS[name].text
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new) if old else new + text
    return READERS[name].meaning(written(name, text))


@every_format
def test_every_way_of_saving_gives_the_same_result(name):
    for way, save in SAVED.items():
        Path(name).write_bytes(save(READERS[name].text))
        assert READERS[name].meaning(name) == READERS[name].expected, way


@pytest.mark.parametrize("text", ["D∧Fc", "εb\u00d7b", "aßb\u03b1b", "# coding: cp1252\né"])
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert read_source(written("a.txt", text), max_bytes=100).text == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (codecs.BOM_UTF8, "is empty"),
        ("a b".encode("utf-16-le"), "UTF-16 with a byte-order mark"),
        ("a b".encode("utf-16")[:-1], "not text"),
        (codecs.BOM_UTF8 + b"a \xe9", "not text"),
        ("a\0".encode("utf-16"), "not text"),
        (b"PK\3\4\0\0", "not text"),
        ("「あ」、いいえ。".encode("shift-jis"), "not text"),
    ],
)
def test_what_is_no_text_is_refused(data, cause):
    Path("p.crasp").write_bytes(data)
    with pytest.raises(LengthgenError, match=f"p.crasp .*{cause}"):
        crasp.load("p.crasp")


@every_format
def test_every_reader_has_a_size_limit(name):
    with Path(name).open("wb") as file:
        file.truncate(READERS[name].max_bytes + 1)
    with pytest.raises(LengthgenError, match=f"limit of {READERS[name].max_bytes // 10**6} MB"):
        READERS[name].meaning(name)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("p.crasp", {">=": "≥", "!": "¬", "&": "∧", "|": "\u2228", "-": "\u2212", "*": "·"}),
        ("p.crasp", {">=": "⩾", " = ": " := ", "false": "⊥", "*": "\u00d7"}),
        ("p.crasp", {"ALPHABET": "Alphabet", "Out": "OUT", "false\n": "false;\n"}),
        ("p.cr", {">=": "≥", "&&": "∧"}),
        ("p.py", {"<=": "≤", " - ": " \u2212 ", " * ": " \u2217 "}),
        ("p.py", {'len("é007")': 'len("≤≥≠“")  \\\n', "<=": "≤"}),
        ("p.py", {'"é007"': "\u2018é007\u2019"}),
        ("regexes.txt", {"*": "\u2217", "|": "\u2223", "+": "\u207a", "-": "\u2212"}),
        ("regexes.txt", {"": "# From table 1\n// of the paper\n"}),
        ("d.json", {"start": "Start", "accept": "FINAL_STATES"}),
        ("m.tm", {"->": "→", "start": "Start", " R": " r"}),
        ("s.toml", {"regex": "Regex", "train_length": "Train-Length", "[slurm]": "[SLURM]"}),
        ("s.toml", {"model.layers": "Model.Layers", "minutes": "Minutes"}),
    ],
)
def test_a_papers_notation_and_other_letter_case(name, changes):
    assert edited(name, changes) == READERS[name].expected


@pytest.mark.parametrize(
    ("name", "header"), [("words.txt", "Words"), ("words.txt", '"input"'), ("regexes.txt", "REGEX")]
)
def test_a_header_is_skipped_aloud(name, header):
    with pytest.warns(LengthgenWarning, match=f"{name}:1: `{header}` is skipped"):
        assert edited(name, {"": f"{header}\n"}) == READERS[name].expected


def test_a_warning_goes_to_standard_error(cli):
    program, words = written("p.crasp", "ALPHABET: a b\nOut = b"), written("w.txt", "word\nb")
    assert cli("run", program, "--words", words) == (
        0,
        "accept  b\n",
        "warning: w.txt:1: `word` is skipped as a header\n",
    )


def test_a_word_that_reads_like_a_header_is_kept():
    program = crasp.parse("ALPHABET: d o r w\nOut = d")
    results = lengthgen.run(program, words_file=written("w.txt", "word\ndrow\n"))
    assert [each.accepted for each in results] == [True, False]


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("p.crasp", {"": "Balanced words\n"}, r"p.crasp:1:10.*`// ...` for a title"),
        ("p.crasp", {"": "# Balanced words\n"}, "p.crasp:1:1.*a comment starts with `//`"),
        ("p.crasp", {'"é" "007"\n': "a;b\n"}, "not semicolons"),
        ("p.py", {"(x <= 2)": "x ≤ 2 ∧ x ≥ 0"}, r"p.py:3:\d+.*`\(...\) & \(...\)`"),
        ("p.py", {"(x <= 2)": "¬x"}, "`not` for one value"),
        ("words.txt", {"": "My test words\n"}, "words.txt:1.*if this line is a title"),
        ("words.txt", {"007\n": "007;\n"}, "`007;`, token 2"),
        ("words.txt", {"\n007\n": "\n7\n"}, "words.txt:2: `7`"),
        ("regexes.txt", {"": "Tomita\n"}, "regexes.txt:1.*looks like a title"),
        ("regexes.txt", {"": "Table 1 (left)\n"}, "has a space"),
        ("regexes.txt", {"\n": ";\n"}, "regexes.txt:1.*spreadsheet's separator"),
        ("regexes.txt", {"007": ",,"}, "regexes.txt:2.*spreadsheet's separator"),
        ("regexes.txt", {"007": '"a{1,2}"'}, "regexes.txt:2: the quotes"),
        ("regexes.txt", {"|": "\u222a"}, r"for union write `\|`"),
        ("regexes.txt", {"|d": "|\u03f5"}, "for the empty word"),
        ("regexes.txt", {"007": "Σ*a"}, "for any letter"),
        ("regexes.txt", {"007": "a²"}, "number of repeats"),
        ("regexes.txt", {"007": "¬a"}, "complement"),
        ("d.json", {"": "A door\n"}, "d.json:1:1.*remove any title"),
        ("d.json", {"": "// A door\n"}, "no comments"),
        ("d.json", {'"007"]': '"007",]'}, "remove the comma"),
        ("d.json", {'"': "'"}, "double quotes"),
        ("d.json", {'"start": "007"': '"start": 007'}, "leading zero"),
        ("m.tm", {"": "My machine\n"}, "m.tm:1:1.*a title or a comment"),
        ("m.tm", {"é 007\n": "é;007\n"}, "semicolons"),
        ("s.toml", {"": "My sweep\n"}, "line 1, column 4.*a title or a comment"),
        ("s.toml", {"= 8": "= 008"}, "line 2, column 17.*leading zero"),
        ("s.toml", {"": 'task = "C:\\Users\\p.crasp"\n'}, "single quotes"),
        ("s.toml", {"": "Regex = 'a'\n"}, "`regex` is set twice"),
    ],
)
def test_what_is_ambiguous_is_named(name, changes, cause):
    with pytest.raises(LengthgenError, match=re.compile(cause, re.DOTALL)):
        edited(name, changes)


def test_a_sign_that_the_alphabet_names_is_a_letter():
    assert len(regex_to_dfa("a∧\u2217", "a∧\u2217")) == len(regex_to_dfa("abc")) == 5


def test_a_sign_in_a_toml_string_is_kept():
    cells, _ = edited("s.toml", {'["é*", "007"]': r"['a\', '≤']"})
    assert [regex for regex, *_ in cells] == ["a\\", "≤"]


def test_words_from_a_paper():
    assert lengthgen.run(crasp.parse(DYCK), "\u03f5")[0].word == ()
    assert lengthgen.run(crasp.parse('Out = "\u03f5"'), "\u03f5")[0].accepted
    assert lengthgen.run(lambda x: x + 1, "\u22123 2")[0].output == (-2, 3)


def test_next_rules_in_other_letter_case():
    program = crasp.parse('alphabet: a next\nNext a = next\nnext "next" = a')
    assert lengthgen.run(program, "a next")[0].output == (("next",), ("a",))
