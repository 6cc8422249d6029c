"""`lengthgen predict`."""

import lengthgen
from lengthgen.cli import parameters as p
from lengthgen.cli.terminal import show_result


def predict(
    *tasks: p.Tasks,
    regex: p.Regexes = None,
    regex_file: p.RegexFile = None,
    pe: p.Schemes = None,
    arch: p.Archs = None,
    train_length: p.TrainLength = None,
    test_length: p.TestLength = None,
    timeout: float = 8,
    posed: p.Posed = p.NOT_GIVEN,
    data: p.Data = p.NOT_GIVEN,
    json: p.Json = False,
) -> None:
    """Say what theory predicts, with a program for yes and a witness for no.

    Parameters
    ----------
    timeout:
        The most seconds for which a function without a program is called, for each verdict.
    """
    verdicts = lengthgen.predict(
        *tasks,
        regex=regex or [],
        regex_file=regex_file,
        pe=pe,
        arch=arch,
        train_length=train_length,
        test_length=test_length,
        timeout=timeout,
        **posed,
        **data,
    )
    show_result(verdicts, json=json)
