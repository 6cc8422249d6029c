"""Programs to transformer weights: a lowering to a circuit, then assembly."""
