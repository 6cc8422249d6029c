import os
import pickle
import subprocess
import sys
import textwrap
from functools import partial
from importlib.metadata import EntryPoint

import numpy as np
import pytest

from lengthgen import LengthgenError
from lengthgen.core.user_code import load_code


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
        os.utime(folder / name, (1e9, 1e9))  # every edit falls within the same second
    return f"{folder / 'main.py'}:f"


def digest(given):
    code = load_code(given)
    with code.watching():
        code.target()
    return code.identity().digest


ADD_TO_PATH = "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/lib')"
HERE = "from pathlib import Path; here = Path(__file__).parent\n"
# Each program returns the number that stands for `#` in one of its files.
PROGRAMS = {
    "helper": {"main.py": "from rule import f", "rule.py": "def f(): return #"},
    "lazy": {"main.py": "def f():\n import rule\n return rule.N", "rule.py": "N = #"},
    "indirect": {"main.py": "from a import f", "a.py": "from b import f", "b.py": "f = lambda: #"},
    "package": {
        "main.py": "import kit.inner\nf = kit.inner.f",
        "kit/__init__.py": "",
        "kit/inner.py": "def f():\n from . import deep\n return deep.N",
        "kit/deep.py": "from kit.more import N",
        "kit/more.py": "N = #",
    },
    "namespace": {"main.py": "from kit.rule import f", "kit/rule.py": "f = lambda: #"},
    "relative": {"main.py": "from .rule import f", "rule.py": "f = lambda: #"},
    "by name": {
        "main.py": "import importlib\nf = lambda: importlib.import_module('ru' + 'le').N",
        "rule.py": "N = #",
    },
    "shadowing": {"main.py": "from random import f", "random.py": "f = lambda: #"},
    "name of a library": {"main.py": "from pytest import f", "pytest.py": "f = lambda: #"},
    "added path": {
        "main.py": f"{ADD_TO_PATH}\ndef f():\n import rule\n return rule.N",
        "lib/rule.py": "N = #",
    },
    "path added late": {
        "main.py": f"def f():\n {ADD_TO_PATH}\n import rule\n return rule.N",
        "lib/rule.py": "N = #",
    },
    "circular": {
        "main.py": "N = 0\nfrom rule import f",
        "rule.py": "import main\nf = lambda: main.N + #",
    },
    "dataclass": {
        "main.py": "from rule import A\nf = lambda: A().n",
        "rule.py": "import dataclasses\n@dataclasses.dataclass\nclass A:\n n: 'int' = #",
    },
    "data": {"main.py": HERE + "n = int((here / 'n').read_text())\nf = lambda: n", "n": "#"},
    "lazy data": {"main.py": HERE + "f = lambda: int((here / 'n').read_text())", "n": "#"},
}


def numbered(files, number):
    return {name: text.replace("#", str(number)) for name, text in files.items()}


@pytest.mark.parametrize("files", PROGRAMS.values(), ids=PROGRAMS)
def test_a_file_gets_its_own_dependencies_as_they_are_on_disk(tmp_path, files):
    path, modules = list(sys.path), set(sys.modules)
    one, two = (write(tmp_path / str(n), numbered(files, n)) for n in (1, 2))
    first, second = load_code(one), load_code(two)
    assert (first.target(), second.target(), first.target()) == (1, 2, 1)
    before = digest(one)
    assert before == digest(one) != digest(two)

    write(tmp_path / "1", numbered(files, 2))
    assert load_code(one).target() == 2
    assert digest(one) == digest(two)
    assert sys.path == path
    assert not {"rule", "kit", "main"} & (set(sys.modules) - modules)


@pytest.mark.parametrize(
    ("rare", "file"),
    [
        ("import rule", "rule.py"),
        ("from kit import rule", "kit/rule.py"),
        ("__import__('rule')", "rule.py"),
        ("open(here / 'table.json')", "table.json"),
        ("open(here / 'data' / 'table.json')", "data/table.json"),
    ],
)
def test_what_only_a_rare_input_needs_is_part_of_the_identity(tmp_path, rare, file):
    main = f"{HERE}def f(rare=False):\n if rare:\n  {rare}"
    digests = {digest(write(tmp_path, {"main.py": main, file: text})) for text in "12"}
    assert len(digests) == 2


def test_a_late_import_runs_the_text_that_was_identified(tmp_path):
    code = load_code(write(tmp_path, numbered(PROGRAMS["lazy"], 1)))
    planned = code.identity()
    write(tmp_path, {"rule.py": "N = 2"})
    assert code.target() == 1
    with pytest.raises(LengthgenError, match="has changed since this run was planned"):
        code.reloaded().require(planned)


