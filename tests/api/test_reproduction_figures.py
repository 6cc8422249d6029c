from collections import Counter
from pathlib import Path

import pytest

from lengthgen.reporting.figures import _draw
from lengthgen.results.reproductions import REPRODUCTION

KEPT = Path(__file__).parents[2] / "docs" / "reproductions"


@pytest.mark.parametrize("name", ["scratchpads", "and"])
def test_crowded_legends_are_whole_and_tell_a_panels_lines_apart(name):
    experiments = REPRODUCTION.read(KEPT / "rasp-l").experiments
    experiment = next(each for each in experiments if each.name == name)
    figure = _draw(experiment)
    figure.draw_without_rendering()
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    named = {text.get_text() for legend in legends for text in legend.get_texts()}
    assert named >= {case.line for case in experiment.cases}
    for legend in legends:
        box = legend.get_window_extent()
        assert 0 <= box.x0 < box.x1 <= figure.bbox.width
    colours = Counter()
    for axes in figure.axes:
        colours[axes.get_title()] += len({line.get_color() for line in axes.lines})
    assert colours == Counter(case.panel for case in experiment.cases)
