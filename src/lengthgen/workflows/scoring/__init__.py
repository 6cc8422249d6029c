"""The parts of `eval`: each kind of model that was not trained here."""
