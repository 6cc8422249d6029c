"""The RASP program that writes the trace of `increment.tm`, as long as no tape repeats a 3-gram.

lengthgen compile examples/simulator.py:increment --values=-3..44 --out increment
"""

from pathlib import Path

from lengthgen import turing

machine = turing.load(Path(__file__).with_name("increment.tm"))
increment = turing.simulator(machine, n=3)
