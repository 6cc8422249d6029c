"""Findings, studies, sweeps and reproductions."""

from collections import Counter
from collections.abc import Sequence

from lengthgen.core.wording import counted, percent, shorten, spelt
from lengthgen.results.records import SCRATCHPAD_SCORES, Finding, Rung, RunResult, Study
from lengthgen.results.reproduction_table import caption, comparison
from lengthgen.results.reproductions import Experiment, Reproduction
from lengthgen.results.sweeps import Sweep
from lengthgen.results.views.blocks import (
    Badge,
    Block,
    Cell,
    Code,
    Details,
    Group,
    Listing,
    Paragraph,
    Share,
    Table,
    View,
    facts,
    line,
    view,
    view_of_list,
)
from lengthgen.results.views.scores import COUNTING_EOS, error, other_inputs, span
from lengthgen.results.views.tasks import method

_MEDIANS = {
    "exact_match": "median exact match",
    **SCRATCHPAD_SCORES,
    "token_accuracy": "token accuracy",
    "commonest_answer": "best constant answer",
    "overlap": "train/test overlap",
}


@view.register
def _study(study: Study) -> View:
    ideal = dict.fromkeys(
        Paragraph(f"{shorten(each.verdict.task)} (pe {each.verdict.pe}): {each.ideal_summary}")
        for each in study.findings
        if each.ideal_summary
    )
    return [
        Paragraph(study.answer, style="headline"),
        *view(study.findings),
        *(view(study.comparison) if study.comparison else ()),
        *ideal,
        closing(study),
    ]


def closing(study: Study) -> Group:
    report = line("Report: ", Code(study.report))
    if not study.unfinished:
        return Group([report])
    count = line(f"Unfinished runs, which are left out: {len(study.unfinished)}")
    return Group([count, Details(["why"], [facts(study.unfinished)]), report])


@view_of_list.register
def _findings(_: Finding, findings: Sequence[Finding]) -> View:
    rows: list[list[Cell]] = []
    details = []
    for finding in findings:
        verdict = finding.verdict
        name = Code(f"{shorten(verdict.task)} {spelt(finding.settings)}".rstrip())
        model = method(verdict.arch, verdict.pe)
        curve = _curve(finding, finding.exact_match)
        rows.append(
            [
                name,
                model.removeprefix("pe "),
                Badge(verdict.prediction),
                Badge(finding.outcome),
                curve,
            ]
        )
        if finding.hard_exact_match:
            rows.append(["  hard inputs", "", "", "", _curve(finding, finding.hard_exact_match)])
        if finding.reach:
            rows.append(["  reach", "", "", "", f"length, by seed: {_reaches(finding)}"])
        if finding.rungs:
            rows.append(["  did not fit", "", "", "", "; ".join(map(_rung, finding.rungs))])
        if finals := finding.medians("final_answer"):
            rows.append(["  final answers", "", "", "", _curve(finding, finals)])
        if finding.searches:
            rows.append(["  shortest error", "", "", "", _error_lengths(finding)])
        details.append(Details([name, f", {model}"], view(finding)))
    header = ["task", "pe", "predicted", "measured", "median exact match by length"]
    return [Table(rows, header), Group(details)]


def _curve(finding: Finding, shares: Sequence[float]) -> str:
    by_bin = zip(finding.runs[0].bins, shares, strict=True)
    return "  ".join(f"{span(lengths)}: {percent(share)}" for lengths, share in by_bin)


def _reaches(finding: Finding) -> str:
    return ", ".join(str(run.reach) for run in finding.runs)


def _rung(rung: Rung) -> str:
    settings = rung.settings
    width = "" if "width" in settings.model.unused else f"width {settings.model.width}, "
    tried = f"{width}{settings.training.steps:,} steps, to length {settings.train_length}"
    return f"{tried}: {percent(rung.validation)}"


def rungs(finding: Finding) -> View:
    tried = (Paragraph(_rung(each), style="faint") for each in finding.rungs)
    return [Group([line("Tried first, and did not fit:"), *tried])] if finding.rungs else []


def _error_lengths(finding: Finding) -> str:
    errors = (search.counterexample for search in finding.searches.values())
    return "length, by seed: " + ", ".join(str(each.length) if each else "none" for each in errors)


