"""Finds the line of the user's program that called into this package."""

import os
import sys
from pathlib import Path

import numpy as np

from lengthgen.core.errors import LengthgenError
from lengthgen.core.user_code import Place

_NOT_THE_USER = tuple(f"{Path(file).parent}{os.sep}" for file in (__file__, np.__file__))


def caller() -> Place:
    frame = sys._getframe(1)
    while frame.f_code.co_filename.startswith(_NOT_THE_USER) and frame.f_back:
        frame = frame.f_back
    return Place(frame.f_code, frame.f_lasti, frame.f_lineno)


def misuse(message: str, remedy: str | None = None) -> LengthgenError:
    return caller().error(message, remedy)
