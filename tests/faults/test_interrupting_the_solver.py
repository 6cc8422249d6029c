"""Ctrl-C stops a comparison of programs, whatever z3 is doing."""

import os
import signal
import threading

import pytest
import z3

import lengthgen
from lengthgen.constructions import diophantine


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    yield
    signal.signal(signal.SIGINT, before)


def undecidable_in_practice():
    return diophantine("X^2 = 2Y^2, X > 0").program


def test_an_interrupt_inside_a_query_ends_the_search(monkeypatch):
    check, timers = z3.Solver.check, []

    def interrupted(solver):
        """Gives z3 more than it can do in the time that the signal takes."""
        if not timers:
            pigeons = [z3.Int(f"pigeon{number}", solver.ctx) for number in range(30)]
            solver.reset()
            solver.add(z3.Distinct(pigeons), *(z3.And(p >= 0, p < 29) for p in pigeons))
            solver.set(rlimit=0)
            timers.append(threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]))
            timers[0].start()
        return check(solver)

    monkeypatch.setattr(z3.Solver, "check", interrupted)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda solver: "canceled")  # as Spacer says
    with pytest.raises(KeyboardInterrupt):
        lengthgen.equiv(undecidable_in_practice(), relation="empty", timeout=4)


def test_an_interrupt_inside_a_destructor_of_z3_ends_the_search(monkeypatch):
    destroy, sent = z3.AstRef.__del__, []

    def interrupted(node):
        destroy(node)
        if not sent:
            sent.append(True)
            os.kill(os.getpid(), signal.SIGINT)
            threading.Event().wait(0.05)

    monkeypatch.setattr(z3.AstRef, "__del__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        lengthgen.equiv(undecidable_in_practice(), relation="empty", timeout=4)
