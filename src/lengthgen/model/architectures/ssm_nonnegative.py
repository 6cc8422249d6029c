"""The state-space model of `ssm.py` with the usual eigenvalues, from 0 to 1."""

from lengthgen.model.architectures.ssm import SignedSsm
from lengthgen.model.traits import ArchitectureTraits


class NonNegativeSsm(SignedSsm):
    traits = ArchitectureTraits(
        theory="non-negative diagonal recurrence",
        uses=("layers", "width"),
        muon=True,
        model={"layers": 2, "heads": 1, "width": 32},
        training={"learning_rate": 0.01, "muon_rate": 0.02, "weight_decay": 0.01},
    )
    lowest_eigenvalue = 0
