"""A recipe's model and training, changed to suit the user's options, architecture and scheme."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lengthgen.core.errors import LengthgenError, require_choice
from lengthgen.core.model_options import ModelOptions, OptionValue
from lengthgen.model.registry import ModelCode
from lengthgen.model.traits import TRANSFORMER
from lengthgen.results.settings import ModelSettings, TrainingSettings


def model_fields(
    recipe: ModelSettings, given: object, code: ModelCode, *, is_default: bool
) -> dict[str, Any]:
    """What the user gives is kept as it is. What the recipe gives yields to it."""
    if not isinstance(given, Mapping):
        raise LengthgenError(
            f"`model` takes settings such as `{{'layers': 4}}`, not a {type(given).__name__}",
            "give your own model's class as `arch=`",
        )
    unused = tuple(name for name in TRANSFORMER.uses if name not in code.arch.traits.uses)
    if unknown := [name for name in given if name not in ModelOptions.__annotations__]:
        raise LengthgenError(f"there is no setting `model.{unknown[0]}`")
    if stray := [name for name in unused if name in given]:
        raise unreachable(f"model.{stray[0]}", code)

    fields = recipe.model_dump()
    if is_default:
        changes = {**code.pe.traits.model, **code.arch.traits.model}
        if "heads" in changes:  # the recipe's windows are for its own heads
            fields["windowed_heads"] = None
        fields.update(changes)
    fields = {**fields, "heads": max(fields["heads"], code.pe.traits.least_heads), **given}
    sizes = [fields["width"], fields["heads"], fields["windowed_heads"] or 1]
    if all(isinstance(size, int) and size > 0 for size in sizes):  # else validation says why not
        _reconcile(fields, given, code)
    return fields | {"options": _own_options(given.get("options", {}), code), "unused": unused}


def _reconcile(fields: dict[str, Any], given: Mapping[str, Any], code: ModelCode) -> None:
    """Change the recipe's heads, width and windows only where they cannot stand."""
    unwindowed = int(code.pe.traits.windowed)
    least_heads = (given.get("windowed_heads") or 1) + unwindowed
    if "heads" not in given:
        heads = max(fields["heads"], least_heads)
        if "width" in given:
            possible = [*range(heads, least_heads - 1, -1), *range(heads, 4 * heads)]
            heads = next((each for each in possible if fields["width"] % each == 0), heads)
        fields["heads"] = heads
    if "width" not in given:
        fields["width"] += -fields["width"] % fields["heads"]
    too_many = (fields["windowed_heads"] or 0) > fields["heads"] - unwindowed
    if too_many and "windowed_heads" not in given:
        fields["windowed_heads"] = max(1, fields["heads"] - 1)


def _own_options(given: Mapping[str, object], code: ModelCode) -> dict[str, OptionValue]:
    """Each has the type of its default, since a command line gives only text."""
    options = {**code.arch.traits.options, **code.pe.traits.options}
    for spelling, value in given.items():
        name = spelling.replace("-", "_")
        if not options:
            raise unreachable(f"model.options.{name}", code)
        require_choice("model option", name, options)
        try:
            options[name] = TypeAdapter(type(options[name])).validate_python(value)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input should", "it should")
            raise LengthgenError(f"`model.options.{name}` is not valid: {cause}") from None
    return options


def training_fields(
    recipe: TrainingSettings, given: Mapping[str, Any], code: ModelCode, *, is_default: bool
) -> dict[str, Any]:
    traits, fields = code.arch.traits, recipe.model_dump()
    if given.get("muon_rate") and not traits.muon:
        raise unreachable("training.muon_rate", code)
    for name in ("positional_penalty", "position_decay"):
        if given.get(name) and not traits.takes_positions:
            raise unreachable(f"training.{name}", code)
    if given.get("jitter") and not traits.jitter:
        raise unreachable("training.jitter", code)
    fields["jitter"] &= traits.jitter
    if not code.pe.traits.vector_per_position:
        fields["position_decay"] = 0
    if not traits.muon:
        fields["muon_rate"] = 0
    if is_default:
        fields.update({**code.pe.traits.training, **traits.training})
    fields.update(given)
    if fields["inputs"] == "usual":
        fields["inputs"] = None
    return fields


def unreachable(setting: str, code: ModelCode) -> LengthgenError:
    flag = "--" + setting.replace("_", "-")
    return LengthgenError(
        f"`{flag}` would have no effect on the architecture `{code.arch.name}`",
        f"leave out `{flag}`" + (", and set it in your own code" if code.arch.code else ""),
    )
