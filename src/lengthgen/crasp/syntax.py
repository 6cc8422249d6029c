"""From text to a parse tree, with errors that say how to mend the text."""

import re
from collections.abc import Iterator

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from lengthgen.core.errors import LengthgenError
from lengthgen.core.source import Source, Span
from lengthgen.crasp.expression import MAX_NESTING, too_deeply_nested


def parse_tree(source: Source, grammar: Lark) -> tuple[Tree[Token], list[Token]]:
    """With every token of the text, including those that the tree leaves out."""
    parsing = grammar.parse_interactive(source.text)
    open_brackets: list[Token] = []
    tokens: list[Token] = []
    try:
        for token in parsing.iter_parse():
            tokens.append(token)
            if token.type == "OPEN":
                open_brackets.append(token)
                if len(open_brackets) > MAX_NESTING:
                    raise too_deeply_nested(span_of(source, token))
            elif token.type == "CLOSE" and open_brackets:
                open_brackets.pop()
        last = tokens[-1] if tokens else None
        tree: Tree[Token] = parsing.feed_eof(last)  # type: ignore[no-untyped-call]
    except UnexpectedCharacters as error:
        raise _stray_character(source, error.pos_in_stream or 0) from None
    except UnexpectedToken as error:
        raise _stray_token(source, error.token, set(error.expected), open_brackets) from None
    return tree, tokens


def span_of(source: Source, token: Token) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def right_edge(node: Tree[Token]) -> Iterator[Tree[Token]]:
    """The node, and those that end where it ends. A closing bracket stops the descent."""
    yield node
    while isinstance(last := node.children[-1], Tree):
        yield (node := last)


def _stray_character(source: Source, position: int) -> LengthgenError:
    span = Span(source, position, position + 1)
    if span.text == '"':
        return LengthgenError("this quote is never closed", 'add `"` after the token', span)
    if source.text.startswith("/*", position):
        return LengthgenError("this comment is never closed", "end it with `*/`", span)
    return LengthgenError(
        f"{span.text!r} means nothing in C-RASP",
        'remove it; a token of your own goes in double quotes, as in `"["`',
        span,
    )


def _stray_token(
    source: Source, token: Token, expected: set[str], open_brackets: list[Token]
) -> LengthgenError:
    span = span_of(source, token)
    at_line_end = token.type in ("_NL", "$END")
    if token.type == "$END":
        span = Span(source, span.stop, span.stop)
    elif token.type == "BARE_TOKEN" and not re.match(r"[\w()<>=!&|+*#%?:,-]", token, re.ASCII):
        return _stray_character(source, span.start)
    found = "the end of the line" if at_line_end else f"`{_first_symbol(token)}`"
    if not at_line_end:
        span = Span(source, span.start, span.start + len(_first_symbol(token)))

    if "ALPHABET" in expected:
        message = f"expected a rule, found {found}"
        remedy = "a rule looks like `Out = #a > #b`, and a comment starts with `//`"
    elif "HASH" in expected:
        message = f"expected a formula or a count, found {found}"
        remedy = "add what is missing: a letter, a rule's name, a number or `#...`"
    elif "_ASSIGN" in expected:
        message = f"expected `=`, found {found}"
        remedy = (
            "write `Name = ...` for a rule, `%2=0` for a position, `ALPHABET: a b` for letters "
            "and `// ...` for a title"
        )
    elif at_line_end and open_brackets:
        message, remedy = "this `(` is never closed", "add `)` before the end of the line"
        span = span_of(source, open_brackets[-1])
    elif at_line_end and expected & {"COLON", "ELSE"}:
        message, remedy = "this choice has only one branch", "give it both, as in `Test ? 1 : 0`"
    elif token.startswith(")") and not open_brackets:
        message, remedy = "this `)` closes nothing", "remove it, or add the missing `(`"
    elif "RELATION" in expected:
        message = f"expected an operator or the end of the rule, found {found}"
        remedy = "join formulas with `&` or `|`, and counts with `+`, `-` or a comparison"
    else:
        message = f"did not expect {found} here"
        remedy = "compare with `#<(1,3) a`, `%2=0`, `min(x, y)`, `Test ? 1 : 0` and `NEXT a = ...`"
    return LengthgenError(message, remedy, span)


def _first_symbol(token: Token) -> str:
    # Where nothing fits, the lexer falls back on its greediest pattern and takes too much.
    first = re.match(r'\w+|"[^"]*"|[<>=!]=|.', token)
    return first[0][:40] if first else ""
