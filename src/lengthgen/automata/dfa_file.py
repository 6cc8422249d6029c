"""The DFA of a file, whichever tool wrote it."""

from collections.abc import Callable
from pathlib import Path

from lengthgen.automata.dfa import Dfa
from lengthgen.automata.diagram import Diagram, dfa_of
from lengthgen.automata.readers.att import read_att
from lengthgen.automata.readers.graphviz import read_graphviz
from lengthgen.automata.readers.jflap import read_jflap
from lengthgen.automata.readers.json_file import read_json
from lengthgen.automata.weights import weighted_inputs
from lengthgen.core.errors import located
from lengthgen.core.files import MEGABYTE
from lengthgen.core.source import Source

_READERS: dict[str, Callable[[Source], Diagram]] = {
    ".json": read_json,
    ".dfa": read_json,
    ".att": read_att,
    ".dot": read_graphviz,
    ".gv": read_graphviz,
    ".jff": read_jflap,
}
SUFFIXES = tuple(_READERS)
MAX_DFA_BYTES = 20 * MEGABYTE


def read_diagram(source: Source) -> Diagram:
    """The suffix of the source's name says how it is read."""
    with located(source.name):
        return _READERS.get(Path(source.name).suffix.lower(), read_json)(source)


def weighted_dfa(diagram: Diagram) -> Dfa:
    dfa = dfa_of(diagram)
    if diagram.inputs:
        dfa.inputs = weighted_inputs(diagram, dfa.alphabet)
    return dfa


def parse_dfa(source: Source) -> Dfa:
    diagram = read_diagram(source)
    with located(source.name):
        return weighted_dfa(diagram)
