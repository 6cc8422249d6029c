"""Each part beside a baseline, at its usual size and at ten times that.

Every measurement has a forked process of its own, on one thread. Memory is how far the process's
peak rises during the work.
"""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
import torch
from stock_gpt2 import Step, like_the_paper, our_step, stock_model, stock_step

from lengthgen import crasp, raspl
from lengthgen.automata.regex import regex_to_dfa
from lengthgen.compiler.compiling import compile_crasp
from lengthgen.crasp.interpreter import outputs
from lengthgen.evaluation.decoding import likeliest
from lengthgen.evaluation.predictor import scored_columns
from lengthgen.model.generation import generate
from lengthgen.task.resolve import resolve
from lengthgen.theory.refinement import refine
from lengthgen.training.setup import new_model

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import slow_raspl
from support.samples import DYCK
from support.slow_crasp import slow_values
from support.slow_refinement import slow_blocks

SHAPE = (2, 1, 64)
LEAST_SECONDS = 1.0


class Case(NamedTuple):
    name: str
    baseline: str
    size: int
    prepare: Callable[[int, bool], Step]
    """From a size, and whether ours is wanted, to the work."""


def training(length: int, ours: bool) -> Step:
    task = resolve("copy_repeat")
    return (our_step if ours else stock_step)(task, like_the_paper(task, SHAPE, length))


def copying(length: int, ours: bool):
    task = resolve("copy_repeat")
    settings = like_the_paper(task, SHAPE, length)
    examples = task.draw(length, 32, np.random.default_rng(0), range(length, length + 1))
    return task, examples, (new_model if ours else stock_model)(task, settings).eval()


def evaluation(length: int, ours: bool) -> Step:
    task, examples, model = copying(length, ours)
    batch = task.layout.batch(examples, task.vocabulary)
    if ours:
        return lambda: likeliest(model, batch.tokens, scored_columns(batch))
    return torch.inference_mode()(lambda: model(torch.tensor(batch.tokens)).logits.argmax(-1))


def generation(length: int, ours: bool) -> Step:
    task, examples, model = copying(length, ours)
    prompts = task.layout.opening(examples.prompts, task.vocabulary)
    if ours:
        return lambda: generate(model, prompts, length)
    tokens = torch.tensor(prompts)
    mask = torch.ones_like(tokens)
    return lambda: model.generate(tokens, attention_mask=mask, max_new_tokens=length)


def crasp_interpreter(length: int, ours: bool) -> Step:
    program, word = crasp.parse(DYCK), np.random.default_rng(0).integers(2, size=length)
    letters = program.alphabet.decode(word)
    return lambda: outputs(program, word[None]) if ours else slow_values(program, letters, "Out")


def raspl_interpreter(length: int, ours: bool) -> Step:
    x, language = np.random.default_rng(0).permutation(length), raspl if ours else slow_raspl
    return lambda: language.kqv(x, x, x, raspl.gt, raspl.EOS, "min")


def compiler(length: int, ours: bool) -> Step:
    program = crasp.parse("ALPHABET: a b\nOut = #(a & #<(1,1) b = 1) > #(a & #<(1,1) a = 1)")
    word = np.random.default_rng(0).integers(2, size=(1, length))
    architecture = "limit" if ours else "standard"
    return lambda: compile_crasp(program, length, architecture=architecture).answers(word)


def decider(depth: int, ours: bool) -> Step:
    table = regex_to_dfa("(a" * depth + "b)*" * depth, "ab").table
    alive = [state for state, row in enumerate(table) if set(row) != {state}]
    return lambda: refine(table, dict.fromkeys(alive)) if ours else slow_blocks(table, alive)


CASES = [
    Case("training step, by length", "Hugging Face GPT-2", 50, training),
    Case("evaluation, by length", "Hugging Face GPT-2", 50, evaluation),
    Case("generation, by length", "Hugging Face GPT-2", 50, generation),
    Case("C-RASP, by length", "the definition", 150, crasp_interpreter),
    Case("RASP-L, by length", "the definition", 150, raspl_interpreter),
    Case("compiling and running, by length", "one-hot positions", 150, compiler),
    Case("deciding Dyck, by depth", "a dense null space", 12, decider),
]


def measure(case: Case, size: int, ours: bool) -> tuple[float, float]:
    """CPU seconds for each call, and megabytes."""
    torch.set_num_threads(1)
    work = case.prepare(size, ours)
    before = psutil.Process().memory_info().rss
    work()
    start, calls = time.process_time(), 0
    while calls < 3 or time.process_time() - start < LEAST_SECONDS:
        work()
        calls += 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return (time.process_time() - start) / calls, max(0, peak - before) / 1e6


def main() -> None:
    for case in CASES:
        print(f"{case.name}, against {case.baseline}")
        for size in (case.size, 10 * case.size):
            results = []
            for ours in (True, False):
                with ProcessPoolExecutor(1, get_context("fork")) as fresh:
                    results.append(fresh.submit(measure, case, size, ours).result())
            mine, theirs = (f"{t * 1000:10,.2f} ms {memory:6,.0f} MB" for t, memory in results)
            print(
                f"{size:7,}{mine}  against{theirs}  {results[1][0] / results[0][0]:8,.1f}x",
                flush=True,
            )


if __name__ == "__main__":
    main()
