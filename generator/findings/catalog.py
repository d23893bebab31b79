"""The rules that are not yet declared next to the code that reports them."""

from functools import partial

from .rules import rule


def _error(summary: str, reason: str, fix: str, **options: object) -> dict[str, object]:
    return {"summary": summary, "reason": reason, "fix": fix, **options}


_essential = partial(_error, is_essential=True)
_warning = partial(_error, severity="warning")
_note = partial(_error, severity="note")

_DECLARED = {
    # Files
    "unreadable-file": _essential(
        "A spec file cannot be read.",
        "The file's ops would be lost.",
        "Mend its permissions or its link.",
    ),
    "ambiguous-file": _essential(
        "Two files have one role.",
        "Two files, such as `ops.yaml` and `ops.yml`, have one role.",
        "Keep one.",
    ),
    "misspelt-file": _warning(
        "A file's name is nearly that of a spec file.",
        "A file such as `op_compact.yaml` is not read.",
        "Rename it.",
    ),
    "unread-file": _note(
        "A YAML file belongs to no view.",
        "The YAML file belongs to no view, so nothing in it is checked or compared.",
        "If it declares ops, give it the name of a spec file.",
    ),
    "empty-spec": _warning(
        "A spec declares no op.",
        "No op is declared, as after a failed export, and `generate` would remove"
        " every op's code.",
        "Restore the file.",
    ),
    "empty-file": _warning(
        "A compat or version file is empty.",
        "With `op_compat.yaml` or `op_version.yaml` emptied, every op loses its"
        " legacy names or its version. A note where the file has comments.",
        "Restore the file, delete it, or write `[]` in it.",
    ),
    "file-encoding": _essential(
        "A file is not UTF-8, UTF-16 or UTF-32 text.",
        "A legacy encoding can only be guessed, and YAML has no control characters.",
        "Save the file as UTF-8.",
    ),
    "limit-exceeded": _essential(
        "A file is too large, deep or repetitive.",
        "The file is past a limit that keeps a run short and small.",
        "Flatten it, or write the aliases out.",
    ),
    "yaml-syntax": _essential(
        "A file is not valid YAML.",
        "The entry cannot be read. The file's other entries are still checked.",
        "Mend the indentation, bracket or quote.",
    ),
    "tab-indentation": _essential(
        "A line is indented with a tab.",
        "A tab has no width in YAML.",
        "Indent with spaces.",
    ),
    "full-width-punctuation": _essential(
        "A character only looks like ASCII.",
        "A character such as `\uff0c` or a no-break space only looks like ASCII.",
        "Type the ASCII one.",
    ),
    # Keys and values
    "unknown-key": _error(
        "A key is not in the dialect.",
        "A misspelt key would have no effect.",
        "Use a key of the dialect.",
    ),
    "misplaced-key": _error(
        "A key stands at the wrong depth or in the wrong file.",
        "The key exists, at another depth or in another file.",
        "Move it where the message says.",
    ),
    "duplicate-key": _error(
        "A key is given twice.",
        "YAML loaders keep only one of the two values. A warning where they are"
        " equal.",
        "Join them.",
    ),
    "missing-key": _essential(
        "A required key is absent.",
        "The entry is incomplete.",
        "Add the key.",
    ),
    "conflicting-keys": _error(
        "Two keys exclude each other.",
        "An op has `kernel` and `invoke`, or an action has two kinds.",
        "Keep one.",
    ),
    "ignored-value": _warning(
        "A value has no effect, here or in Paddle.",
        "It has no effect: `datatype`, a bare list under `extra`, `backward` beside"
        " `invoke`, or an entry under a legacy or grad op's name.",
        "Write it as the message says, or remove it.",
    ),
    "wrong-shape": _essential(
        "A value is not the text, list or mapping it must be.",
        "The value is not the text, list or mapping that the key takes.",
        "See the key's example.",
    ),
    "malformed-value": _essential(
        "A signature or another value does not parse.",
        "A signature, call or pair does not parse.",
        "Supply what the message expects.",
    ),
    "invalid-name": _essential(
        "A name has characters that no name may have.",
        "Names become files and identifiers.",
        "Use ASCII letters, digits and `_`.",
    ),
    "unknown-type": _essential(
        "A type or a tensor kind is not in the dialect.",
        "No such type or tensor kind exists.",
        "Use one of the types.",
    ),
    "bad-default": _essential(
        "A default does not fit its type.",
        "The default is no value of its type, or of the type that compat stores it"
        " as.",
        "Change the default or the type.",
    ),
    "loose-default": _warning(
        "A default fits its type only by a C++ conversion.",
        "A default such as `int seed = true` compiles, but is likely a slip.",
        "Write a value of the type.",
    ),
    # Names
    "duplicate-op": _essential(
        "An op is defined or registered twice.",
        "Two ops have one name or registered type, or claim one grad op.",
        "Rename or remove one.",
    ),
    "duplicate-argument": _essential(
        "Two arguments of an op have one name.",
        "The name would mean two things.",
        "Rename one.",
    ),
    "repeated-name": _warning(
        "A list has a name twice.",
        "The second mention adds nothing, and may stand for another name.",
        "Remove or correct it.",
    ),
    "unknown-argument": _error(
        "A name is no argument of the op.",
        "The key would lose its effect. A warning in `param` under"
        " `manual_signature`, in `composite`, and in the size of an output.",
        "Name an argument of the op.",
    ),
    "wrong-argument-kind": _error(
        "An argument is of a kind that the key cannot take.",
        "The key takes, say, an input, and this is an attribute.",
        "Name one of the right kind.",
    ),
    "unknown-op": _error(
        "A name is no op.",
        "The op would lose its gradient, invoke or signature. A warning where the"
        " name may be that of a hand-written op.",
        "Define the op, or correct the name.",
    ),
    "kernel-kinds": _error(
        "A kernel's tensor kinds do not fit the op.",
        "The kinds do not match the kernel's inputs, so the wrong kernel could run. A"
        " warning for output kinds, and for a kernel that is never chosen.",
        "Give one kind for each tensor.",
    ),
    "invoke-mismatch": _essential(
        "An invoke does not fit the op that it calls.",
        "The invoked op takes or returns something else. A warning for a whole number"
        " that is written as a float.",
        "Match its `args` and `output`.",
    ),
    "cycle": _essential(
        "Grad ops or invokes lead back to themselves.",
        "Grad ops or invokes would never end.",
        "Close a chain with an `invoke` of a forward op.",
    ),
    # Compat and version entries
    "near-miss-op": _warning(
        "An entry names no op, but nearly does.",
        "The entry is taken for a hand-written op's, and the real op loses its legacy"
        " names.",
        "Correct the name.",
    ),
    "unused-compat": _warning(
        "A compat entry names what its op does not have.",
        "The entry names what neither the op nor its grad ops have. Paddle's files"
        " have such names for its other generators.",
        "Correct or remove the name.",
    ),
    "repeated-entry": _warning(
        "An op has two entries that agree.",
        "The next edit may reach only one of the two.",
        "Join them.",
    ),
    "conflicting-entries": _error(
        "An op has two entries that disagree.",
        "Only one can hold. A warning for a hand-written op.",
        "Join them.",
    ),
    "checkpoint-mismatch": _warning(
        "A checkpoint disagrees with its op.",
        "The last action on a name says that the op has it, and it does not, or the"
        " reverse.",
        "Use the registered name, or add the checkpoint that is missing.",
    ),
    "name-collision": _essential(
        "Two arguments have one registered name.",
        "Two arguments, tensor inputs or extra attributes have one name in the proto.",
        "Rename one.",
    ),
    # Grad ops
    "forward-mismatch": _error(
        "A grad op disagrees with its forward op.",
        "`forward` names arguments by position, so a difference can wire the wrong"
        " tensor. A warning where the wiring stays right, as when only a name or a"
        " default differs.",
        "Copy the forward op's signature.",
    ),
    "unknown-grad-input": _essential(
        "A grad op reads what does not exist.",
        "Nothing would fill the input or attribute.",
        "Use a name from `forward`, or `OUTPUT_grad`.",
    ),
    "unknown-grad-output": _essential(
        "A grad op writes what does not exist.",
        "The result would go nowhere.",
        "Name it `INPUT_grad`.",
    ),
    "optional-mismatch": _warning(
        "A grad op requires a tensor that may be absent.",
        "The gradient fails whenever the optional input is absent.",
        "List it under the grad op's `optional`.",
    ),
    "unclaimed-grad": _warning(
        "No op names a grad op as its backward.",
        "The forward op has no gradient. Where the forward op is not generated, the"
        " grad op is left out too.",
        "Add `backward`, or remove the grad op.",
    ),
    # Versions and targets
    "bad-version-range": _essential(
        "A range has unknown or reversed bounds.",
        "A bound is not in `[tool.opgen] versions`, or the two are reversed.",
        "Write `[first, last]`.",
    ),
    "dropped-dependency": _essential(
        "A kept op needs one that the version drops.",
        "In some version an op is kept and its grad op, or what it invokes, is not.",
        "Widen one range or narrow the other.",
    ),
    "not-expressible": _essential(
        "The target cannot express an op.",
        "The chosen target lacks what the op needs, as Paddle's C++ lacks nested"
        " tensors.",
        "Change the op, or name the other ops with `--only`.",
    ),
    # Likely faults
    "infer-meta-order": _note(
        "`infer_meta.param` is not how the kernel's arguments begin.",
        "A static graph hands infer-meta the kernel's arguments, whatever `param`"
        " says, so an output gets another tensor's shape or dtype. Not reported where"
        " the YAML shows that the two tensors are alike.",
        "Name the kernel's arguments from the first, with a function that takes them.",
    ),
    "kernel-param-order": _note(
        "`kernel.param` orders the inputs or attributes unlike `args`.",
        "Eager code passes them in the order of `param`, and a static graph in that"
        " of `args`, so one of the two is wrong.",
        "Give `args`, `param` and the kernel one order.",
    ),
    "inplace-optional": _note(
        "A required output overwrites an optional input.",
        "Where the input is absent, the output has nowhere to go.",
        "List the output under `optional` too.",
    ),
    "required-gradients": _note(
        "A higher-order grad op requires several incoming gradients.",
        "One is absent whenever that output of the grad op is unused, as when only"
        " one input needs a gradient.",
        "List them under `optional`, and let the kernel count an absent one as zero.",
    ),
    "list-gradient-shifts": _note(
        "A list gradient is not under `drop_empty_grad`.",
        "A member that needs no gradient is left out, and the later ones move up to"
        " the wrong inputs.",
        "List it under `drop_empty_grad`, which keeps the empty places.",
    ),
    "ignored-gradient": _note(
        "A grad op does not take an output's gradient.",
        "That gradient silently counts as zero. Not reported for an output that is"
        " intermediate, optional, or named as an index or a statistic, nor for one of"
        " three or more that is in place or that the grad op reads.",
        "Take `OUTPUT_grad`, or list the output under `intermediate`.",
    ),
    "integer-dtype": _note(
        "A dtype attribute is an `int`.",
        "Programs and kernels number the dtypes differently, and Paddle converts only"
        " a `DataType`.",
        "Declare it as `DataType`, which a program stores as the same number.",
    ),
    "inplace-compat-name": _note(
        "The compat entry of an in-place op has no legacy name.",
        "Paddle 3 does not find the entry `adam_` for the `adam` of an older model,"
        " and fails to translate it.",
        "Write `adam_ (adam)`.",
    ),
}
for _code, _fields in _DECLARED.items():
    rule(_code, **_fields)  # type: ignore[arg-type]
