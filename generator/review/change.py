"""One difference between two specs, and what each kind of difference means."""

from __future__ import annotations

from typing import NamedTuple

from generator.findings import Location

BREAKING, REVIEW, COMPATIBLE = VERDICTS = ("breaking", "review", "compatible")

RULES = {
    **dict.fromkeys(
        (
            "op-removed",
            "op-renamed",
            "input-removed",
            "input-renamed",
            "output-removed",
            "output-renamed",
            "attribute-removed",
            "attribute-renamed",
            "attribute-moved-to-extra",
            "attribute-type-changed",
            "default-changed",
            "default-removed",
            "became-required",
            "duplicable-changed",
            "support-tensor-removed",
            "required-input-added",
            "required-output-added",
            "required-attribute-added",
        ),
        BREAKING,
    ),
    **dict.fromkeys(
        (
            "kernel-changed",
            "signature-changed",
            "infer-meta-changed",
            "kernel-key-changed",
            "grad-wiring-changed",
            "inplace-changed",
            "view-changed",
            "no-need-buffer-changed",
            "intermediate-changed",
            "extra-changed",
            "var-type-changed",
            "invoke-changed",
            "python-parameters-changed",
            "missing-checkpoint",
            "checkpoint-changed",
        ),
        REVIEW,
    ),
    **dict.fromkeys(
        (
            "op-added",
            "optional-input-added",
            "optional-output-added",
            "attribute-added",
            "default-added",
            "became-optional",
            "support-tensor-added",
        ),
        COMPATIBLE,
    ),
}


class Step(NamedTuple):
    """An action of op_version.yaml that records a change."""

    kind: str
    subject: str
    default: str | None = None


class Change(NamedTuple):
    op: str  # the registered type
    code: str
    message: str
    location: Location
    steps: tuple[Step, ...] = ()
    entry: str = ""  # the YAML to add to op_version.yaml

    @property
    def verdict(self) -> str:
        return RULES[self.code]
