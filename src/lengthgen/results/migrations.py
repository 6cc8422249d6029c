"""Recognizing what earlier versions stored."""

import re
from itertools import chain
from pathlib import Path

from lengthgen.results.records import RunResult

_OPENINGS = {
    "results.csv": rb"task,pe,seed,length_min,length_max,examples,exact_match,",
    "report.html": rb"(?s)\s*<!doctype html>.{0,1000}<title>lengthgen: ",
    "reproduction.html": rb"(?s)\s*<!doctype html>.{0,1000}<title>lengthgen: ",
    "reproduction.json": rb'\{\n "version": 1,\n "paper": ',
    "figures/*.svg": rb'<svg xmlns:xlink="[^"]*" width="[\d.]+pt"',
}


def is_report_without_receipt(path: Path) -> bool:
    """Whether this is part of a report on the runs beside it, from before receipts were kept."""
    for pattern, opening in _OPENINGS.items():
        if path.match(pattern):
            directory = path.parents[pattern.count("/")]
            stored = chain(directory.glob("runs/*/run.json"), directory.glob("fits/*/errors.json"))
            return any(stored) and bool(re.match(opening, path.read_bytes()))
    return False


def unsealed_result_adds_up(result: RunResult) -> bool:
    """All that can be checked of a result of version 1, which has no checksum."""
    settings, ends = result.settings, [each.length_max for each in result.bins]
    return ends[:1] + ends[-1:] == [settings.train_length, settings.test_length] and all(
        each.length_min == before + 1
        and each.examples == settings.examples
        and 0 <= each.token_accuracy <= 1
        and (each.token_accuracy == 1) == (each.exact_match == 1) == (not each.mistakes)
        and all(
            before < at.length <= each.length_max and 0 <= at.correct <= at.examples
            for at in each.by_length
        )
        for before, each in zip([0, *ends], result.bins, strict=False)
    )
