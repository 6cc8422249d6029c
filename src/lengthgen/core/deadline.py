"""A limit on the time of a call that runs a user's code, which never looks at a clock."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

from lengthgen.core.budget import OutOfBudgetError

R = TypeVar("R")

_TRIES_TO_STOP = 3


class _Abandoned(BaseException):
    """Not an `Exception`, so that the user's own handlers let it through."""


def within(seconds: float, function: Callable[[], R]) -> R:
    """Its result, or `OutOfBudgetError` on time. A late call is stopped at its next bytecode."""
    outcome: Future[R] = Future()

    def run() -> None:
        with suppress(_Abandoned):
            try:
                outcome.set_result(function())
            except Exception as error:
                outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=(run,), daemon=True)
    thread.start()
    try:
        thread.join(seconds)
    finally:
        for _ in range(_TRIES_TO_STOP):  # one that lands in a destructor is dropped
            if thread.is_alive() and thread.ident and not outcome.done():
                stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
                stop(ctypes.c_ulong(thread.ident), ctypes.py_object(_Abandoned))
                thread.join(0.05)
    if not outcome.done():
        raise OutOfBudgetError
    return outcome.result()
