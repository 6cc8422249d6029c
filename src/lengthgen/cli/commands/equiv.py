"""`lengthgen equiv`."""

from typing import Literal

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result


def equiv(
    a: p.Side = None,
    b: p.Side = None,
    /,
    *,
    regex: p.SideRegexes = None,
    relation: Literal["equal", "subset", "superset", "empty"] = "equal",
    alphabet: p.SideAlphabet = None,
    ignore_empty: bool = False,
    timeout: float = 10,
    json: p.Json = False,
) -> None:
    """Prove two programs or languages equal, or find a word on which they differ.

    Parameters
    ----------
    relation:
        What to prove of A and B. `empty` takes A alone.
    ignore_empty:
        Leave out the empty word.
    timeout:
        Seconds for all methods together, after which the verdict is `unknown`.
    """
    result = lengthgen.equiv(
        a,
        b,
        regex=regex,
        relation=relation,
        alphabet=alphabet,
        ignore_empty=ignore_empty,
        timeout=timeout,
    )
    show_result(result, json=json)
