"""From text to rules: which grouping each line gets."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple, get_args

from lark import Token, Tree

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source
from lengthgen.core.vocabulary import Vocabulary
from lengthgen.core.wording import shorten
from lengthgen.crasp import dialect
from lengthgen.crasp import operators as op
from lengthgen.crasp.cr_grouping import group_as_cr
from lengthgen.crasp.expression import Expression, Rule
from lengthgen.crasp.grammar import Scope, parser
from lengthgen.crasp.printer import format_expression
from lengthgen.crasp.program import is_cr
from lengthgen.crasp.syntax import parse_tree, right_edge
from lengthgen.crasp.tree_to_rules import AlphabetLine, TreeToRules, lines_of, start_of


class Parsed(NamedTuple):
    alphabet: Vocabulary | None
    rules: list[Rule]
    surprises: list[LengthgenError]


def parse_rules(source: Source, *, cr_grouping: bool) -> Parsed:
    dialect.refuse_unsupported(source)
    file = _File(source, escapes=not cr_grouping)
    alphabet = file.alphabet()
    if cr_grouping:
        return Parsed(alphabet, *_cr_rules(file, alphabet.tokens if alphabet else ()))
    return Parsed(alphabet, [file.rule(number) for number in range(len(file.lines))], [])


class _File:
    """The rules of a file, with the precedence of `.crasp` files."""

    def __init__(self, source: Source, *, escapes: bool) -> None:
        self.source = source
        self._tree, self._tokens = parse_tree(source, parser())
        self.lines = lines_of(self._tree, "rule", "next_rule")
        self.reader = TreeToRules(source, self._tree, escapes=escapes)
        self._lines_read_with = cache(self._parse_again)

    def alphabet(self) -> Vocabulary | None:
        read = map(self.reader.read, lines_of(self._tree, "alphabet"))
        found = [line for line in read if isinstance(line, AlphabetLine)]
        if len(found) > 1:
            raise LengthgenError(
                "the alphabet is declared twice", "list all letters on one line", found[1].span
            )
        return found[0].letters if found else None

    def rule(self, number: int) -> Rule:
        rule = self.reader.read_rule(self.lines[number])
        return replace(rule, other_readings=partial(self._other_readings, number))

    def body_tokens(self, number: int) -> list[Token]:
        tokens = self._tokens
        name = bisect_left(tokens, start_of(self.lines[number]), key=lambda t: t.start_pos or 0)
        end = name + 2
        while end < len(tokens) and tokens[end].type not in ("_NL", "SEMICOLON"):
            end += 1
        return tokens[name + 2 : end]

    def _other_readings(self, number: int) -> Iterator[Expression]:
        line = self.lines[number]
        kinds = {node.data for node in line.iter_subtrees()}
        choices = [False, True] if "choose" in kinds else [False]
        scopes: tuple[Scope, ...] = ("operand",)
        counts = kinds & {"count", "guarded", "window"}
        if counts and (is_cr(self.source) or not _count_may_end_either_way(line)):
            scopes = get_args(Scope)
        for scope, loose_choice in list(product(scopes, choices))[1:]:
            with suppress(LengthgenError):
                other = self._lines_read_with(loose_choice, scope)[number]
                yield self.reader.read_rule(other).body

    def _parse_again(self, loose_choice: bool, scope: Scope) -> list[Tree[Token]]:
        tree, _ = parse_tree(self.source, parser(loose_choice=loose_choice, scope=scope))
        return lines_of(tree, "rule", "next_rule")


def _count_may_end_either_way(line: Tree[Token]) -> bool:
    """As in `n < #a & b`. Widening another `#` of the line is no reason to widen this one."""
    for node in line.find_pred(lambda node: node.data in ("conjunction", "disjunction")):
        for part in node.children[:-1]:
            edge = [each.data for each in right_edge(part)] if isinstance(part, Tree) else []
            if "comparison" in edge and {"count", "window"}.intersection(edge):
                return True
    return False


def _cr_rules(file: _File, letters: Collection[str]) -> tuple[list[Rule], list[LengthgenError]]:
    """The rules as the dialect's interpreter reads them, and those that may surprise a reader."""
    rules, surprises = [], []
    letters = set(letters)
    defined = {*file.reader.imports, *letters}
    sorts = dict.fromkeys(letters, op.Sort.TRUTH)
    for number, line in enumerate(file.lines):
        tokens, body = file.body_tokens(number), None
        if defined.issuperset(token for token in tokens if token.type == "NAME"):
            body = group_as_cr(file.source, tokens, letters)
        defined.add(str(line.children[0]))
        if body is None:
            dialect.require_one_grouping(file.source, line)
            rules.append(file.rule(number))
            continue
        rule = file.reader.read_rule(Tree(line.data, [line.children[0], body]))
        if sort := dialect.sort_of(rule.body, sorts):
            sorts[rule.name] = sort
        rules.append(replace(rule, body=dialect.coerced(rule.body, sorts)))
        if _is_surprising(rules[-1].body, file, number):
            reading = shorten(format_expression(rules[-1].body), 200)
            remedy = "if you meant something else, add brackets"
            message = f"in a `.cr` file this means `{reading}`"
            surprises.append(LengthgenError(message, remedy, rule.body.span))
    return rules, surprises


def _is_surprising(body: Expression, file: _File, number: int) -> bool:
    """Whether the usual precedence gives the rule another meaning, and one that makes sense."""
    try:
        usual = file.rule(number).body
    except LengthgenError:
        return False
    connectives = (part for part in usual.walk() if isinstance(part.operator, op.And | op.Or))
    if any(isinstance(each.operator, op.Term) for part in connectives for each in part.operands):
        return False  # as in `# "a" && x`
    return format_expression(usual) != format_expression(body)