def test_a_helper_elsewhere_on_the_path_is_read_afresh(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "lib")
    for number in (1, 2):
        files = {"own/main.py": "from far import f", "lib/far.py": f"f = lambda: {number}"}
        write(tmp_path, files)
        assert load_code(f"{tmp_path}/own/main.py:f").target() == number


def test_a_log_a_script_block_and_common_libraries_leave_a_file_self_contained(tmp_path):
    main = f"""
        import copy, numpy, lengthgen
        {HERE}
        def f():
            with open(here / "calls.log", "a") as log:
                log.write("called")
        if __name__ == "__main__":
            import plots
    """
    write(tmp_path, {"copy.py": main, "plots.py": ""})
    code = load_code(f"{tmp_path}/copy.py:f")
    with code.watching():
        code.target()
    assert code.is_self_contained()


def test_a_pickle_finds_a_helpers_function(tmp_path):
    main = HERE + "import pickle\nf = pickle.loads((here / 'f.pkl').read_bytes())"
    (tmp_path / "f.pkl").write_bytes(b"crule\nf\n" + pickle.STOP)
    code = load_code(write(tmp_path, {"main.py": main, "rule.py": "def f(): return 1"}))
    assert code.target() == 1
    assert [file.name for file in code.files()] == ["f.pkl", "rule.py"]
    assert "rule" not in sys.modules


@pytest.mark.parametrize(
    ("helper", "message"), [("x = (", r"rule\.py:1"), ("import absent", "No module named 'absent'")]
)
def test_a_broken_helper_is_named(tmp_path, helper, message):
    with pytest.raises(LengthgenError, match=message):
        load_code(write(tmp_path, {"main.py": "from rule import f", "rule.py": helper}))


def test_an_entry_point_is_identified_by_its_package(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "kit-1.dist-info").mkdir()
    entry, identities = EntryPoint("mine", "kit.inner:f", "any"), set()
    for number in (1, 2):
        write(tmp_path, numbered(PROGRAMS["package"], number))
        code = load_code(entry)
        identities.add(code.identity())
        assert code.target() == number
    assert [(each.reference, each.portable) for each in identities] == [("mine", True)] * 2


CELLS = {
    "constant": "f = lambda x: x == #",
    "global": "N = #\nf = lambda: N",
    "callee": "def g(): return #\nf = lambda: [g() for _ in 'a']",
    "closure": "f = (lambda n: lambda: n)(#)",
    "default": "f = lambda n=#: n",
    "keyword": "f = lambda *, n=#: n",
    "set": "S = {'a', 'b', 'c', frozenset('xy#')}\nf = lambda x: x in S or x in {'d', 'e'}",
    "array": "A = np.zeros(5_000); A[2_500] = #\nf = lambda: A",
    "set in a cycle": "class A: pass\na = A(); a.n = #; a.s = {a}\nf = lambda: a",
    "partial": "f = partial(max, #)",
    "instance": "class A:\n def m(self): return self.n\na = A(); a.n = #\nf = a.m",
    "property": "class A:\n @property\n def n(self): return #\nclass B(A): pass\nf = B()",
    "static": "class A:\n @staticmethod\n def n(): return #\nf = A",
    "cached": "import functools\n@functools.cache\ndef g(): return #\nf = lambda: g()",
    "recursive": "L = [#]; L.append(L)\ndef f(): return f, L",
    "unpicklable": "import threading\nT = (threading.Lock(), #)\nf = lambda: T",
    "enum": "import enum\nclass E(enum.Enum):\n A = #\nf = lambda: E.A",
    "dataclass": "import dataclasses as d\n@d.dataclass\nclass A:\n n: int = #\nf = A",
}


def cell_digest(cell, number, name="cell"):
    names = {"__name__": "__main__", "np": np, "partial": partial}
    exec(compile(cell.replace("#", str(number)), name, "exec"), names)
    return load_code(names["f"]).identity().digest


@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_an_object_in_memory_is_identified_by_all_that_it_reaches(cell):
    assert cell_digest(cell, 1) == cell_digest("\n" + cell, 1, "other") != cell_digest(cell, 2)


def test_an_object_has_the_same_identity_in_another_process():
    script = (
        f"import runpy; t = runpy.run_path({__file__!r})\n"
        "print(*(t['cell_digest'](cell, 1) for cell in t['CELLS'].values()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split() == [cell_digest(cell, 1) for cell in CELLS.values()]


def test_a_module_is_identified_by_its_weights():
    import torch  # not at the top, which another process runs too

    def layer(seed):
        torch.manual_seed(seed)
        return load_code(torch.nn.Linear(3, 3, dtype=torch.bfloat16)).identity().digest

    assert layer(0) == layer(0) != layer(1)
