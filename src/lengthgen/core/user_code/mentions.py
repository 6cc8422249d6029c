"""What source code may import or read, found without running it.

Watching code run is not enough: an import or a file may be needed only for a rare input.
"""

import ast
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_LONGEST_PATH = 1_000
_DYNAMIC_IMPORTS = {"import_module", "__import__"}
ENVIRONMENT = {"environ", "getenv"}


@dataclass
class Mentions:
    modules: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


def mentions_in(text: str, package: str) -> Mentions:
    """`package` is what relative imports start from."""
    found = Mentions()
    with suppress(SyntaxError, ValueError, RecursionError):  # reported if it is ever imported
        for node in _nodes(ast.parse(text)):
            match node:
                case ast.Import(names=names):
                    found.modules.update(each.name for each in names)
                case ast.ImportFrom(module=module, names=names, level=level):
                    base = absolute(module, level, package)
                    found.modules.update(f"{base}.{each.name}".lstrip(".") for each in names)
                    found.names.update(each.name for each in names)
                case ast.Constant(value=str(string)):
                    found.strings.add(string)
                case ast.Name(id=name) | ast.Attribute(attr=name):
                    found.names.add(name)
    if found.names & _DYNAMIC_IMPORTS:
        dotted = (each for each in found.strings if all(map(str.isidentifier, each.split("."))))
        found.modules.update(dotted)
    return found


def absolute(module: str | None, level: int, package: str) -> str:
    parts = package.split(".")
    start = parts[: len(parts) + 1 - level] if level else []
    return ".".join(filter(None, [*start, module]))


def _nodes(tree: ast.AST) -> Iterator[ast.AST]:
    """All but those that run only in a script."""
    waiting = [tree]
    while waiting:
        match node := waiting.pop():
            case ast.If(
                test=ast.Compare(
                    ast.Name("__name__"), [ast.Eq()], comparators=[ast.Constant("__main__")]
                )
            ):
                waiting += node.orelse
            case _:
                yield node
                waiting += ast.iter_child_nodes(node)


def files_named(strings: Iterable[str], folder: Path) -> set[str]:
    """The files that these name: from the code's folder, or else from the working directory."""
    short = {each for each in strings if 0 < len(each) < _LONGEST_PATH and "\n" not in each}
    # A bare word is far more often a token than a file.
    names = {each for each in short if Path(each).suffix or os.sep in each}
    found = set()
    for start in (folder, Path.cwd()):
        folders = [start, *_folders_named(short, start)] if names else []
        for name in list(names):
            paths = (each / name for each in folders)
            if files := {os.path.realpath(path) for path in paths if _holds(Path.is_file, path)}:
                found |= files
                names.remove(name)
    return found


def _folders_named(strings: Collection[str], start: Path) -> list[Path]:
    """For paths that are put together, as in `HERE / "data" / "table.json"`."""
    return [
        start / each for each in strings if each.strip("./") and _holds(Path.is_dir, start / each)
    ]


def _holds(test: Callable[[Path], bool], path: Path) -> bool:
    with suppress(OSError):  # most strings are no paths, and may be too long for one
        return test(path)
    return False
