"""Reading a program from text or from a file."""

import os

from lengthgen.core.files import given_source, read_source
from lengthgen.core.source import Source
from lengthgen.crasp.program import MAX_PROGRAM_BYTES, Program, is_cr


def parse(text: str, *, name: str = "<program>", output: str | None = None) -> Program:
    """Read a program from text. `output` picks a rule other than `Out` as the answer."""
    source = given_source(text, name, max_bytes=MAX_PROGRAM_BYTES)
    return parse_source(source, cr_grouping=is_cr(source), output=output)


def load(path: str | os.PathLike[str], *, output: str | None = None) -> Program:
    """Read a program from a `.crasp` or `.cr` file."""
    source = read_source(path, max_bytes=MAX_PROGRAM_BYTES)
    return parse(source.text, name=source.name, output=output)


def parse_source(source: Source, *, cr_grouping: bool, output: str | None = None) -> Program:
    # Deferred, because deciding a regex builds programs but never reads one.
    from lengthgen.crasp.parser import parse_rules

    alphabet, rules, surprises = parse_rules(source, cr_grouping=cr_grouping)
    return Program(alphabet, rules, output=output, source=source, surprises=surprises)
