"""Decides whether C-RASP can compute a labelling of a regular language."""

from dataclasses import dataclass

from lengthgen.automata.dfa import Labelling
from lengthgen.automata.graph import components
from lengthgen.crasp import Program
from lengthgen.theory.confirmation import confirm
from lengthgen.theory.construction import construct
from lengthgen.theory.machine import Machine
from lengthgen.theory.padding import (
    MAX_ACTIONS,
    MAX_EDGES,
    MAX_PAD_LENGTH,
    MAX_STEPS,
    NoObstacle,
    find_obstacle,
)
from lengthgen.theory.positions import Exhausted, Plan, loop_period, search_contexts
from lengthgen.theory.refinement import Region, refine
from lengthgen.theory.witness import Witness
from lengthgen.theory.witness_search import find_witness


@dataclass(frozen=True)
class Inside:
    program: Program
    checked_on: str
    valid_at_marker: bool
    """Whether the program gives the answer at an end marker as it stands."""


@dataclass(frozen=True)
class Outside:
    witness: Witness


@dataclass(frozen=True)
class Undecided:
    searched: str


def decide(
    labelling: Labelling, *, reads_last_letter: bool, positions: bool
) -> Inside | Outside | Undecided:
    # A program for the end marker also works at the last letter, and is the simpler one. With
    # positions the converse holds too, because the marker can look back one place.
    at_marker = Machine.of(labelling, reads_last_letter=False)
    outcome = _without_positions(at_marker, explain=not (reads_last_letter or positions))
    if not isinstance(outcome, Plan) and (reads_last_letter or positions):
        at_letter = Machine.of(labelling, reads_last_letter=True)
        outcome = _without_positions(at_letter, explain=not positions)
    if not isinstance(outcome, Plan) and positions:
        outcome = _with_positions(at_marker)
    if not isinstance(outcome, Plan):
        return outcome

    program = construct(outcome, labelling)
    plain = (outcome.window, outcome.period) == (0, 1) and not outcome.machine.reads_last_letter
    return Inside(program, confirm(program, labelling, at_marker=plain), plain)


def _without_positions(machine: Machine, *, explain: bool) -> Plan | Outside | Undecided:
    regions = _regions(machine)
    if explain:
        for region in regions:
            if region.stuck and (witness := find_witness(machine, region)):
                return Outside(witness)
    # Where inputs are restricted, states that counting confuses may never need telling apart.
    while stuck := [region for region in regions if region.stuck]:
        merged = machine.merged(group for region in stuck for group in region.groups())
        if merged is None:
            return Undecided(
                "counting confuses some states; no two of them need different answers on the "
                "inputs of this format, yet they cannot all be merged"
            )
        machine, regions = merged, _regions(merged)
    return Plan.without_positions(machine, regions)


def _with_positions(machine: Machine) -> Plan | Outside | Undecided:
    stuck = [region.states for region in _regions(machine) if region.stuck]
    obstacle = find_obstacle(machine, stuck)
    if isinstance(obstacle, Witness):
        return Outside(obstacle)
    found = search_contexts(machine, obstacle.period or loop_period(machine.table))
    return found if isinstance(found, Plan) else Undecided(_describe(found, obstacle))


def _regions(machine: Machine) -> list[Region]:
    return [refine(machine.table, dict.fromkeys(part)) for part in components(machine.table)]


def _describe(search: Exhausted, obstacle: NoObstacle) -> str:
    tried = ", ".join(f"{window} with period {m}" for m, window in search.widest_window.items())
    against = (
        "no witness exists of the kind that lengthgen knows, which suggests a larger program"
        if obstacle.period
        else f"the search for a witness stopped at a cap ({MAX_ACTIONS:,} state maps or "
        f"{MAX_EDGES:,} edges in a component, pads of {MAX_PAD_LENGTH} letters, "
        f"{MAX_STEPS:,} steps)"
    )
    return (
        f"the search for a program tried look-back windows of up to {tried}, and found none; "
        f"{against}"
    )
