"""The rules that several modules report. Any other is declared where it is reported."""

from .rules import rule

LIMIT_EXCEEDED = rule(
    "limit-exceeded",
    summary="A file is too large, deep or repetitive.",
    reason="The limits bound the time and memory of a run.",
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
    reason="YAML and C++ do not accept characters such as `\uff0c` or a no-break space.",
    fix="Type the ASCII character.",
    is_essential=True,
)
UNKNOWN_KEY = rule(
    "unknown-key",
    summary="A key is not in the dialect.",
    reason="A misspelled key would have no effect.",
    fix="Correct its spelling.",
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
    reason="An op has `kernel` or `invoke`, not both. A checkpoint's action has one"
    " kind.",
    fix="Keep one of them.",
)
IGNORED_VALUE = rule(
    "ignored-value",
    summary="A value has no effect, here or in Paddle.",
    reason="Examples are `datatype`, a list directly under `extra`, `backward`"
    " together with `invoke`, and an entry under a legacy name or a grad op's name.",
    fix="Write it as the message says, or remove it.",
    severity="warning",
)
WRONG_SHAPE = rule(
    "wrong-shape",
    summary="A value is not the text, list or mapping that its key takes.",
    reason="It cannot be read.",
    fix="Use the form that the message names.",
    is_essential=True,
)
MALFORMED_VALUE = rule(
    "malformed-value",
    summary="A signature, call or other value has a syntax error.",
    reason="It cannot be read.",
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
    reason="It must also fit the type that the compat entry stores it as.",
    fix="Change the default or the type.",
    is_essential=True,
)
DUPLICATE_OP = rule(
    "duplicate-op",
    summary="An op is defined or registered twice.",
    reason="Each op needs its own name, registered type and grad op.",
    fix="Rename or remove one of them.",
    is_essential=True,
)
DUPLICATE_ARGUMENT = rule(
    "duplicate-argument",
    summary="Two arguments of an op have the same name.",
    reason="The name would be ambiguous.",
    fix="Rename one of them.",
    is_essential=True,
)
REPEATED_NAME = rule(
    "repeated-name",
    summary="A list has a name twice.",
    reason="The second has no effect, and may be a typo.",
    fix="Remove or correct it.",
    severity="warning",
)
UNKNOWN_ARGUMENT = rule(
    "unknown-argument",
    summary="A name is not an argument of the op.",
    reason="The key would have no effect. It is a warning in `composite`,"
    " `args_alias`, an output's size, and `param` under `manual_signature`.",
    fix="Name an argument of the op.",
)
UNKNOWN_OP = rule(
    "unknown-op",
    summary="No op has this name.",
    reason="The op that refers to it would lose its gradient, invoke or signature. It"
    " is a warning if the name may be that of a hand-written op.",
    fix="Define the op, or correct the name.",
)
NOT_EXPRESSIBLE = rule(
    "not-expressible",
    summary="The target cannot express an op.",
    reason="For example, Paddle's C++ has no nested tensors.",
    fix="Change the op, or name the other ops with `--only`.",
    is_essential=True,
)
