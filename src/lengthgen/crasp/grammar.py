"""The grammar of `.crasp` and `.cr` files."""

from functools import cache
from typing import Literal, TypeAlias

from lark import Lark

_SHARED = r"""
start: _NL? (_line (_NL _line)* _NL?)?
_line: alphabet | rule | next_rule | imported
alphabet: ALPHABET (STRING | BARE_TOKEN)*
imported: _IMPORT NAME
rule: NAME (_ASSIGN | _DEFINE) expression ";"?
next_rule: _NEXT (NAME | INT | STRING) (_ASSIGN | _DEFINE) expression ";"?

?disjunction: conjunction (_OR conjunction)*
?conjunction: negation (_AND negation)*
?negation: comparison | NOT negation -> negate
?comparison: compared (RELATION compared)*
?sum: product ((PLUS | MINUS) product)*
?product: signed (_TIMES signed)*
?signed: counted | MINUS signed -> minus
?counted: atom
        | HASH scope -> count
        | HASH "[" NAME "]" scope -> guarded
        | WINDOW "(" INT ["," INT] ")" scope -> window
?atom: NAME -> name
     | STRING -> letter
     | INT -> constant
     | (TRUE | FALSE | SIGN_OF_TRUTH) -> truth
     | PERCENT INT _ASSIGN INT -> periodic
     | (MIN | MAX) "(" expression ("," expression)* CLOSE -> extreme
     | OPEN expression CLOSE -> group

ALPHABET.2: /(?i:alphabet)[^\S\n]*:/
_NEXT.2: /(?i:next)\b(?=[^\S\n]*[\w"“”])/
BARE_TOKEN: /(?![“”][^\s“”]+”)(?:(?!\/[\/*])[^\s"])+/
STRING: /"(?:[^"\\\n]|\\.)*"|[“”][^\s“”]+”/
NAME: /[A-Za-z_][A-Za-z0-9_]*/
INT: /[0-9]+/
TRUE: "true"
FALSE: "false"
SIGN_OF_TRUTH: /[\u22a4\u22a5]/
MIN: "min"
MAX: "max"
_ASSIGN: "="
_DEFINE: /:=|≔/
RELATION: /<=|>=|==|!=|[<>=≤≥⩽⩾≠]/
_OR: /\|\|?|\u2228/
_AND: /&&?|∧/
NOT: /[!¬]/
PLUS: "+"
MINUS: /[-\u2212]/
_TIMES: /[*·⋅\u00d7\u2217]/
WINDOW: "#<"
HASH: "#"
_IMPORT: /#import\b/
PERCENT: "%"
OPEN: "("
CLOSE: ")"
// A line that starts with a connective continues the rule above it.
CONTINUATION.3: /\n(?:\s|\/\/[^\n]*\n)*(?=[|&∧\u2228])/
_NL: /\n(?:\s|\/\/[^\n]*|\/\*[\s\S]*?\*\/)*/
%ignore CONTINUATION
%ignore /[^\S\n]+/
%ignore /\/\/[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""

# As published: `?:` binds tighter than a comparison, so `1 < a ? 2 : 0` compares the choice.
_TIGHT_CHOICE = r"""
?expression: disjunction
?compared: sum
         | sum "?" expression ":" compared -> choose
         | sum "if" expression "else" compared -> choose_if
"""

# As in C: `?:` binds loosest, so `#a < #b ? 2 : 0` tests the comparison.
_LOOSE_CHOICE = r"""
?expression: disjunction | disjunction "?" expression ":" expression -> choose
?compared: sum | sum "if" expression "else" compared -> choose_if
"""

_SCOPES = {
    "operand": "?scope: counted | NOT scope -> negate",
    # `#a & b > 0` counts `a & b`.
    "connectives": """
?scope: scope_part | scope_part _OR scope -> disjunction
?scope_part: scope_operand | scope_operand _AND scope_part -> conjunction
?scope_operand: signed | NOT scope_operand -> negate
""",
    # `#a & n > 0` counts `a & n > 0`.
    "formula": "?scope: disjunction",
}

Scope: TypeAlias = Literal["operand", "connectives", "formula"]
"""How much of what follows it a `#` takes."""


@cache
def parser(*, loose_choice: bool = False, scope: Scope = "operand") -> Lark:
    """The readings accept the same texts; the type checker picks between them."""
    choice = _LOOSE_CHOICE if loose_choice else _TIGHT_CHOICE
    return Lark(_SHARED + choice + _SCOPES[scope], parser="lalr")
