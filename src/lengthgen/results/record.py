"""The base of every record."""

import hashlib

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A frozen value that is checked when built, and turns into JSON with `model_dump_json`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def fingerprint(self) -> str:
        # Leaving defaults out keeps fingerprints the same when a later version adds a field.
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:10]

    def _repr_html_(self) -> str:
        from lengthgen.results.views import html, view  # the views import every record

        return html.for_notebook(view(self))
