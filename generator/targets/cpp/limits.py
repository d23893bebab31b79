"""The features of the dialect that Paddle's C++ lacks."""

from __future__ import annotations

from generator.findings import Finding, finding
from generator.findings.common import NOT_EXPRESSIBLE
from generator.model.ops import Model

from .syntax import KIND_TESTS


def unexpressible(model: Model) -> list[Finding]:
    findings = []
    for chain in model.chains:
        kinds = (
            kind
            for op, _ in chain.registered()
            for variant in (op.kernel.variants if op.kernel else ())
            for kind in variant.special_kinds
        )
        if kind := next((name for name in kinds if name not in KIND_TESTS), None):
            message = (
                f"Paddle's C++ has no `{kind}` tensors, which `{chain.head.name}`"
                " needs; name the other ops with --only"
            )
            findings.append(finding(NOT_EXPRESSIBLE, kind, message))
    return findings
