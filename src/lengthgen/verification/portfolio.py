"""Takes turns among the methods, with growing effort, until one settles the question."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from lengthgen.core.budget import Budget, OutOfBudgetError
from lengthgen.verification.alphabets import letters_of, reconcile
from lengthgen.verification.automaton import search_automaton
from lengthgen.verification.normal_form import FALSE
from lengthgen.verification.outcome import Outcome
from lengthgen.verification.question import Relation, Side, kind_of
from lengthgen.verification.sampling import sample_words
from lengthgen.verification.search import Search, Strategy, Turns

_MOST_EFFORT = 2**20


def compare(
    left: Side,
    right: Side,
    *,
    seconds: float,
    relation: Relation = "equal",
    letters: Sequence[str] | None = None,
    empty_word: bool = True,
    shorten: bool = True,
) -> Outcome:
    """Compare two programs or automata on all words over `letters`, by default their own.

    `empty_word=False` leaves that word out. With `shorten=False`, any witness will do.
    """
    budget = Budget(seconds)
    letters = reconcile([letters_of(left), letters_of(right)], letters)
    try:
        search = Search((left, right), relation, letters, budget, shorten=shorten)
        # A count has a value at each position, and so none on the empty word.
        if empty_word and kind_of(left) != "count" and search.consider((), "short-words"):
            return search.outcome()
    except OutOfBudgetError:
        return Outcome("unknown", "none")
    if search.question.goal == FALSE:
        return Outcome("equivalent", "normal-form")
    _settle_interruptibly(search)
    return search.outcome()


def _settle_interruptibly(search: Search) -> None:
    """In another thread, so that Ctrl-C comes to this one. Python holds it back during a query to
    z3, and drops it if it arrives in one of z3's many destructors."""
    with ThreadPoolExecutor(max_workers=1) as pool:
        try:
            pool.submit(_settle, search).result()
        except BaseException:
            search.budget.cancel()
            search.interrupt_solver()
            raise


def _settle(search: Search) -> None:
    with suppress(OutOfBudgetError):
        for _ in _turns(search):
            if search.settled:
                break


def _turns(search: Search) -> Turns:
    active: list[Turns] = []
    for strategy in _strategies():
        active.append(strategy(search))
        yield from _take_turns(active[-1:], active)
    while active:
        search.effort = min(2 * search.effort, _MOST_EFFORT)
        yield from _take_turns(active[:], active)


def _take_turns(methods: list[Turns], active: list[Turns]) -> Turns:
    for method in methods:
        if next(method, "ended"):
            active.remove(method)
        yield


def _strategies() -> Iterator[Strategy]:
    yield from (search_automaton, sample_words)
    # Deferred, because most questions are settled before z3 would have loaded.
    from lengthgen.verification import blocks, horn, mining, presburger

    yield from (presburger.count_letters, blocks.search_blocks, blocks.decide_by_blocks)
    yield from (blocks.search_sweeps, mining.mine_invariant)
    yield from (blocks.search_patterns, horn.solve_horn_clauses)
