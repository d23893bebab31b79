"""Every rule of `opgen diff`, with its code, its verdict and the reason for it.

One code can have different verdicts in different views, so each kind of view has its
own rules. A test compares docs/review.md with this file.
"""

from __future__ import annotations

from enum import Enum

BREAKING, REVIEW, COMPATIBLE = VERDICTS = ("breaking", "review", "compatible")


class Rule(Enum):
    def __init__(self, code: str, verdict: str, reason: str) -> None:
        self.code = code
        self.verdict = verdict
        self.reason = reason


class Common(Rule):
    """The rules of every view."""

    OP_REMOVED = "op-removed", BREAKING, "its users cannot find it"
    OP_RENAMED = "op-renamed", BREAKING, "its users know the old name"
    OP_ADDED = "op-added", COMPATIBLE, "nothing uses it yet"
    KERNEL = "kernel-changed", REVIEW, "another kernel computes the result"
    SIGNATURE = "signature-changed", REVIEW, "every back end's kernel must match"
    INFER_META = "infer-meta-changed", REVIEW, "output shapes or dtypes may differ"
    KERNEL_KEY = "kernel-key-changed", REVIEW, "another dtype or device may be chosen"
    GRAD_WIRING = "grad-wiring-changed", REVIEW, "gradients may differ"
    INPLACE = "inplace-changed", REVIEW, "other inputs may be overwritten"
    VIEW = "view-changed", REVIEW, "other tensors share memory"
    NO_NEED_BUFFER = "no-need-buffer-changed", REVIEW, "other inputs are freed early"
    OUTPUT_SIZE = "output-size-changed", REVIEW, "a list may have another length"
    INVOKE = "invoke-changed", REVIEW, "another call computes the result"
    OTHER_KEY = "other-key-changed", REVIEW, "opgen cannot judge the effect of this key"
    NOT_COMPARED = "not-compared", REVIEW, "an error hides the old definition"


class Program(Rule):
    """A saved program stores inputs, outputs and attributes by their legacy names."""

    INPUT_REMOVED = "input-removed", BREAKING, "saved programs still pass it"
    INPUT_RENAMED = "input-renamed", BREAKING, "saved programs use the old name"
    OUTPUT_REMOVED = "output-removed", BREAKING, "saved programs still read it"
    OUTPUT_RENAMED = "output-renamed", BREAKING, "saved programs use the old name"
    ATTR_REMOVED = "attribute-removed", BREAKING, "saved programs still set it"
    ATTR_RENAMED = "attribute-renamed", BREAKING, "saved programs use the old name"
    ATTR_TO_EXTRA = "attribute-moved-to-extra", BREAKING, "it is no longer in the proto"
    ATTR_TYPE = "attribute-type-changed", BREAKING, "saved programs store the old type"
    DEFAULT_CHANGED = "default-changed", BREAKING, "saved programs may rely on it"
    DEFAULT_REMOVED = "default-removed", BREAKING, "saved programs may rely on it"
    BECAME_REQUIRED = "became-required", BREAKING, "saved programs may lack it"
    DUPLICABLE = "duplicable-changed", BREAKING, "saved programs have the other form"
    TENSOR_REMOVED = "support-tensor-removed", BREAKING, "saved programs may hold one"
    REQUIRED_INPUT = "required-input-added", BREAKING, "saved programs lack it"
    REQUIRED_OUTPUT = "required-output-added", BREAKING, "saved programs lack it"
    REQUIRED_ATTR = "required-attribute-added", BREAKING, "saved programs lack it"
    INTERMEDIATE = "intermediate-changed", REVIEW, "the proto's flags differ"
    EXTRA = "extra-changed", REVIEW, "an inference model keeps other parts of the op"
    VAR_TYPE = "var-type-changed", REVIEW, "an output may be another kind of tensor"
    PARAMETERS = "python-parameters-changed", REVIEW, "Python callers may break"
    RESULTS = "python-results-changed", REVIEW, "Python callers may break"
    FUNCTION_RENAMED = "python-function-renamed", REVIEW, "Python callers may break"
    MISSING_CHECKPOINT = "missing-checkpoint", REVIEW, "the op's version must increase"
    CHECKPOINT = "checkpoint-changed", REVIEW, "saved programs store the op's version"
    MOVED_TO_YAML = "op-moved-to-yaml", REVIEW, "the hand-written proto is not known"
    COMPAT = "compat-changed", REVIEW, "Paddle 3 translates saved programs by it"
    OPTIONAL_INPUT = "optional-input-added", COMPATIBLE, "saved programs may lack it"
    OPTIONAL_OUTPUT = "optional-output-added", COMPATIBLE, "saved programs may lack it"
    ATTR_ADDED = "attribute-added", COMPATIBLE, "saved programs get its default"
    DEFAULT_ADDED = "default-added", COMPATIBLE, "saved programs store a value"
    BECAME_OPTIONAL = "became-optional", COMPATIBLE, "saved programs still pass it"
    TENSOR_ADDED = "support-tensor-added", COMPATIBLE, "a plain value still works"
    CODE = "code-changed", COMPATIBLE, "only the generated text differs"


