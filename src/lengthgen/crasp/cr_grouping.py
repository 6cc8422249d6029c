"""Groups the right side of a rule as the interpreter of `.cr` files (`coli-saar/c-rasp`) does.

Its grammar is ambiguous: `#` takes a whole formula, and a name is both a formula and a count. Its
parser, made by ANTLR, takes at each point the first alternative that lets the rest of the line
parse, and extends an expression for as long as it can. To know what parses, we first find where a
formula and a count may end from each position. Such a set of positions is the bits of an int.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from lark import Token, Tree

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source
from lengthgen.crasp.expression import MAX_NESTING, too_deeply_nested
from lengthgen.crasp.operators import RELATION_SPELLINGS
from lengthgen.crasp.syntax import span_of

MAX_SYMBOLS = 10_000
_RELATIONS_IN_ORDER = ("<", ">", "=", "!=", "<=", ">=")
_LEAVES = {"STRING": "letter", "NAME": "name", "INT": "constant"}
_KINDS = {
    **dict.fromkeys(["TRUE", "FALSE", "SIGN_OF_TRUTH", "STRING"], "LITERAL"),
    **dict.fromkeys(["_AND", "_OR"], "CONNECTIVE"),
    **dict.fromkeys(["PLUS", "MINUS"], "SIGN"),
    **dict.fromkeys(["MIN", "MAX"], "EXTREME"),
}

Node: TypeAlias = Tree[Token]
Operand: TypeAlias = tuple[Token | None, list[Token], Node]
"""The operator before it, its prefixes (each `!`, or each factor), and what they stand before."""


def group_as_cr(source: Source, tokens: Sequence[Token], letters: Collection[str]) -> Node | None:
    """None if the dialect's grammar has no such expression. `letters` may stand unquoted."""
    if len(tokens) > MAX_SYMBOLS:
        raise LengthgenError(
            f"this rule of a `.cr` file has more than {MAX_SYMBOLS:,} symbols",
            "give its parts rules of their own",
            span_of(source, tokens[0]),
        )
    parser, end = _Parser(source, tokens, letters), 1 << len(tokens)
    if parser.formula_ends[0] & end:
        return parser.formula(0, end, depth=0)[0]
    if parser.count_ends[0] & end:
        return parser.count(0, end, depth=0)[0]
    return None


class _Parser:
    """A method reads from `at` to one of the positions in `ends`, and returns that position too."""

    def __init__(self, source: Source, tokens: Sequence[Token], letters: Collection[str]) -> None:
        self._source, self._tokens = source, tokens
        self._kinds = [_kind(token, letters) for token in tokens] + ["END"] * 4
        self._places: defaultdict[str, int] = defaultdict(int)
        for at, token in enumerate(tokens):
            self._places[self._kinds[at]] |= 1 << at
            if token.type == "RELATION":
                self._places[RELATION_SPELLINGS.get(token, str(token))] |= 1 << at
        self.formula_ends = [0] * len(self._kinds)
        self.count_ends = [0] * len(self._kinds)
        for at in reversed(range(len(tokens))):
            self.count_ends[at] = self._find_count_ends(at)
            self.formula_ends[at] = self._find_formula_ends(at)

    def _find_count_ends(self, at: int) -> int:
        formulas, counts, ends = self.formula_ends, self.count_ends, 0
        match self._kinds[at : at + 2]:
            case ["INT", "_TIMES"]:
                return counts[at + 2]
            case ["INT" | "NAME", _]:
                ends = 1 << at + 1
            case ["HASH", _]:
                ends = formulas[self._scope_of(at)]
            case ["EXTREME", "OPEN"]:
                ends = self._past(_union(counts, self._past(counts[at + 2], "COMMA")), "CLOSE")
            case ["OPEN", _]:
                ends = self._past(counts[at + 1], "CLOSE")
        branches = self._past(_union(formulas, self._past(ends, "IF")), "ELSE")
        return ends | _union(counts, self._past(ends, "SIGN") | branches)

    def _find_formula_ends(self, at: int) -> int:
        ends = _union(self.count_ends, self._past(self.count_ends[at], "RELATION"))
        match self._kinds[at]:
            case "NOT":
                return self.formula_ends[at + 1]
            case "LITERAL" | "NAME":
                ends |= 1 << at + 1
            case "OPEN":
                ends |= self._past(self.formula_ends[at + 1], "CLOSE")
        return ends | _union(self.formula_ends, self._past(ends, "CONNECTIVE"))

    def _past(self, positions: int, kind: str) -> int:
        """One step on, from those of the positions that have this kind of symbol."""
        return (positions & self._places[kind]) << 1

    def _leading_to(self, ends: int, positions: int, kind: str, then: Sequence[int]) -> int:
        """Those of the positions with this kind of symbol after which `then` can reach `ends`."""
        return sum(1 << at for at in _bits(positions & self._places[kind]) if then[at + 1] & ends)

    def _scope_of(self, at: int) -> int:
        return at + 4 if self._kinds[at + 1] == "LSQB" else at + 1

    def formula(self, at: int, ends: int, depth: int) -> tuple[Node, int]:
        self._require_shallow(at, depth)
        goes_on = self._leading_to(ends, self.formula_ends[at], "CONNECTIVE", self.formula_ends)
        operands: list[Operand] = []
        connective = None
        while True:
            start = at
            while self._kinds[at] == "NOT":
                at += 1
            negations = list(self._tokens[start:at])
            node, at = self._atom(at, ends | goes_on, depth + 1)
            operands.append((connective, negations, node))
            if not goes_on >> at & 1:
                return _connected(operands), at
            connective, at = self._tokens[at], at + 1

    def _atom(self, at: int, ends: int, depth: int) -> tuple[Node, int]:
        for relation in _RELATIONS_IN_ORDER:
            if signs := self._leading_to(ends, self.count_ends[at], relation, self.count_ends):
                left, sign = self.count(at, signs, depth)
                right, end = self.count(sign + 1, ends, depth)
                return Tree("comparison", [left, self._tokens[sign], right]), end
        if self._kinds[at] == "OPEN":
            inner, end = self.formula(at + 1, self._places["CLOSE"], depth)
            return Tree("group", [self._tokens[at], inner, self._tokens[end]]), end + 1
        return _leaf(self._tokens[at]), at + 1

    def count(self, at: int, ends: int, depth: int) -> tuple[Node, int]:
        self._require_shallow(at, depth)
        reachable = self.count_ends[at]
        signs = self._leading_to(ends, reachable, "SIGN", self.count_ends)
        elses = {
            each: self._leading_to(ends, self.formula_ends[each + 1], "ELSE", self.count_ends)
            for each in _bits(reachable & self._places["IF"])
        }
        ifs = sum(1 << each for each, found in elses.items() if found)
        node, at = self._sum(at, ends | ifs, signs, depth + 1)
        while ifs >> at & 1:  # a chain of choices groups to the left
            test, at = self.formula(at + 1, elses[at], depth + 1)
            otherwise, at = self._sum(at + 1, ends | ifs, signs, depth + 1)
            node = Tree("choose_if", [node, test, otherwise])
        return node, at

    def _sum(self, at: int, ends: int, signs: int, depth: int) -> tuple[Node, int]:
        operands: list[Operand] = []
        sign = None
        while True:
            start = at
            while self._kinds[at : at + 2] == ["INT", "_TIMES"]:
                at += 2
            factors = list(self._tokens[start:at:2])
            node, at = self._term(at, ends | signs, depth)
            operands.append((sign, factors, node))
            if not signs >> at & 1:
                return _added(operands), at
            sign, at = self._tokens[at], at + 1

    def _term(self, at: int, ends: int, depth: int) -> tuple[Node, int]:
        tokens, close = self._tokens, self._places["CLOSE"]
        match self._kinds[at]:
            case "HASH":
                scope, end = self.formula(self._scope_of(at), ends, depth)
                if self._kinds[at + 1] == "LSQB":
                    return Tree("guarded", [tokens[at], tokens[at + 2], scope]), end
                return Tree("count", [tokens[at], scope]), end
            case "EXTREME":
                first, comma = self.count(at + 2, self._places["COMMA"], depth)
                second, end = self.count(comma + 1, close, depth)
                return Tree("extreme", [tokens[at], first, second, tokens[end]]), end + 1
            case "OPEN":
                inner, end = self.count(at + 1, close, depth)
                return Tree("group", [tokens[at], inner, tokens[end]]), end + 1
        return _leaf(tokens[at]), at + 1

    def _require_shallow(self, at: int, depth: int) -> None:
        # A bracket and the operator before it are a level each.
        if depth > 2 * MAX_NESTING:
            raise too_deeply_nested(span_of(self._source, self._tokens[at]))


