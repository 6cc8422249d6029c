"""Pages in which users' text stays text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from lengthgen.core import wording
from lengthgen.results.views import blocks, html
from lengthgen.results.views.studies import model_size

_RENDERER = html.Renderer(rows=10_000, columns=10_000, characters=100_000)


def render(template: str, **values: object) -> str:
    return _environment().get_template(f"{template}.html.jinja").render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["stylesheet"] = html.stylesheet()
    environment.filters |= {
        "percent": wording.percent,
        "settings": wording.spelt,
        "elided": wording.elided,
        "prose": html.prose,
        "badge": lambda word: _RENDERER.cell(blocks.Badge(word)),
        "model_size": model_size,
        "drawn": _RENDERER.render,
    }
    return environment
