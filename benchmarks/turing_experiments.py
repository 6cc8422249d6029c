"""Hard-ALiBi beside its baselines, on the 26-letter copy and on addition as a Turing Program.

    python benchmarks/turing_experiments.py copy|addition [--seeds 0 1 2] [--only CASE...]

Runs go one after another on one thread, with the `fast` recipe. The same command resumes them.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import lengthgen
from lengthgen.core.wording import percent


class Experiment(NamedTuple):
    cases: dict[str, tuple[str, str]]
    """By name, a task and a position scheme."""
    test_length: int
    lengths: str
    examples: int


EXPERIMENTS = {
    "copy": Experiment(
        {pe: ("copy_letters", pe) for pe in ("hard_alibi", "none", "alibi", "rope")},
        test_length=90,
        lengths="1-30,31-60,61-90",
        examples=1_000,
    ),
    "addition": Experiment(
        {
            "hard_alibi": ("addition:turing", "hard_alibi"),
            "none": ("addition:turing", "none"),
            "direct": ("addition:direct", "hard_alibi"),
        },
        test_length=24,
        lengths="12,18,24",
        examples=500,
    ),
}


def measure(experiment: Experiment, case: str, seed: int, out: Path) -> None:
    task, pe = experiment.cases[case]
    directory = out / f"{case}-seed{seed}"
    resumed, wall, cpu = directory.exists(), time.monotonic(), time.process_time()
    lengthgen.train(task, pe=pe, seed=seed, test_length=experiment.test_length, out=directory)
    cost = f"{time.process_time() - cpu:.0f} s of CPU, {time.monotonic() - wall:.0f} s on the clock"
    print(f"{task}, {pe}, seed {seed}: {'resumed, so not timed' if resumed else cost}")
    rows = lengthgen.eval(directory, lengths=experiment.lengths, examples=experiment.examples)
    for row in rows:
        shares = {"exact": row.exact_match, "steps": row.step_accuracy, "final": row.final_answer}
        cells = (f"{name} {percent(each)}" for name, each in shares.items() if each is not None)
        print(f"  {row.length_min}-{row.length_max}:", ", ".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("experiment", choices=EXPERIMENTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--only", nargs="+", metavar="CASE")
    parser.add_argument("--out", type=Path, default=Path("models"))
    arguments = parser.parse_args()
    experiment = EXPERIMENTS[arguments.experiment]
    cases = arguments.only or list(experiment.cases)
    if not set(cases) <= set(experiment.cases):
        parser.error(f"the cases are: {', '.join(experiment.cases)}")
    for seed in arguments.seeds:
        for case in cases:
            measure(experiment, case, seed, arguments.out / arguments.experiment)


if __name__ == "__main__":
    main()
