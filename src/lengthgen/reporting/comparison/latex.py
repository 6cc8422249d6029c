"""The table for pdflatex, with booktabs as its only package. Users' text stays text."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import TypeVar

from lengthgen.core.wording import elided
from lengthgen.results.comparison import Comparison, Row
from lengthgen.results.views.comparisons import caption, footnotes, lengths, shown

T = TypeVar("T")

_MOST_COLUMNS, _MOST_ROWS = 4, 15
"""What fits on a page of the `article` class. A larger table is cut into several."""
_TASK_CHARACTERS, _METHOD_CHARACTERS, _NOTE_CHARACTERS = 20, 13, 400
_LONGEST_NAME = 60
_BREAKS_AFTER = " _:/|,+"

_IN_PROSE = {
    **{each: rf"\{each}" for each in "%&#$"},
    "\u2013": "--",
    "→": r"$\rightarrow$",
    "≥": r"$\geq$",
    "†": r"$\dagger$",
    "\u00d7": r"$\times$",
}
_SET_AS_CODE = '\\{}_^~<>|"`'
"""The default encoding has these only in its typewriter font."""
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))


def code(text: str) -> str:
    r"""In typewriter type, where every ASCII character is at its own code in any font encoding.

    >>> print(code("a_é{ε"))
    \texttt{a\symbol{95}\'{e}\symbol{123}<U+03B5>}
    """
    return rf"\texttt{{{''.join(map(_code_character, text))}}}"


def _code_character(character: str) -> str:
    if character.isascii() and character.isprintable():
        is_safe = character.isalnum() or character in " ()*+./:;=@[]"
        return character if is_safe else rf"\symbol{{{ord(character)}}}"
    match tuple(unicodedata.normalize("NFD", character)):
        case (letter, accent) if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
            return rf"\{_ACCENTS[accent]}{{{letter}}}"
    return f"<U+{ord(character):04X}>"


def prose(text: str) -> str:
    """Our own sentences, in which `this` is a user's name for something."""
    parts = text.split("`")
    return "".join(
        r"\allowbreak".join(map(code, _lines(part, _TASK_CHARACTERS)))
        if place % 2
        else "".join(map(_prose_character, part))
        for place, part in enumerate(parts)
    )


def _prose_character(character: str) -> str:
    is_plain = character.isascii() and character.isprintable() and character not in _SET_AS_CODE
    return _IN_PROSE.get(character) or (character if is_plain else code(character))


def _lines(text: str, width: int) -> Iterator[str]:
    """Broken after punctuation where there is some."""
    while len(text) > width:
        cut = max(text.rfind(each, 1, width) for each in _BREAKS_AFTER) + 1 or width
        yield text[:cut]
        text = text[cut:]
    yield text


def _stacked(lines: Sequence[str], align: str, anchor: str = "t") -> str:
    if len(lines) == 1:
        return lines[0]
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{body}\end{{tabular}}"


def _name(text: str, width: int) -> list[str]:
    return [code(each.strip()) for each in _lines(elided(text, _LONGEST_NAME), width)]


def _small(text: str) -> str:
    return rf"{{\scriptsize {prose(text)}}}"


def _parts(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few as possible, and of about one size."""
    count = -(-len(items) // most)
    size = -(-len(items) // count)
    return [items[start : start + size] for start in range(0, len(items), size)]


def render_table(comparison: Comparison) -> str:
    blocks = _parts(range(len(comparison.methods)), _MOST_COLUMNS)
    pieces = [(rows, columns) for rows in _parts(comparison.rows, _MOST_ROWS) for columns in blocks]
    lines = [r"% Written by lengthgen. Needs \usepackage{booktabs}."]
    for number, (rows, columns) in enumerate(pieces):
        text = caption(comparison) if number == 0 else "Methods compared, continued."
        lines += [
            r"\begin{table*}[tp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{prose(text)}}}\smallskip",
            *_tabular(comparison, rows, columns),
            *_notes(comparison, rows, columns, is_last=number == len(pieces) - 1),
            r"\end{table*}",
        ]
    return "\n".join(lines) + "\n"


def _tabular(comparison: Comparison, rows: Sequence[Row], columns: Sequence[int]) -> list[str]:
    heads = (_name(comparison.methods[each], _METHOD_CHARACTERS) for each in columns)
    header = " & ".join(["Task", *(_stacked(each, "c", "b") for each in heads)])
    body = "\n\\addlinespace\n".join(_row(comparison, row, columns) for row in rows)
    return [
        rf"\begin{{tabular}}{{@{{}}l{'c' * len(columns)}@{{}}}}",
        r"\toprule",
        rf"{header} \\",
        r"\midrule",
        body,
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _row(comparison: Comparison, row: Row, columns: Sequence[int]) -> str:
    upper, lower = [_stacked(_name(row.title, _TASK_CHARACTERS), "l", "b")], [_small(lengths(row))]
    for column in columns:
        cell = shown(comparison, row, row.entries[column])
        score = rf"\textbf{{{cell.score}}}" if cell.is_best else prose(cell.score)
        if cell.mark:
            score += _superscript(cell.mark)
        upper.append(f"{score} {_small(cell.interval)}" if cell.interval else score)
        lower.append(_small(cell.details) if cell.details else "")
    return "\n".join(rf"{' & '.join(each)} \\" for each in (upper, lower))


def _superscript(mark: str) -> str:
    return rf"\textsuperscript{{{prose(mark)}}}"


def _notes(
    comparison: Comparison, rows: Sequence[Row], columns: Sequence[int], *, is_last: bool
) -> list[str]:
    marks = {shown(comparison, row, row.entries[each]).mark for row in rows for each in columns}
    texts = [
        f"{_superscript(mark)}{prose(elided(text, _NOTE_CHARACTERS))}."
        for mark, text in footnotes(comparison)
        if mark in marks
    ]
    if is_last:
        texts += map(prose, comparison.notes)
    if not texts:
        return []
    return [r"\par\smallskip", r"\parbox{\linewidth}{\scriptsize\raggedright", *texts, "}"]


def render_preview(table: str, figures: Sequence[str]) -> str:
    """A document that shows the files with these names as a paper would."""
    lines = [
        r"\documentclass[twocolumn]{article}",
        r"\usepackage[margin=0.85in]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\extrafloats{1000}",
        r"\begin{document}",
        *(rf"\noindent\includegraphics{{{name}}}\par\medskip" for name in figures),
        rf"\input{{{table}}}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
