"""Lengths within which two different programs must differ. `docs/bounds.md` has the arguments."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lengthgen.automata.dfa import Dfa
from lengthgen.crasp import Program
from lengthgen.crasp import operators as op
from lengthgen.crasp.analysis import measure
from lengthgen.results.programs import Fragment
from lengthgen.verification import nodes as n
from lengthgen.verification.lengths import MAX_BITS, Length
from lengthgen.verification.normal_form import Graph
from lengthgen.verification.question import Circuit, Side, formulas_of

_OURS = "our own derivation"
_YANG = "Yang et al. (arXiv:2603.02238)"
_EXPONENTIAL = f"{_OURS}; {_YANG} prove that the bound is exponential in size, and no less"


@dataclass(frozen=True)
class Guarantee:
    length: Length | None
    """None if no computable bound exists for the class."""
    reason: str
    source: str


def no_computable_bound(subject: str) -> Guarantee:
    return Guarantee(
        None,
        f"{subject}, and no computable bound exists for that class. Its members can express any "
        "Diophantine equation, so a bound would decide Hilbert's tenth problem.",
        _YANG,
    )


class _Programs(Circuit):
    """The outputs of some sides, with all that they have in common merged."""

    def __init__(self, sides: Iterable[Side]) -> None:
        graph = Graph()
        super().__init__(graph, [f for side in sides for f in formulas_of(graph, side).values()])

    def caps(self, among: Iterable[int] | None = None) -> dict[int, int]:
        """For each count, the value past which none of these saturating comparisons can tell."""
        caps: dict[int, int] = {}
        for atom in self.all(n.Atom, among).values():
            enough = self.saturation(atom)
            for index, weight in atom.terms:
                if isinstance(self.nodes[index], n.Count):
                    assert enough is not None
                    caps[index] = max(-(-enough // weight), caps.get(index, 0))
        return caps

    def saturates(self, among: Iterable[int] | None = None) -> bool:
        return all(self.saturation(atom) is not None for atom in self.all(n.Atom, among).values())

    def states(self, among: Iterable[int] | None = None) -> tuple[int, int]:
        """A factor, and a power of 2, whose product is the size of the saturating automaton."""
        automata = (len(node.dfa) for node in self.all(n.Accepts).values())
        capped = (cap + 1 for cap in self.caps(among).values())
        return self.period() * math.prod([*automata, *capped]), sum(self.look_backs.values())

    def state_bits(self, among: Iterable[int] | None = None) -> int:
        factor, power = self.states(among)
        return (factor - 1).bit_length() + power

    def classes(self, letters: Sequence[str]) -> list[str]:
        """The letters that are tested, and one of the others."""
        tested = {test.token for test in self.all(n.Letter).values()}
        return list({each in tested and each: each for each in letters}.values())

    def is_flat(self) -> bool:
        return not self.all(n.Count, self.inner)


def fragment_of(side: Side) -> Fragment:
    if isinstance(side, Dfa):
        return "regular"
    program = _Programs([side])
    return "C-RASP+" if program.is_positive() else "depth 1" if program.is_flat() else "general"


def precision_of(program: Program) -> int:
    """The bits of the largest number in its text, weights included."""
    numbers = [1]
    for index in program.steps_needed(program.outputs):
        match program.steps[index].operator:
            case op.Constant(value):
                numbers.append(value)
            case op.Sum(weights):
                numbers += weights
            case op.Periodic(modulus) | op.Window(far=modulus):
                numbers.append(modulus)
    return max(number.bit_length() for number in numbers)


def girth_of(program: Program) -> int:
    """The most counts in one comparison, once it is multiplied out."""
    return max((len(atom.terms) for atom in _Programs([program]).all(n.Atom).values()), default=0)


def against_rival(left: Side, right: Side, letters: Sequence[str]) -> Guarantee:
    """If the two differ at all, they differ on a word of at most this length."""
    if isinstance(left, Dfa) and isinstance(right, Dfa):
        return _automata(len(left), len(right))
    both = _Programs([left, right])
    size = max(measure(side).size for side in (left, right) if isinstance(side, Program))
    found = []
    if both.saturates():
        found.append(_saturating_pair(both))
    if both.counts_only and both.is_flat():
        found.append(_flat_pair(both, both.classes(letters), size))
    if not found and (both.is_flat() or both.saturates(both.inner)):
        found.append(_paths(both.state_bits(both.inner), len(letters), size))
    if not found:
        return no_computable_bound("Here a counted formula compares one count with another")
    return min(found, key=lambda guarantee: guarantee.length or Length.of(0))


def against_all(side: Side, letters: int | None) -> Guarantee:
    """Against every rival of its fragment, position features and size. `letters` None is any."""
    if isinstance(side, Dfa):
        return _automata(len(side), len(side))
    program, shape = _Programs([side]), measure(side)
    size = shape.size
    # A rival may test as many letters as it has symbols.
    most_letters = len(side.alphabet) + size + 1
    letters = most_letters if letters is None else min(letters, most_letters)
    rival_bits = size * ("periodic" in shape.needs) + 2**size * ("local" in shape.needs)
    match fragment_of(side), shape.needs:
        case "C-RASP+", ():
            own = sum(program.caps().values())
            return Guarantee(
                Length.of(1 + own + 2 ** (size - 1)),
                f"{_DELETION} This program's caps add up to {Length.of(own)}, and those of a "
                f"C-RASP+ rival of size up to {size:,} to at most 2^{size - 1:,}.",
                _EXPONENTIAL,
            )
        case "C-RASP+", _:
            bits = program.state_bits() + rival_bits + size * (size + 1)
            return Guarantee(Length.of(bits, height=1), _FINITE, _OURS)
        case "depth 1", ():
            return small_solution(letters, [(letters + 1) * 4**size] * letters)
        case "depth 1", _:
            return _paths(program.state_bits([]) + rival_bits, letters, size)
    return no_computable_bound("This program nests counts and also compares one with another")


_DELETION = (
    "Each count can be capped at the largest value that a comparison can tell apart. A letter "
    "before the last that raises no capped count can be deleted, so the bound is 1 plus all caps."
)
_FINITE = (
    "With counts capped, and periods, look-backs and automata as further state, both sides are "
    "one finite automaton. A shortest witness visits none of its states twice."
)


def _automata(states: int, rival_states: int) -> Guarantee:
    return Guarantee(
        Length.of(max(0, states + rival_states - 2)),
        f"DFAs with m and n states, here {states:,} and {rival_states:,}, differ within "
        "m + n - 2 letters if they differ at all.",
        "the classical bound for DFAs",
    )


def _saturating_pair(both: _Programs) -> Guarantee:
    if both.counts_only:
        return Guarantee(Length.of(1 + sum(both.caps().values())), _DELETION, _EXPONENTIAL)
    factor, power = both.states()
    if power > MAX_BITS:
        return Guarantee(Length.of(both.state_bits(), height=1), _FINITE, _OURS)
    return Guarantee(Length.of(factor << power), _FINITE, _OURS)


def _flat_pair(both: _Programs, letters: Sequence[str], size: int) -> Guarantee:
    if both.all(n.Choice):
        return small_solution(len(letters), [(len(letters) + 1) * 4**size] * len(letters))
    where = both.cells_of(letters, period=1)
    norms = [2] + [1] * len(letters)
    for atom in both.all(n.Atom).values():
        cells = [(weight, where[n.operands_of(both.nodes[term])[0]]) for term, weight in atom.terms]
        row = [sum(w for w, held in cells if (each, 0) in held) for each in range(len(letters))]
        constant = max(abs(atom.threshold), abs(atom.threshold - 1))
        norms.append(sum(each * each for each in row) + constant * constant)
    return small_solution(len(letters), norms)


def small_solution(letters: int, squared_norms: list[int]) -> Guarantee:
    """For linear inequalities on the counts of so many letters, with rows of these norms."""
    largest = sorted(squared_norms)[-letters:]
    factor = letters * (letters + 1)
    bits = sum(norm.bit_length() for norm in largest)
    if bits > 2 * MAX_BITS:
        length = Length.of(factor.bit_length() + (bits + 1) // 2, height=1)
    else:
        length = Length.of(factor * math.isqrt(math.prod(largest)))
    return Guarantee(
        length,
        "At depth 1 the answer depends only on the last letter and on how often each letter "
        f"occurs. Linear inequalities in d = {letters:,} such counts that have a solution have one "
        "of total at most d(d + 1) times their largest subdeterminant.",
        _OURS,
    )


def _paths(state_bits: int, letters: int, size: int) -> Guarantee:
    """As `small_solution`, with an unknown for each transition of a finite automaton."""
    unknown_bits = state_bits + (letters - 1).bit_length()
    row_bits = unknown_bits + 2 * size + 2
    if unknown_bits > MAX_BITS:
        length = Length.of(unknown_bits + (row_bits + 2).bit_length(), height=2)
    else:
        length = Length.of((row_bits + 2) << unknown_bits, height=1)
    return Guarantee(
        length,
        "All that is counted is known to a finite automaton, so the answer depends only on its "
        "last step and on how often each transition is taken. The linear inequalities on those "
        "numbers have a solution within this length if they have any.",
        _OURS,
    )
