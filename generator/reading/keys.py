"""Every key of the dialect, for the reader and for `opgen schema`."""

from __future__ import annotations

from collections.abc import Iterator

from . import phrases, signatures
from .records import Key, ListOf, Record
from .shapes import AtLeastOne, ByName, Flag, Parsed, Prose, Several, Shape
from .source import Text
from .tokens import Cursor


def _itself(name: Text) -> Text:
    return name


_NAME = Parsed("a name", Cursor.name, _itself)
_NAMES = Several("names", Cursor.name, _itself)
_WORD = Parsed("a name", phrases.word, _itself)
_WORDS = Several("names", phrases.word, _itself)
_FUNCTION = Parsed("a function's name", phrases.qualified_name, _itself)
_TERMS = Several("names", phrases.term, phrases.named_term)
_PAIRS = Several("pairs such as `(x -> out)`", phrases.pair)
_CHOICE = Parsed("an argument, or a choice such as `a > b`", phrases.choice)
_CALL = Parsed("a call such as `op(x, 1)`", phrases.call)
_RENAMES = ByName("a mapping such as `{x : X}`", _WORD)
_OTHERS = Key(Shape(), "Read by Paddle's other generators, not by opgen.")
_VERSIONS = Key(
    AtLeastOne("`[first, last]`", phrases.word),
    "The first and last framework version that have this entry.",
)

_INFER_META = Record(
    {
        "func": Key(
            _FUNCTION,
            "The function that infers the outputs' shapes and dtypes.",
            required=True,
        ),
        "param": Key(_TERMS, "Its parameters. Default: the inputs, then attributes."),
        **dict.fromkeys(("spmd_rule", "local_shape", "global_shape"), _OTHERS),
    }
)
_KERNEL = Record(
    {
        "func": Key(
            AtLeastOne(
                "kernel names", phrases.kernel_funcs, lambda n: [phrases.KernelFunc(n)]
            ),
            "The kernel, or several with their tensor kinds: `f {dense -> dense}`.",
            required=True,
        ),
        "param": Key(_TERMS, "The arguments that the kernel takes. Default: all."),
        "data_type": Key(_CHOICE, "The argument whose dtype chooses the kernel."),
        "backend": Key(_CHOICE, "The argument whose place chooses the kernel."),
        "layout": Key(_CHOICE, "The argument whose layout chooses the kernel."),
        "force_backend": Key(_NAME, "A bool attribute that forces the CPU kernel."),
    }
)
_DATA_TRANSFORM = Record(
    {
        "skip_transform": Key(_NAMES, "Inputs that reach the kernel as they are."),
        "support_trans_dtype": Key(_NAMES, "Inputs cast to the kernel's dtype."),
    }
)
_VAR_TYPE = Record(
    {
        "like": Key(_NAME, "The input whose variable type and dtype it takes.", True),
        "selected_rows_if": Key(
            _NAME, "A bool attribute: selected rows if it is true, else dense."
        ),
    }
)
_OP_KEYS = {
    "args": Key(
        Parsed("a signature such as `(Tensor x)`", signatures.arguments),
        "The inputs and attributes: `(Tensor x, int axis = -1)`.",
        required=True,
    ),
    "output": Key(
        Several("outputs such as `Tensor(out)`", signatures.output),
        "The outputs: `Tensor(out), Tensor[](parts){x.size()}`.",
        required=True,
    ),
    "doc": Key(Prose(), "What the op computes."),
    "infer_meta": Key(_INFER_META, "How the outputs' shapes and dtypes are inferred."),
    "kernel": Key(_KERNEL, "The kernel, and how it is chosen."),
    "invoke": Key(_CALL, "Another op to run in place of a kernel."),
    "optional": Key(_NAMES, "The inputs and outputs that may be absent."),
    "intermediate": Key(_NAMES, "The outputs that the function does not return."),
    "inplace": Key(_PAIRS, "The outputs that may overwrite an input."),
    "view": Key(_PAIRS, "The outputs that share an input's memory."),
    "no_need_buffer": Key(_NAMES, "The inputs whose data the kernel never reads."),
    "data_transform": Key(_DATA_TRANSFORM, "How inputs are fitted to the kernel."),
    "infer_var_type": Key(
        ByName("a mapping from outputs", _VAR_TYPE),
        "The outputs whose variable type follows an input, in C++.",
    ),
    "backward": Key(_NAME, "The grad op."),
    "versions": _VERSIONS,
    **dict.fromkeys(("traits", "interfaces", "support_dygraph_mode"), _OTHERS),
}
OP = Record({"op": Key(_NAME, "The op's name.", required=True), **_OP_KEYS})
BACKWARD_OP = Record(
    {
        "backward_op": Key(_NAME, "The grad op's name.", required=True),
        "forward": Key(
            Parsed("`op (ARGS) -> OUTPUTS`", signatures.prototype),
            "The forward op's signature, which names its arguments by position.",
            required=True,
        ),
        **_OP_KEYS,
        "composite": Key(_CALL, "A rule that makes the gradient of primitive ops."),
    }
)


