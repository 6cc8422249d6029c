"""Comments in a list of words are not run, and words are not taken for comments."""

from pathlib import Path

import pytest

import lengthgen


def words_run(text):
    Path("more.cr").write_text('more = #"x" > #"y"\n')
    Path("words.txt").write_text(text)
    return [" ".join(each.word) for each in lengthgen.run("more.cr", words_file="words.txt")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("// these pass\nx x y\n\n// these do not\nx y y\n", ["x x y", "x y y"]),
        ("x\n//x y\n# from the paper\n# x y\n", ["x", "# x y"]),
        ("x / y\n// with slashes\n/ / x\n", ["x / y", "/ / x"]),
    ],
)
def test_comments_are_skipped(text, words):
    assert words_run(text) == words


def test_a_line_that_could_be_either_is_named():
    with pytest.raises(lengthgen.LengthgenError, match=r"words\.txt:2: .* could be a comment"):
        words_run("x/y\n//x\n")
