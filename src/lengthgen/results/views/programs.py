"""Programs that were run, checked, compared or learned."""

from collections.abc import Sequence

from lengthgen.core.vocabulary import EMPTY_WORD
from lengthgen.core.wording import listing, shorten
from lengthgen.results.programs import Answer, Bound, Equivalence, Learned, Runs
from lengthgen.results.records import ProgramCheck, WordResult
from lengthgen.results.views.blocks import (
    Badge,
    Cell,
    Code,
    Each,
    Group,
    Line,
    Listing,
    Lit,
    Paragraph,
    Table,
    Tokens,
    View,
    facts,
    line,
    spell,
    spell_word,
    view,
    view_of_list,
)

_MOST_RUNS = 40
_LONGEST_WORD = 200
_RELATIONS = {
    "equal": ("equivalent", "different"),
    "subset": ("a subset", "not a subset"),
    "superset": ("a superset", "not a superset"),
    "empty": ("empty", "not empty"),
}


@view.register
def _word(result: WordResult) -> View:
    if result.trace is None or not result.word:
        return [_answer_line(result)]
    rows: list[list[Cell]] = [["token", *map(Code, result.word)]]
    for name, values in result.trace.items():
        rows.append([name, *(Lit("T") if each is True else spell(each) for each in values)])
    header = ["position", *map(str, range(len(result.word)))]
    return [Group([_answer_line(result), Table(rows, header, left=1, style="grid")])]


@view_of_list.register
def _words(first: WordResult, results: Sequence[WordResult]) -> View:
    return [Each(results) if first.trace else Group([_answer_line(each) for each in results])]


def _answer_line(result: WordResult) -> Line:
    said = result.output if result.generated is None else result.generated
    if said is None:
        word = shorten(spell_word(result.word[:_LONGEST_WORD]), _LONGEST_WORD)
        return line(Badge("accept" if result.accepted else "reject"), "  ", Code(word))
    remark = ["  (cut off)"] if result.cut_off else []
    return line(Tokens(result.word), "  ->  ", Tokens(said), *remark)


@view.register
def _check(result: ProgramCheck) -> View:
    problems = (Listing(problem.text, indented=False) for problem in result.problems)
    return [*problems, *check_summary("the program", result)]


def check_summary(name: str, result: ProgramCheck) -> View:
    measures = {"rules": result.rules, "size": result.size, "depth": result.depth}
    rows = {label: str(value) for label, value in measures.items() if value is not None}
    status = "ok" if result.ok else "not ok"
    if result.kind == "rasp-l":
        status = "RASP-L" if result.ok else "not RASP-L"
    elif rows:
        features = {
            "periodic": f"periodic (period {result.period})",
            "local": f"local ({result.look_back} back)",
        }
        needs = ", ".join(features.get(each, each) for each in result.needs or ()) or "none"
        rows = {"kind": str(result.kind), **rows, "positions": needs}
    return [Group([line(Code(name), f": {status}"), facts(rows)])]


@view.register
def _learned(result: Learned) -> View:
    program = Listing(result.program, indented=False) if result.program else None
    return [program, Paragraph(result.summary)]


@view.register
def _equivalence(result: Equivalence) -> View:
    names = [shorten(name) for name in result.sides]
    title: list[Cell] = [Code(" against ".join(names)), ": ", Badge("unknown")]
    if result.verdict != "unknown":
        holds, fails = _RELATIONS.get(result.relation, _RELATIONS["equal"])
        title[2:] = (
            Badge(holds if result.verdict == "equivalent" else fails),
            f", method {result.method}",
        )
    rows: list[tuple[Cell, Cell]] = [("alphabet", Code(listing(result.alphabet)))]
    if result.witness is not None:
        rows += [("witness", Code(_runs(result.witness))), ("length", f"{result.length:,}")]
        rows += zip(map(Code, names), map(_answer, result.answers or ()), strict=True)
    searched = [line("Searched:"), *(line(f"  {each}") for each in result.searched)]
    parts: View = [Line(title), Table(rows), Paragraph(result.reason)]
    return [Group([*parts, *(searched if result.searched else ())])]


def _runs(witness: Runs) -> str:
    runs = [letter if count == 1 else f"{letter}^{count}" for letter, count in witness]
    rest = f" ... ({len(runs):,} runs; `--json` has all)" if len(runs) > _MOST_RUNS else ""
    return " ".join(runs[:_MOST_RUNS]) + rest or EMPTY_WORD


def _answer(answer: Answer) -> Cell:
    if isinstance(answer, bool):
        return Badge("accepts" if answer else "rejects")
    return Code(spell(answer))


@view.register
def _bound(result: Bound) -> View:
    positions = f" with positions ({', '.join(result.needs)})" if result.needs else ""
    rows: dict[str, Cell] = {"fragment": result.fragment + positions}
    for field in ("size", "depth", "precision", "girth"):
        if (value := getattr(result, field)) is not None:
            rows[field] = f"{value:,}"
    rows |= {"against": shorten(result.against), "bound": result.at_most or "none computable"}
    return [
        Group([facts(rows), Paragraph(result.reason), Paragraph(f"{result.source}.", "Source")])
    ]
