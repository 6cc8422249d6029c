"""The `lengthgen` command: the only code that prints."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout

from cyclopts import CycloptsError

from lengthgen.cli.app import app, require_named_settings
from lengthgen.cli.terminal import complain, showing_warnings
from lengthgen.core.errors import LengthgenError, RunFailedError

_RUN_FAILED, _BAD_INPUT, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("RANK", "0") == "0":
        return _run(arguments)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return _run(arguments)  # under torchrun, the first rank speaks for all


def _run(arguments: Sequence[str] | None) -> int:
    try:
        require_named_settings(sys.argv[1:] if arguments is None else arguments)
        with showing_warnings():
            status = app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except CycloptsError as error:
        complain(f"error: {error}\nhelp: see `lengthgen --help`, or `--help` after a command")
        return _BAD_INPUT
    except LengthgenError as error:
        complain(str(error) if error.span else f"error: {error}")
        return _RUN_FAILED if isinstance(error, RunFailedError) else _BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted. The same command resumes any training from where it stopped.")
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, perhaps `head`, has had enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return status or 0