class Eager(Rule):
    """Python code passes arguments by position or by keyword."""

    REMOVED = "parameter-removed", BREAKING, "calls that pass it fail"
    RENAMED = "parameter-renamed", BREAKING, "calls that use the keyword fail"
    REORDERED = "parameters-reordered", BREAKING, "positional calls change meaning"
    REQUIRED_ADDED = "required-parameter-added", BREAKING, "existing calls lack it"
    BECAME_REQUIRED = "became-required", BREAKING, "calls that omit it fail"
    TYPE_CHANGED = "parameter-type-changed", BREAKING, "old values may be rejected"
    DEFAULT_CHANGED = "default-changed", BREAKING, "calls that omit it change meaning"
    RESULTS = "results-changed", BREAKING, "callers unpack the old results"
    GRADIENT_REMOVED = "gradient-removed", BREAKING, "training gets no gradient from it"
    NAME_REMOVED = "public-name-removed", BREAKING, "code that uses the name fails"
    ALIAS_REMOVED = "alias-removed", BREAKING, "calls that use the keyword fail"
    OPTIONAL_RESULT = "result-became-optional", REVIEW, "callers may not expect None"
    ADDED = "parameter-added", COMPATIBLE, "existing calls get its default"
    BECAME_OPTIONAL = "became-optional", COMPATIBLE, "existing calls pass it"
    NAME_ADDED = "public-name-added", COMPATIBLE, "nothing uses it yet"
    ALIAS_ADDED = "alias-added", COMPATIBLE, "the parameter's own name still works"
    TYPE_WIDENED = "parameter-type-widened", COMPATIBLE, "old values are still accepted"


class Pir(Rule):
    """A PIR model stores attributes by name, and inputs and outputs by position.

    It stores an extension's custom ops in the same way as Paddle's own.
    """

    ATTR_ADDED = "attribute-added", BREAKING, "Paddle fills in no default"
    ATTR_RENAMED = "attribute-renamed", BREAKING, "older models use the old name"
    ATTR_TYPE = "attribute-type-changed", BREAKING, "older models store the old type"
    TO_INPUT = "attribute-became-input", BREAKING, "older models lack the input"
    TO_ATTR = "input-became-attribute", BREAKING, "older models lack the attribute"
    INPUT_ADDED = "input-added", BREAKING, "older models have too few inputs"
    INPUT_REMOVED = "input-removed", BREAKING, "older models have too many inputs"
    INPUT_ORDER = "inputs-reordered", BREAKING, "older models are silently wrong"
    OUTPUT_ADDED = "output-added", BREAKING, "older models have too few outputs"
    OUTPUT_REMOVED = "output-removed", BREAKING, "older models have too many outputs"
    OUTPUT_ORDER = "outputs-reordered", BREAKING, "older models are silently wrong"
    DUPLICABLE = "duplicable-changed", BREAKING, "older models have the other form"
    INPUT_REQUIRED = "became-required", BREAKING, "older models may pass no value"
    ATTR_REMOVED = "attribute-removed", REVIEW, "the stored value is ignored"
    OUTPUT_REQUIRED = "output-became-required", REVIEW, "older models may have no value"
    PATCH_NEEDED = "patch-needed", REVIEW, "a patch can repair older models"
    DEFAULT_CHANGED = "default-changed", COMPATIBLE, "a model stores every attribute"
    INPUT_RENAMED = "input-renamed", COMPATIBLE, "a model stores only its position"
    OUTPUT_RENAMED = "output-renamed", COMPATIBLE, "a model stores only its position"
    BECAME_OPTIONAL = "became-optional", COMPATIBLE, "older models have a value for it"
    TO_SCALAR = "attribute-became-scalar", COMPATIBLE, "a Scalar is stored as a number"
