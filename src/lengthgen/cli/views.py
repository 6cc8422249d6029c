"""The text of results that `eval`, `falsify` and `run` show."""

from lengthgen.cli.terminal import as_text

scores = falsification = word_result = as_text
