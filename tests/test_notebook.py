"""Results as Jupyter shows them."""

import json
import pickle
import shutil
from html.parser import HTMLParser

import pytest
from support.samples import DYCK, ROOT

import lengthgen
from lengthgen import crasp, turing
from lengthgen.results.record import Record
from lengthgen.results.rows import Rows

MARKUP = "<img/src=x>`</code><img>`$x$"


class Shown(HTMLParser):
    """The tags, the text and the table rows of a result. Every tag must be closed in order."""

    def __init__(self, result):
        super().__init__()
        self.open, self.tags, self.text, self.rows, self.lit = [], set(), "", [], []
        self.feed(result._repr_html_())
        assert not self.open
        self.rows = [[" ".join(cell.split()) for cell in row] for row in self.rows]

    def handle_starttag(self, tag, attributes):
        self.open.append(tag)
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            if ("class", "lit") in attributes:
                self.lit.append((len(self.rows) - 1, len(self.rows[-1])))
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data
        if {"td", "th"} & {*self.open}:
            self.rows[-1][-1] += data


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/stored/study-v2", tmp_path_factory.mktemp("n") / "s")
    study = lengthgen.report(folder)
    (finding,) = study.findings
    search = lengthgen.falsify(min(folder.glob("runs/*")), queries=2_000)
    return {
        "study": study.model_copy(update={"unfinished": {"run": "not finished yet"}}),
        "finding": finding.model_copy(update={"searches": {0: search}}),
        "search": search,
        "trained": lengthgen.TrainedModel(directory="m", scores=study.scores, run=finding.runs[0]),
        "run": finding.runs[0],
        "bin": finding.runs[0].bins[-1],
        "sweep": lengthgen.sweep({"task": "parity", "steps": [5, 6]}, dry_run=True),
        "score": study.scores[0].model_copy(update={"settings": {"model": "mine"}}),
        "verdict": lengthgen.predict(regex="(aa)*"),
        "advice": lengthgen.advise(regex="[ab]*b"),
        "different": lengthgen.equiv(regex=["a{3,}", "a{4,}"]),
        "subset": lengthgen.equiv(regex=["a{4,}", "a{3,}"], relation="subset"),
        "word": lengthgen.run(crasp.parse(DYCK), "lrrl", trace=True)[0],
        "check": lengthgen.check(crasp.parse(DYCK + "Unused = l\n")),
    }


def with_markup(value):
    """The same result, with markup in every text."""
    if isinstance(value, Record):
        return value.model_copy(update={name: with_markup(each) for name, each in value})
    if isinstance(value, dict):
        return {with_markup(key): with_markup(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return tuple(map(with_markup, value))
    return value + MARKUP if isinstance(value, str) else value


def test_users_text_stays_text_in_every_view(results):
    for name, result in results.items():
        alone, listed = Shown(with_markup(result)), Shown(Rows([with_markup(result)] * 2))
        assert "img" not in alone.tags | listed.tags, name
        assert "<img/src=x>" in alone.text, name
    program = turing.TuringProgram(tokens=[MARKUP], sample=lambda *_: [], step=lambda _: None)
    assert Shown(program.trace([MARKUP] * 2)).rows == [["0", MARKUP, MARKUP]]


def test_a_study_shows_every_seed_and_what_was_left_out(results):
    shown, finding = Shown(results["study"]), results["finding"]
    assert shown.rows[1][:4] == ["majority.crasp", "learned", "generalizes", finding.outcome]
    assert [row[0].split()[1] for row in shown.rows if row[0].startswith("seed")] == ["0", "1"]
    assert ["run", "not finished yet"] in shown.rows
    assert finding.verdict.program in shown.text


def test_scores_are_a_list_and_a_table():
    scores = lengthgen.eval(lambda word: word[:2], task="copy_letters", lengths="1-2,3", examples=9)
    assert [row[:3] for row in Shown(scores).rows] == [
        ["lengths", "examples", "exact match"],
        ["1-2", "9", "100%"],
        ["3-3", "9", "0%"],
    ]
    assert pickle.loads(pickle.dumps(scores)) == [*scores]


def test_a_trace_has_a_row_for_each_rule(results):
    assert Shown(results["word"]).rows[1:] == [
        ["token", *"lrrl"],
        ["Dip", *"..T."],
        ["Out", *".T.."],
    ]


def test_advice_and_equivalence_show_their_evidence(results):
    advice = results["advice"]
    assert [row[0] for row in Shown(advice).rows[1:]] == [
        *map(str, range(1, len(advice.suggestions) + 1)),
        "given",
    ]
    assert Shown(results["different"]).rows[-2:] == [["a{3,}", "accepts"], ["a{4,}", "rejects"]]
    assert "a subset" in Shown(results["subset"]).text
    assert "equivalent" not in Shown(results["subset"]).text


def test_any_other_record_is_a_table_of_its_fields(results):
    assert ["length_min", str(results["bin"].length_min)] in Shown(results["bin"]).rows


def test_a_turing_trace_marks_what_changed():
    lines = turing.load(ROOT / "examples/increment.tm").trace("8")
    shown = Shown(lines)
    assert shown.rows[0] == ["0", "_", "walk:8", "_"]
    assert shown.lit == [(1, 2), (1, 3), (2, 2), (2, 3), (3, 2)]
    assert json.loads(json.dumps(lines))[-1] == ["_", "done:9", "_"]


def test_large_results_are_cut_and_say_so():
    (result,) = lengthgen.run(crasp.parse(DYCK), "lr" * 5_000, trace=True)
    assert "and 9,901 more columns" in Shown(result).text
    assert len(Rows([result] * 1_000)._repr_html_()) < 100_000
    shown = Shown(turing.load(ROOT / "examples/increment.tm").trace("1" * 200))
    assert (len(shown.rows), shown.rows[-2], shown.rows[-1][0]) == (51, ["⋮"], "202")


def test_a_search_shows_its_error_alone_and_in_a_finding(results):
    error = results["search"].counterexample
    for name in ("search", "finding"):
        rows = Shown(results[name]).rows
        assert ["right", *error.answer] in rows
        assert ["model", *error.predicted] in rows


def test_every_list_of_records_has_a_view():
    words = lengthgen.run(crasp.parse(DYCK), ["lr", "rl"])
    assert Shown(words).text.split()[-6:] == ["accept", "l", "r", "reject", "r", "l"]
    assert "a b c  ->  {a,b}" in Shown(lengthgen.sample("anbncn:next", length=3, count=1)).text
    assert Shown(lengthgen.tasks()).rows[0][0] == "binary_majority"