def _forms(data_types: tuple[str, ...], **more: Key) -> ByName:
    data_type = Parsed("a C++ type", phrases.one_of(data_types))
    keys = {
        "data_type": Key(data_type, f"How it is stored: {', '.join(data_types)}."),
        "support_tensor": Key(Flag(), "Whether the attribute may hold a variable."),
        "tensor_name": Key(_WORD, "The input that gives it as one tensor."),
        **more,
    }
    form = Record(keys, misspellings={"datatype": "data_type"})
    return ByName("a mapping from attributes", form)


_EXTRA = Record(
    {
        "attrs": Key(
            Several("attributes such as `bool a = false`", signatures.extra_attribute),
            "Attributes that stand beside the proto, with their defaults.",
        ),
        "inputs": Key(_WORDS, "The inputs that inference does not need."),
        "outputs": Key(_WORDS, "The outputs that inference does not need."),
    },
    tolerates_list=True,
)
COMPAT = Record(
    {
        "op": Key(
            Parsed("`name` or `name (legacy_name)`", phrases.rename),
            "The op, and in brackets the type that it is registered as.",
            required=True,
        ),
        "backward": Key(Several("names", phrases.rename), "Its grad ops, likewise."),
        "inputs": Key(_RENAMES, "The inputs' legacy names."),
        "outputs": Key(_RENAMES, "The outputs' legacy names."),
        "attrs": Key(_RENAMES, "The attributes' legacy names."),
        "scalar": Key(
            _forms(("bool", "int", "int64_t", "float", "double", "std::string")),
            "The forms that each Scalar takes.",
        ),
        "int_array": Key(
            _forms(
                ("int", "int64_t"),
                tensors_name=Key(
                    _WORD, "The input that gives it as a list of tensors."
                ),
            ),
            "The forms that each IntArray takes.",
        ),
        "extra": Key(_EXTRA, "What is no part of the op's definition."),
        "drop_empty_grad": Key(_NAMES, "The gradient lists that keep empty places."),
        "complex_promote": Key(_WORDS, "Two inputs whose dtypes promote to complex."),
        "get_expected_kernel_type": Key(
            ByName("a mapping from ops", _FUNCTION),
            "For each op, a hand-written C++ function that gives its kernel key.",
        ),
        "manual_signature": Key(_NAMES, "The ops whose signature is hand-written."),
        "versions": _VERSIONS,
    }
)

ACTIONS = {
    "add_attr": "The attribute that was added.",
    "add_input": "The input that was added.",
    "add_output": "The output that was added.",
    "delete_attr": "The attribute that was removed.",
    "delete_input": "The input that was removed.",
    "delete_output": "The output that was removed.",
    "modify_attr": "The attribute whose default or meaning changed.",
    "fix_bug": "A change in what the op computes.",
}
_ACTION = Record(
    {
        **{name: Key(Prose(), description) for name, description in ACTIONS.items()},
        "comment": Key(Prose(), "Why.", required=True),
        "default": Key(
            Parsed("a C++ value", phrases.cpp_value), "The attribute's default, in C++."
        ),
    }
)
_CHECKPOINT = Record(
    {
        "checkpoint": Key(Prose(), "What changed, in a sentence.", required=True),
        "action": Key(ListOf(_ACTION), "The changes.", required=True),
    }
)
VERSION = Record(
    {
        "op": Key(_NAME, "The op.", required=True),
        "version": Key(ListOf(_CHECKPOINT), "Its checkpoints, oldest first.", True),
    }
)

_ENTRIES = {
    OP: "an `op` entry",
    BACKWARD_OP: "a `backward_op` entry",
    COMPAT: "an entry of op_compat.yaml",
    VERSION: "an entry of op_version.yaml",
}


def home_of(name: str, entry: Record) -> str:
    """Where the key `name` belongs, seen from within `entry`. Empty if nowhere."""
    if name in entry.keys:
        return f"at the top of {_ENTRIES[entry]}"
    if parents := dict.fromkeys(_parents(name, entry)):
        return "under " + " or ".join(f"`{parent}`" for parent in parents)
    for other, described in _ENTRIES.items():
        if name in other.keys or any(_parents(name, other)):
            return f"in {described}"
    return ""


def _parents(name: str, record: Record) -> Iterator[str]:
    for parent, key in record.keys.items():
        for below in key.shape.records():
            if name in below.keys:
                yield parent
            yield from _parents(name, below)
