"""Breadth-first search of the saturating automaton: all short words, and at times all words."""

from collections import deque

from lengthgen.results.programs import Runs
from lengthgen.verification.outcome import merged
from lengthgen.verification.search import Search, Turns
from lengthgen.verification.stepper import State, Stepper

MAX_LOOK_BACK = 100_000
_MEMORY = 300_000_000
"""Bytes for the states, roughly."""
_NODES_PER_EFFORT = 600_000


def search_automaton(search: Search) -> Turns:
    question = search.question
    remembered = sum(question.look_backs.values())
    if remembered > MAX_LOOK_BACK:
        return
    stepper = Stepper(question)
    most_states = _MEMORY // (300 + 40 * len(stepper.start) + remembered // 7)
    way_to: dict[State, tuple[State, int] | None] = {stepper.start: None}
    pending = deque([(stepper.start, 0)])
    letters, work, depth = range(len(question.letters)), 0, -1
    while pending:
        state, length = pending.popleft()
        if length > depth:
            depth = length
            search.none_below(length + 1)
            search.searched["automaton"] = f"every word up to length {length:,}"
        if search.settled or len(way_to) > most_states:
            return
        for letter in letters:
            search.budget.spend()
            holds, following = stepper.step(state, letter)
            if holds:
                search.found(_word(way_to, state, letter, question.letters), "short-words")
                return
            if following is not None and following not in way_to:
                way_to[following] = state, letter
                pending.append((following, length + 1))
        work += len(letters) * (len(question.order) + 50)
        if work > search.effort * _NODES_PER_EFFORT:
            work = 0
            yield
    assert search.ceiling is None, "the automaton missed a witness"
    search.none_left("automaton")


def _word(
    way_to: dict[State, tuple[State, int] | None], state: State, last: int, letters: list[str]
) -> Runs:
    backwards = [last]
    while way := way_to[state]:
        state, letter = way
        backwards.append(letter)
    return merged((letters[letter], 1) for letter in reversed(backwards))
