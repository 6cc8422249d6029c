"""Templates in which users' text stays text."""

import re
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from lengthgen.core import wording


def templates(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": wording.percent,
        "settings": wording.spelt,
        "elided": wording.elided,
        "prose": _prose,
        "spelt": _spelt,
    }
    return environment


def _prose(text: str) -> Markup:
    """Escaped text, with `this` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _spelt(tokens: Sequence[str]) -> str:
    return ("" if all(len(token) == 1 for token in tokens) else " ").join(tokens)
