"""Verdicts against outcomes."""

from lengthgen.core.wording import counted
from lengthgen.results.forecasts import FORECAST, Forecast
from lengthgen.results.views.blocks import Code, Paragraph, Table, View, line, view

_HEADER = ("tasks", "pe", "predicted", "drawn", "fit", "agree at 3x", "agree at 10x")


def tallies(forecast: Forecast) -> Table:
    return Table([list(map(str, each)) for each in forecast.tallies()], _HEADER, left=3)


@view.register
def _forecast(forecast: Forecast) -> View:
    if not forecast.trials:
        return [line(Code(forecast.directory), f": {counted(forecast.runs, 'run')} to begin with")]
    note = (
        f"Tasks are drawn from seed {forecast.seed}, and each is studied with the defaults and "
        f"{counted(forecast.seeds, 'seed')}. 3x and 10x are multiples of the training length. A "
        "model that did not fit agrees with no verdict."
    )
    record = Code(f"{forecast.directory}/{FORECAST.file_name}")
    return [tallies(forecast), Paragraph(note, style="faint"), line("Each task: ", record)]
