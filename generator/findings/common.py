"""The rules that several modules report. Any other is declared where it is reported."""

from .rules import rule

LIMIT_EXCEEDED = rule(
    "limit-exceeded",
    summary="A file is too large, deep or repetitive.",
    reason="The file exceeds a limit that bounds the time and memory of a run.",
    fix="Nest it less deeply, or replace the aliases with their values.",
    is_essential=True,
)
YAML_SYNTAX = rule(
    "yaml-syntax",
    summary="A file is not valid YAML.",
    reason="The entry cannot be read. The file's other entries are still checked.",
    fix="Correct the indentation, bracket or quote.",
    is_essential=True,
)
FULL_WIDTH_PUNCTUATION = rule(
    "full-width-punctuation",
    summary="A character only looks like ASCII.",
    reason="YAML and C++ do not accept a character such as `\uff0c` or a no-break space in"
    " place of the ASCII one.",
    fix="Type the ASCII character.",
    is_essential=True,
)
UNKNOWN_KEY = rule(
    "unknown-key",
    summary="A key is not in the dialect.",
    reason="A misspelled key would have no effect.",
    fix="Use a key of the dialect.",
)
MISSING_KEY = rule(
    "missing-key",
    summary="A required key is absent.",
    reason="The entry is incomplete.",
    fix="Add the key.",
    is_essential=True,
)
CONFLICTING_KEYS = rule(
    "conflicting-keys",
    summary="Two keys exclude each other.",
    reason="An op has both `kernel` and `invoke`, or an action has two kinds.",
    fix="Keep one of them.",
)
IGNORED_VALUE = rule(
    "ignored-value",
    summary="A value has no effect, here or in Paddle.",
    reason="These have no effect: `datatype`, a bare list under `extra`, `backward`"
    " together with `invoke`, and an entry under a legacy name or a grad op's name.",
    fix="Write it as the message says, or remove it.",
    severity="warning",
)
WRONG_SHAPE = rule(
    "wrong-shape",
    summary="A value is not the text, list or mapping that its key takes.",
    reason="The value cannot be read.",
    fix="Write it as the dialect's example of the key does.",
    is_essential=True,
)
MALFORMED_VALUE = rule(
    "malformed-value",
    summary="A signature or another value does not parse.",
    reason="The signature, call or pair cannot be read.",
    fix="Add what the message expects.",
    is_essential=True,
)
INVALID_NAME = rule(
    "invalid-name",
    summary="A name has a character that is not allowed.",
    reason="Names become file names and identifiers.",
    fix="Use ASCII letters, digits and `_`.",
    is_essential=True,
)
UNKNOWN_TYPE = rule(
    "unknown-type",
    summary="A type or a tensor kind is not in the dialect.",
    reason="No code can be generated for it.",
    fix="Use one of the dialect's types.",
    is_essential=True,
)
BAD_DEFAULT = rule(
    "bad-default",
    summary="A default does not fit its type.",
    reason="The default is not a value of its type, or of the type that the compat"
    " entry stores it as.",
    fix="Change the default or the type.",
    is_essential=True,
)
DUPLICATE_OP = rule(
    "duplicate-op",
    summary="An op is defined or registered twice.",
    reason="Two ops have the same name, registered type or grad op.",
    fix="Rename or remove one of them.",
    is_essential=True,
)
DUPLICATE_ARGUMENT = rule(
    "duplicate-argument",
    summary="Two arguments of an op have the same name.",
    reason="The name would mean two things.",
    fix="Rename one of them.",
    is_essential=True,
)
REPEATED_NAME = rule(
    "repeated-name",
    summary="A list has a name twice.",
    reason="The second one adds nothing, and another name may have been meant.",
    fix="Remove or correct it.",
    severity="warning",
)
UNKNOWN_ARGUMENT = rule(
    "unknown-argument",
    summary="A name is not an argument of the op.",
    reason="The key would lose its effect. It is a warning in `param` under"
    " `manual_signature`, in `composite`, and in the size of an output.",
    fix="Name an argument of the op.",
)
UNKNOWN_OP = rule(
    "unknown-op",
    summary="No op has this name.",
    reason="The op would lose its gradient, invoke or signature. It is a warning if"
    " the name may be that of a hand-written op.",
    fix="Define the op, or correct the name.",
)
NOT_EXPRESSIBLE = rule(
    "not-expressible",
    summary="The target cannot express an op.",
    reason="The chosen target lacks a feature that the op needs. For example, Paddle's"
    " C++ has no nested tensors.",
    fix="Change the op, or name the other ops with `--only`.",
    is_essential=True,
)
