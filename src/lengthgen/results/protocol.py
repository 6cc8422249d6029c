"""How the methods of a study or a sweep were put on equal terms, kept in `protocol.json`."""

from pathlib import Path

from lengthgen.results.record import Record
from lengthgen.results.storage import StoredFormat


class Omission(Record):
    """A method that has no result on a task."""

    task: str
    arch: str
    pe: str
    reason: str


class Protocol(Record):
    """Runs are named by the fingerprint of their settings without the seed."""

    chosen: tuple[str, ...] = ()
    """The runs whose rates were chosen on validation examples."""
    rejected: tuple[str, ...] = ()
    """Those that were only trials of a rate."""
    omissions: tuple[Omission, ...] = ()

    def __or__(self, other: "Protocol") -> "Protocol":
        chosen = dict.fromkeys([*self.chosen, *other.chosen])
        rejected = {*self.rejected, *other.rejected} - chosen.keys()
        omissions = dict.fromkeys([*self.omissions, *other.omissions])
        return Protocol(
            chosen=tuple(chosen), rejected=tuple(sorted(rejected)), omissions=tuple(omissions)
        )


PROTOCOL = StoredFormat("protocol.json", Protocol, version=1, sealed_from=1)


def read_protocol(directory: Path) -> Protocol:
    return PROTOCOL.read(directory) if PROTOCOL.exists_in(directory) else Protocol()
