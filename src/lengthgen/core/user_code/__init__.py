"""A user's Python: loading it, identifying it with all that it depends on, and blaming it."""

from lengthgen.core.user_code.loading import Identity, UserCode, changed_since_planning, load_code
from lengthgen.core.user_code.places import Place, blame, blaming, error_at
from lengthgen.core.user_code.references import MAX_PYTHON_BYTES, is_reference, read_reference

__all__ = [
    "MAX_PYTHON_BYTES",
    "Identity",
    "Place",
    "UserCode",
    "blame",
    "blaming",
    "changed_since_planning",
    "error_at",
    "is_reference",
    "load_code",
    "read_reference",
]