@view.register
def _finding(finding: Finding) -> View:
    return [
        *view(finding.verdict),
        line("Measured: ", Badge(finding.outcome)),
        Paragraph(finding.summary),
        by_seed(finding),
        *rungs(finding),
        other_inputs(finding.runs),
        *error_searches(finding),
        Paragraph(finding.ideal_summary, "The ideal learner") if finding.ideal_summary else None,
        Listing(finding.command, indented=False) if finding.command else None,
    ]


def model_size(run: RunResult) -> str:
    model = run.settings.model
    sizes = {
        "layers": counted(model.layers, "layer"),
        "heads": counted(model.heads, "head"),
        "width": f"width {model.width}",
    }
    used = (text for name, text in sizes.items() if name not in model.unused)
    return ", ".join([*used, counted(run.parameters, "parameter")])


def by_seed(finding: Finding) -> Table:
    rows: list[list[Cell]] = []
    for run in finding.runs:
        label = f"seed {run.settings.seed}" + ("" if run.fitted else " (did not fit)")
        reach = [str(run.reach)] if finding.reach else []
        rows.append([label, *(Share(each.exact_match) for each in run.bins), *reach])
        if run.hard_bins:
            rows.append(["  hard inputs", *(Share(each.exact_match) for each in run.hard_bins)])
    for measure, label in _MEDIANS.items():
        if measure == "token_accuracy" and finding.runs[0].token_accuracy_counts_eos:
            label = COUNTING_EOS
        if medians := finding.medians(measure):
            rows.append([label, *map(Share, medians)])
    header = ["lengths", *map(span, finding.runs[0].bins), *(["reach"] if finding.reach else [])]
    return Table(rows, header, left=1)


def error_searches(finding: Finding) -> View:
    if not finding.searches:
        return []
    rows = []
    for seed, search in finding.searches.items():
        found = str(search.counterexample.length) if search.counterexample else "none found"
        found += " (shortest)" if search.shortest else ""
        rows.append([f"seed {seed}", found, str(search.right_up_to or "-"), f"{search.queries:,}"])
    caveats = dict.fromkeys(each.caveat for each in finding.searches.values() if each.caveat)
    return [
        Table(rows, ["", "error at length", "no error up to", "queries"], left=1),
        *(Paragraph(each, style="faint") for each in caveats),
        *(error(shortest) for _, shortest in finding.shortest_errors[:1]),
    ]


@view.register
def _sweep(sweep: Sweep) -> View:
    if sweep.study:
        return view(sweep.study)
    rows = [
        (
            Code(shorten(run.task)),
            method(run.arch, run.pe).removeprefix("pe "),
            spelt(run.settings),
            run.state,
            str(run.seed),
            f"{run.steps:,}",
        )
        for run in sweep.runs
    ]
    states = Counter(run.state for run in sweep.runs)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.items())
    table = Table(rows, ["task", "pe", "settings", "state", "seed", "steps"], left=4)
    return [table, line(Code(sweep.directory), f": {counts}")]


@view.register
def _reproduction(reproduction: Reproduction) -> View:
    if reproduction.report is None:
        return _planned(reproduction)
    parts: list[Block] = []
    for experiment in (each for each in reproduction.experiments if each.cases):
        header, *rows = comparison(experiment)
        heading = Group([line(experiment.title), Paragraph(caption(experiment), style="faint")])
        parts += [heading, Table(rows, header), Paragraph(experiment.summary)]
    return [*parts, line("Report: ", Code(reproduction.report))]


def _planned(reproduction: Reproduction) -> View:
    rows = [(each.name, each.title, *_work(each)) for each in reproduction.experiments]
    rows.append(("all", "", *_work(reproduction)))
    note = (
        f"The runs go in {reproduction.directory}. Experiments share runs. Costs are estimates for "
        "all runs at their full number of steps, and hours are for one CPU core."
    )
    table = Table(rows, ["experiment", "", "runs", "to do", "PFLOP", "core hours"], left=2)
    return [Paragraph(reproduction.citation), table, Paragraph(note)]


def _work(planned: Experiment | Reproduction) -> tuple[str, ...]:
    sizes = (f"{n:,.0f}" if n >= 10 else f"{n:.2g}" for n in (planned.petaflop, planned.core_hours))
    return f"{planned.runs:,}", f"{planned.unfinished:,}", *sizes
