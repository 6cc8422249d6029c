"""Recognizing what earlier versions stored."""

import re
from itertools import chain
from pathlib import Path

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
