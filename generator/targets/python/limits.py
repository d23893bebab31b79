"""The features of the dialect that this target lacks."""

from generator.findings import Finding
from generator.model.ops import Model


def unexpressible(model: Model) -> list[Finding]:
    return []  # phi_sim supports the whole dialect
