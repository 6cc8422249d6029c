"""C-RASP programs that a function might be: well-known ones, and ones fitted to its answers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from lengthgen.automata.conformance import conformance_tests
from lengthgen.automata.graph import Letters
from lengthgen.automata.learner import LONGEST_TEST
from lengthgen.automata.moore import Moore
from lengthgen.core.budget import Budget
from lengthgen.core.seeds import Stream, generator
from lengthgen.core.vocabulary import EOS, SEP
from lengthgen.crasp import Builder, Expression, Program, all_of, count
from lengthgen.crasp import operators as op
from lengthgen.synthesis.example_files import MAX_LETTERS
from lengthgen.synthesis.grammar import Grammar
from lengthgen.synthesis.search import QUICK_WORK, Search, some_of
from lengthgen.synthesis.teachers import Examples
from lengthgen.synthesis.trees import Tree, joined, negation
from lengthgen.synthesis.writing import expression_of
from lengthgen.task.black_box.function import Function
from lengthgen.task.catalogue.copying import induction_program
from lengthgen.task.catalogue.majority import interleaved_program, majority_program
from lengthgen.task.catalogue.programs.neighbours import neighbour_is
from lengthgen.task.catalogue.sorting import bucket_sort_program
from lengthgen.task.layout import Continuation, Labels

_MOST_LABELS, _MOST_LETTERS = 4, 200
_LONGEST_AT_HAND, _LOCAL_STEPS = 24, 1_500
_LETTERS_TESTED = 3_000_000


def well_known_programs(function: Function, *, positions: bool) -> Iterator[Program]:
    """Those of the catalogue that one drawn example does not rule out, over this task's tokens."""
    letters = function.alphabet.tokens
    if function.task.layout != Continuation() or len(letters) > _MOST_LETTERS:
        return
    word = function.draws.short[-1]
    prompt, (answer, order) = (
        function.alphabet.decode(word),
        function([word, (*range(len(letters)),)]),
    )
    if answer is None:
        return
    if positions and answer == prompt and function.is_finite:
        yield induction_program(letters, letters, 1)
    if sorted(answer) == sorted(prompt) and order and sorted(order) == sorted(letters):
        yield bucket_sort_program(order)
    if len(answer) == 1 and answer[0] in letters:
        if positions and word[-1] in word[:-2] and prompt[word.index(word[-1]) + 1] == answer[0]:
            yield _recall_program(letters)
        yield majority_program(letters)
    if positions and len(letters) == 2 and len(answer) > 1 and function.has_bounded_answers:
        for ties in (None, *letters):
            yield interleaved_program(len(answer), letters, ties)


def _recall_program(letters: Sequence[str]) -> Program:
    """The token after the first occurrence of the prompt's last one."""
    builder = Builder([*letters, SEP])
    separator = builder.letter(SEP)
    for token, follows in neighbour_is(builder, letters, letters, left=False).items():
        if token is not None:
            builder.next(token, separator & (count(follows, back=1) == 1))
    builder.next(EOS, (count(separator) > 0) & ~separator)
    return builder.build()


@lru_cache(maxsize=4)
def fitted_program(function: Function, *, positions: bool) -> tuple[Program, str] | None:
    """For answers of one token. It is right on every word asked so far, and says how many."""
    layout = function.task.layout
    if function.is_finite or len(function.alphabet) > MAX_LETTERS:
        return None
    if not (isinstance(layout, Labels) or layout == Continuation()):
        return None
    if any(len(answer or ()) != 1 for answer in function(function.draws.all)):
        return None
    labels = _labelled_words(function)
    *names, last = sorted(set(labels.values()))
    trees: dict[str, Tree] = {}
    for name in names if len(names) < _MOST_LABELS else ():
        wanted = {word: label == name for word, label in labels.items()}
        if (tree := _fitted(function, wanted, positions=positions)) is None:
            return None
        trees[name] = tree
    if not trees:
        return None
    tested = f"{len(labels):,} words of up to {max(map(len, labels)):,} tokens"
    return _program(function, trees, last, positions=positions), tested


def _labelled_words(function: Function) -> dict[Letters, str]:
    """The words that refuted the learner's machines are among them, and make good tests."""
    anything = Moore(function.alphabet, [[0] * len(function.alphabet)], [()])
    tests = list(chain(*conformance_tests(anything, LONGEST_TEST, generator(Stream.CHECK))))
    function(tests)
    labels, letters = {}, 0
    for word in chain(function.draws.all, tests, reversed(function.known)):
        answer = function.known[word]
        if word and answer and len(answer) == 1 and word not in labels:
            labels[word] = answer[0]
            if (letters := letters + len(word)) > _LETTERS_TESTED:
                break
    return labels


def _fitted(function: Function, wanted: dict[Letters, bool], *, positions: bool) -> Tree | None:
    rng, grammar = generator(Stream.SEARCH), Grammar(function.alphabet.tokens, positions)
    search = Search(grammar, Examples(function.alphabet, wanted))
    search.climb(Budget(work=QUICK_WORK // 4))
    if search.best is None:
        short = {word: label for word, label in wanted.items() if len(word) <= _LONGEST_AT_HAND}
        search.guess_once(some_of(short, rng), rng, Budget(steps=_LOCAL_STEPS))
    return search.best


def _program(function: Function, trees: dict[str, Tree], last: str, *, positions: bool) -> Program:
    """The trees answer at the last letter, which is one place before a `<sep>`."""
    task = function.task
    is_marked = task.spec.read_at == "end" or not isinstance(task.layout, Labels)
    builder = Builder([*function.alphabet.tokens, *([SEP] if is_marked else [])])

    def test(tree: Tree) -> Expression:
        if not is_marked:
            return expression_of(tree)
        if positions:
            return count(expression_of(tree), back=1) == 1
        return expression_of(_without_separator(tree))

    tests = {
        name: builder.rule(f"Label{number}", test(tree))
        for number, (name, tree) in enumerate(trees.items(), start=1)
    }
    tests[last] = all_of(~each for each in tests.values())
    if accepted := task.program_outputs().get(None):
        builder.rule("Out", tests[min(accepted)])
        return builder.build()
    due = [] if isinstance(task.layout, Labels) else [builder.letter(SEP)]
    for name, holds in tests.items():
        builder.next(name, all_of([*due, holds]))
    for separator in due:
        builder.next(EOS, (count(separator) > 0) & ~separator)
    return builder.build()


def _without_separator(tree: Tree) -> Tree:
    """Its counts pass over `<sep>`."""
    operands = list(map(_without_separator, tree.operands))
    if isinstance(tree.operator, op.Count) and not isinstance(operands[0].operator, op.Letter):
        operands = [joined(op.And(), operands[0], negation(Tree(op.Letter(SEP))))]
    return Tree(tree.operator, *operands)
