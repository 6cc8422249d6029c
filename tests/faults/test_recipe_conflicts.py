"""A recipe's setting yields when the user's other choices make it impossible."""

import pytest

import lengthgen
from lengthgen import LengthgenError

BRIEF = {"steps": 1, "examples": 4, "train_length": 4}


@pytest.mark.parametrize(
    ("task", "pe", "given", "expected"),
    [
        ("copy_letters", "rope", {"heads": 4}, {"heads": 4, "width": 96}),
        ("copy_letters", "hard_alibi", {"heads": 4}, {"heads": 4, "windowed_heads": 3}),
        ("copy_letters", "hard_alibi", {"heads": 5}, {"width": 100, "windowed_heads": 4}),
        ("copy_letters", "hard_alibi", {"width": 16}, {"heads": 4, "windowed_heads": 3}),
        ("binary_majority", "none", {"heads": 3}, {"heads": 3, "width": 18}),
        ("parity", "none", {"width": 6}, {"heads": 3, "width": 6}),
        ("parity", "hard_alibi", {"windowed_heads": 4}, {"heads": 5, "width": 35}),
    ],
)
def test_the_recipes_shape_yields(task, pe, given, expected):
    model = lengthgen.train(task, pe=pe, model=given, out="m", **BRIEF).run.settings.model
    assert {name: getattr(model, name) for name in given | expected} == given | expected


def test_the_usual_test_length_stops_where_the_task_does():
    run = lengthgen.train("copy_unique", out="m", **BRIEF | {"train_length": 60}).run
    assert run.settings.test_length == 150


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"heads": 3, "width": 8}, "not a multiple"),
        ({"heads": 2, "windowed_heads": 3}, "3 of only 2 heads"),
        ({"heads": 2, "windowed_heads": 2}, "at least one without"),
    ],
)
def test_the_users_own_choices_are_never_changed(given, cause):
    with pytest.raises(LengthgenError, match=cause):
        lengthgen.train("parity", pe="hard_alibi", model=given, **BRIEF)


def test_a_module_in_place_of_the_models_settings_is_pointed_to_arch():
    import torch

    with pytest.raises(LengthgenError, match="`arch=`"):
        lengthgen.train("parity", model=torch.nn.Embedding(5, 5), **BRIEF)