def _connected(operands: list[Operand]) -> Node:
    """`&&` binds tighter than `||`, and `!` takes all that follows it."""
    rest: list[tuple[Token | None, Node]] = []
    for connective, negations, node in reversed(operands):
        if negations:
            node, rest = _disjunction(node, rest[::-1]), []
        for sign in reversed(negations):
            node = Tree("negate", [sign, node])
        rest.append((connective, node))
    return _disjunction(rest.pop()[1], rest[::-1])


def _disjunction(first: Node, rest: list[tuple[Token | None, Node]]) -> Node:
    cases = [[first]]
    for connective, node in rest:
        if connective and connective.type == "_OR":
            cases.append([])
        cases[-1].append(node)
    return _joined("disjunction", [_joined("conjunction", case) for case in cases])


def _added(operands: list[Operand]) -> Node:
    """`+` binds tighter than `-`, and a factor takes all that follows it."""
    rest: list[tuple[Token | None, Node]] = []
    for sign, factors, node in reversed(operands):
        if factors:
            multiple = _difference(node, rest[::-1])
            node, rest = Tree("product", [*map(_leaf, factors), multiple]), []
        rest.append((sign, node))
    return _difference(rest.pop()[1], rest[::-1])


def _difference(first: Node, rest: list[tuple[Token | None, Node]]) -> Node:
    sums: list[list[Token | Node]] = [[first]]
    for sign, node in rest:
        assert sign is not None
        if sign.type == "MINUS":
            sums.append([])
        sums[-1] += [sign, node]
    parts = sums[0]
    for minus, *subtracted in sums[1:]:
        parts += [minus, _joined("sum", subtracted)]
    return _joined("sum", parts)


def _joined(kind: str, parts: Sequence[Token | Node]) -> Node:
    if len(parts) == 1 and isinstance(parts[0], Tree):
        return parts[0]
    return Tree(kind, list(parts))


def _leaf(token: Token) -> Node:
    return Tree(_LEAVES.get(token.type, "truth"), [token])


def _kind(token: Token, letters: Collection[str]) -> str:
    if token.type == "NAME" and token in letters:
        return "LITERAL"
    return _KINDS.get(token.type, token.type)


def _bits(positions: int) -> Iterator[int]:
    while positions:
        highest = positions.bit_length() - 1
        yield highest
        positions ^= 1 << highest


def _union(ends: Sequence[int], starts: int) -> int:
    found = 0
    for start in _bits(starts):
        found |= ends[start]
    return found
