"""What each kind of change means in each view. A test holds docs/review.md to this."""

from __future__ import annotations

BREAKING, REVIEW, COMPATIBLE = VERDICTS = ("breaking", "review", "compatible")

_IN_EVERY_VIEW = {
    BREAKING: ("op-removed", "op-renamed"),
    REVIEW: (
        "kernel-changed",
        "signature-changed",
        "infer-meta-changed",
        "kernel-key-changed",
        "grad-wiring-changed",
        "inplace-changed",
        "view-changed",
        "no-need-buffer-changed",
        "output-size-changed",
        "invoke-changed",
        "not-compared",
    ),
    COMPATIBLE: ("op-added",),
}
_PROGRAM = {
    BREAKING: (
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
    REVIEW: (
        "intermediate-changed",
        "extra-changed",
        "var-type-changed",
        "python-parameters-changed",
        "python-results-changed",
        "python-function-renamed",
        "missing-checkpoint",
        "checkpoint-changed",
        "op-moved-to-yaml",
        "compat-changed",
    ),
    COMPATIBLE: (
        "optional-input-added",
        "optional-output-added",
        "attribute-added",
        "default-added",
        "became-optional",
        "support-tensor-added",
        "code-changed",
    ),
}
_EAGER = {
    BREAKING: (
        "parameter-removed",
        "parameter-renamed",
        "parameters-reordered",
        "required-parameter-added",
        "became-required",
        "parameter-type-changed",
        "default-changed",
        "results-changed",
    ),
    REVIEW: ("result-became-optional", "other-key-changed"),
    COMPATIBLE: (
        "parameter-added",
        "became-optional",
        "parameter-type-widened",
    ),
}
_PIR = {
    BREAKING: (
        "attribute-added",
        "attribute-renamed",
        "attribute-type-changed",
        "attribute-became-input",
        "input-became-attribute",
        "input-added",
        "input-removed",
        "inputs-reordered",
        "output-added",
        "output-removed",
        "outputs-reordered",
        "duplicable-changed",
        "became-required",
    ),
    REVIEW: (
        "attribute-removed",
        "output-became-required",
        "patch-needed",
        "other-key-changed",
    ),
    COMPATIBLE: (
        "default-changed",
        "input-renamed",
        "output-renamed",
        "became-optional",
        "attribute-became-scalar",
    ),
}

# By view, then by code.
RULES = {
    view: {
        code: verdict
        for verdict in VERDICTS
        for code in (*_IN_EVERY_VIEW[verdict], *own[verdict])
    }
    for view, own in (("program", _PROGRAM), ("eager", _EAGER), ("pir", _PIR))
}
