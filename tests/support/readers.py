"""A small file of each format, and what it means to the function that reads it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import lengthgen
from lengthgen import crasp, turing
from lengthgen.api.learn.next_token_examples import next_tokens
from lengthgen.api.run import MAX_WORDS_BYTES
from lengthgen.automata import dfa_file, regex_list
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.core import files, user_code
from lengthgen.crasp.program import MAX_PROGRAM_BYTES
from lengthgen.experiments import grid
from lengthgen.synthesis.example_files import MAX_EXAMPLES_BYTES
from lengthgen.task.sources.examples.files import MAX_FILE_BYTES
from lengthgen.turing.machine_file import MAX_MACHINE_BYTES

WORDS = ["é", "é 007", "007 é é", "007"]
BALANCE = 'ALPHABET: "é" "007"\nOut = #"é" - #"007"'


class Reader(NamedTuple):
    text: str
    meaning: Callable[[str], object]
    expected: object
    max_bytes: int


def _program(name):
    return [each.accepted for each in lengthgen.run(name, WORDS)]


def _python(name):
    return lengthgen.run(f"{name}:f", "1 2 3")[0].output


def _words(name):
    return [each.output for each in lengthgen.run(crasp.parse(BALANCE), words_file=name)]


def _regexes(name):
    automata = [regex_to_dfa(pattern) for _, pattern in regex_list.read_regexes(name)]
    return [(each.alphabet.tokens, len(each)) for each in automata]


def _dfa(name):
    dfa = dfa_file.parse_dfa(files.read_source(name, max_bytes=dfa_file.MAX_DFA_BYTES))
    return dfa.alphabet.tokens, len(dfa)


def _machine(name):
    machine = turing.load(name)
    return machine.input, {case: tuple(rule) for case, rule in machine.rules.items()}


def _sweep(name):
    read = grid.read_grid(name)
    cells = [
        (each.get("regex"), each.get("train_length"), each.get("model"), seeds)
        for combinations, seeds in read.tables
        for each in combinations
    ]
    return cells, read.slurm.minutes


def _examples(name):
    examples = lengthgen.sample(name, min_length=0, length=9, count=99)
    return {" ".join(each.prompt): " ".join(each.answer) for each in examples}


def _copies(name):
    Path(name).with_suffix(".tgt").unlink(missing_ok=True)
    Path(name).with_suffix(".tgt").hardlink_to(name)
    return _examples(name)


EXAMPLES = {"é 007": "007 é", "007": "7"}
READERS = {
    "p.crasp": Reader(
        'ALPHABET: "é" "007"\nMore = 2 * #"é" - 1 >= #"007"\nOut = More & !"007" | false\n',
        _program,
        [True, False, True, False],
        MAX_PROGRAM_BYTES,
    ),
    "p.cr": Reader(
        '#import pred\nn = (#[pred] "é")\nok = (n >= 1) && "007"\n',
        _program,
        [False, True, False, False],
        MAX_PROGRAM_BYTES,
    ),
    "p.py": Reader(
        'from lengthgen.raspl import *\ndef f(x):\n    return (x <= 2) * len("é007") - x\n',
        _python,
        (3, 2, -3),
        user_code.MAX_PYTHON_BYTES,
    ),
    "words.txt": Reader(
        "é 007\n007\n007 é é\n", _words, [(1, 0), (-1,), (-1, 0, 1)], MAX_WORDS_BYTES
    ),
    "regexes.txt": Reader(
        "(éb)*\n007\n[a-c]+|d\n",
        _regexes,
        [(("b", "é"), 3), (("0", "7"), 5), (("a", "b", "c", "d"), 4)],
        regex_list.MAX_REGEX_FILE_BYTES,
    ),
    "d.json": Reader(
        '{"start": "007", "accept": ["007"],\n'
        '"transitions": {"007": {"é": 7}, "7": {"007": "007"}}}\n',
        _dfa,
        (("007", "é"), 3),
        dfa_file.MAX_DFA_BYTES,
    ),
    "d.att": Reader("0 1 é é\n1\t0\t007\n0\n", _dfa, (("007", "é"), 3), dfa_file.MAX_DFA_BYTES),
    "d.dot": Reader(
        'digraph {\ni -> s\ni [shape=none]\ns [peripheries=2]\ns -> 7 -> s [label="é,007"]}\n',
        _dfa,
        (("007", "é"), 2),
        dfa_file.MAX_DFA_BYTES,
    ),
    "d.jff": Reader(
        "<structure><type>fa</type>\n<state id='0'><initial/><final/></state>\n"
        "<transition><from>0</from><to>0</to><read>é7</read></transition></structure>\n",
        _dfa,
        (("7", "é"), 3),
        dfa_file.MAX_DFA_BYTES,
    ),
    "m.tm": Reader(
        "input: é 007\nstart: go\nhalt: end\ngo é -> go 007 R\ngo 007 -> end 7 S\n",
        _machine,
        (("é", "007"), {("go", "é"): ("go", "007", "R"), ("go", "007"): ("end", "7", "S")}),
        MAX_MACHINE_BYTES,
    ),
    "s.toml": Reader(
        'regex = ["é*", "007"]\ntrain_length = 8\nmodel.layers = 1\n[slurm]\nminutes = 30\n',
        _sweep,
        ([(regex, 8, {"layers": 1}, [0, 1, 2]) for regex in ("é*", "007")], 30),
        files.MEGABYTE,
    ),
    "e.csv": Reader(
        "Title\nprompt,answer,note\né 007,007 é,x\n007,7,\n", _examples, EXAMPLES, MAX_FILE_BYTES
    ),
    "e.tsv": Reader("Output\tInput\n007 é\té 007\n7\t007\n", _examples, EXAMPLES, MAX_FILE_BYTES),
    "e.jsonl": Reader(
        '{"prompt": ["é", "007"], "answer": "007 é"}\n{"text": "007", "output": 7}\n',
        _examples,
        EXAMPLES,
        MAX_FILE_BYTES,
    ),
    "e.txt": Reader(
        "+,é 007\n# note\n-,007\n", _examples, {"é 007": "accept", "007": "reject"}, MAX_FILE_BYTES
    ),
    "e.json": Reader(
        '{"examples": [\n{"input": "é 007", "target": "007 é"},\n{"input": "007", "target": 7}]}\n',
        _examples,
        EXAMPLES,
        MAX_FILE_BYTES,
    ),
    "scan.txt": Reader(
        "IN: é 007 OUT: 007 é\nIN: 007 OUT: 7\n", _examples, EXAMPLES, MAX_FILE_BYTES
    ),
    "sums.txt": Reader("é 007=007 é\n007=7\n", _examples, EXAMPLES, MAX_FILE_BYTES),
    "cogs.tsv": Reader("007\t7\né 007\t007 é\n", _examples, EXAMPLES, MAX_FILE_BYTES),
    "e.src": Reader("é 007\n007\n", _copies, {"é 007": "é 007", "007": "007"}, MAX_FILE_BYTES),
    "next.txt": Reader(
        "# é\n1 007 -> 7 0\n", next_tokens, {(1, 7): 7, (1, 7, 7): 0}, MAX_EXAMPLES_BYTES
    ),
}
