"""Turing Programs (Hou et al., 2025): scratchpads whose every line is an edited copy of the last.

A `Machine` or a `TuringProgram` can stand wherever a task is asked for.

>>> from lengthgen import turing
>>> flip = turing.parse('''
...     input: 0 1
...     right: _
...     start: go
...     halt: end
...     go 0 -> go 1 R
...     go 1 -> go 0 R
...     go _ -> end _ S
... ''')
>>> [" ".join(line) for line in turing.simulate(flip, "01", n=2)]
['go:0 1 _', '1 go:1 _', '1 0 go:_', '1 0 end:_']
"""

from lengthgen.turing.machine import Machine, random_machine
from lengthgen.turing.machine_file import load, parse
from lengthgen.turing.program import TuringProgram
from lengthgen.turing.repeats import Repeat, first_repeat
from lengthgen.turing.simulation import simulate, simulator

__all__ = [
    "Machine",
    "Repeat",
    "TuringProgram",
    "first_repeat",
    "load",
    "parse",
    "random_machine",
    "simulate",
    "simulator",
]
