"""Every key of the dialect, as typed records. They drive the reader and the schema."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any

from generator.findings.common import UNKNOWN_TYPE
from generator.model.names import prefix_of
from generator.model.python_api import PythonApi
from generator.model.signatures import Argument, Call
from generator.source import Text
from generator.syntax.tree import Node, Pairs

from . import grammars, signatures
from .fitting import FOREIGN_TYPES
from .grammars import KernelFunc
from .records import Key, ListOf, Record, RecordOf
from .tokens import Cursor
from .value_readers import (
    ATTRIBUTE,
    INPUT,
    OUTPUT,
    ByName,
    Flag,
    NamesArguments,
    OneOf,
    Parsed,
    Prose,
    Reading,
    Reference,
    Several,
    ValueReader,
    Verbatim,
    Wanted,
    commas,
    parsed,
)


def _itself(name: Text) -> Text:
    return name


_NAME = parsed("a name", Cursor.name, _itself)
_NAMES = Several("names", commas(Cursor.name), _itself)
_INPUT = NamesArguments(_NAME, Wanted((INPUT,)))
_INPUTS = NamesArguments(_NAMES, Wanted((INPUT,)))
_OUTPUTS = NamesArguments(_NAMES, Wanted((OUTPUT,)))
_TENSORS = NamesArguments(_NAMES, Wanted((INPUT, OUTPUT)))
_FLAG = NamesArguments(_NAME, Wanted((ATTRIBUTE,), is_flag=True))
_WORD = parsed("a name", grammars.word, _itself)
_WORDS = Several("names", commas(grammars.word), _itself)
_FUNCTION = parsed("a function's name", grammars.qualified_name, _itself)
_TERMS = Several("names", commas(grammars.term), grammars.named_term)
_PAIRS = Several("pairs such as `(x -> out)`", grammars.pairs)
_CHOICE = Parsed(
    "an argument, or a choice such as `a > b`", grammars.choice, grammars.Choice(())
)
_RENAMES: ByName[Text] = ByName("a mapping such as `{x : X}`", _WORD)
_ARGS: Parsed[tuple[Argument, ...]] = Parsed(
    "a signature such as `(Tensor x)`", signatures.arguments, ()
)
_SHAPED = NamesArguments(_NAME, Wanted((OUTPUT, INPUT, ATTRIBUTE), is_harmless=True))
_VERSIONS = Key(
    Several("`[first, last]`", commas(grammars.word), may_be_empty=False),
    "The first and last framework version that have this entry.",
)


class Entry(Record):
    """One item of a file."""

    name: Text
    key: str  # the name without a trailing `_`
    is_whole: bool  # false if a part was unreadable, so a key may only seem absent

    def related_ops(self) -> Iterable[str]:
        """The ops whose entries can affect this one, or be affected by it."""
        return [self.key]


class InferMetaKeys(Record):
    func = Key(
        _FUNCTION, "The function that infers the outputs' shapes and dtypes.", True
    )
    param = Key(_TERMS, "Its parameters. Default: the inputs, then attributes.")
    spmd_rule = Key(Verbatim(), "The C++ rule that shards the op's tensors.")
    local_shape = Key(Verbatim(_SHAPED), "The output whose shape is that of a shard.")
    global_shape = Key(Verbatim(_SHAPED), "The output whose shape is the global one.")


class KernelKeys(Record):
    func = Key(
        Several("kernel names", grammars.kernel_funcs, KernelFunc, may_be_empty=False),
        "The kernel, or several with their tensor kinds: `f {dense -> dense}`.",
        required=True,
    )
    param = Key(_TERMS, "The arguments that the kernel takes. Default: all.")
    data_type = Key(_CHOICE, "The argument whose dtype chooses the kernel.")
    backend = Key(_CHOICE, "The argument whose place chooses the kernel.")
    layout = Key(_CHOICE, "The argument whose layout chooses the kernel.")
    force_backend = Key(_FLAG, "A bool attribute that forces the CPU kernel.")


class DataTransformKeys(Record):
    skip_transform = Key(_INPUTS, "Inputs that reach the kernel as they are.")
    support_trans_dtype = Key(_INPUTS, "Inputs cast to the kernel's dtype.")


class VarTypeKeys(Record):
    like = Key(_INPUT, "The input whose variable type and dtype it takes.", True)
    selected_rows_if = Key(
        _FLAG, "A bool attribute: selected rows if it is true, else dense."
    )


_VAR_TYPES: ByName[VarTypeKeys] = ByName(
    "a mapping from outputs", RecordOf(VarTypeKeys)
)


class OpEntry(Entry):
    """A forward op or a grad op."""

    set: str  # that of its file
    prefix: str
    is_grad: bool
    is_sound: bool  # its signatures were read, so that its names can be resolved
    references: list[Reference]  # to its own arguments

    op = Key(_NAME, "The op's name.", required=True)
    backward_op = Key(_NAME, "The grad op's name.", required=True)
    forward = Key(
        parsed("`op (ARGS) -> OUTPUTS`", signatures.prototype),
        "The forward op's signature, which names its arguments by position.",
        required=True,
    )
    args = Key(_ARGS, "The inputs and attributes: `(Tensor x, int axis = -1)`.", True)
    output = Key(
        Several("outputs such as `Tensor(out)`", commas(signatures.output)),
        "The outputs: `Tensor(out), Tensor[](parts){x.size()}`.",
        required=True,
    )
    doc = Key(Prose(), "What the op computes.")
    infer_meta = Key(
        RecordOf(InferMetaKeys), "How the outputs' shapes and dtypes are inferred."
    )
    kernel = Key(RecordOf(KernelKeys), "The kernel, and how it is chosen.")
    invoke = Key(
        parsed("a call such as `op(x, 1)`", grammars.call),
        "Another op to run in place of a kernel.",
    )
    composite = Key(
        parsed("a call such as `rule(x, x_grad)`", grammars.composite_call),
        "A rule that builds the gradient from primitive ops.",
    )
    optional = Key(_TENSORS, "The inputs and outputs that may be absent.")
    intermediate = Key(_OUTPUTS, "The outputs that the function does not return.")
    inplace = Key(_PAIRS, "The outputs that may overwrite an input.")
    view = Key(_PAIRS, "The outputs that share an input's memory.")
    no_need_buffer = Key(_INPUTS, "The inputs whose data the kernel never reads.")
    data_transform = Key(
        RecordOf(DataTransformKeys), "How inputs are converted for the kernel."
    )
    infer_var_type = Key(
        _VAR_TYPES, "The outputs whose variable type follows an input, in C++."
    )
    support_tensor = Key(
        NamesArguments(_NAMES, Wanted((ATTRIBUTE,), is_harmless=True)),
        "The Scalars and IntArrays that PIR takes as inputs.",
    )
    backward = Key(_NAME, "The grad op.")
    versions = _VERSIONS
    traits = Key(Verbatim(), "The C++ traits of the PIR op.")
    interfaces = Key(Verbatim(), "The C++ interfaces of the PIR op.")
    support_dygraph_mode = Key(Flag(), "Whether a fused op runs eagerly.")
    python_api = Key(Verbatim(), "The op's public Python names.")

    def related_ops(self) -> Iterable[str]:
        calls = (call.name for call in (self.forward, self.invoke) if call)
        return filter(None, (self.key, self.prefix + self.key, self.backward, *calls))

    def place(self, set_name: str, is_grad: bool) -> None:
        self.set, self.prefix, self.is_grad = set_name, prefix_of(set_name), is_grad
        has_forward = self.has("forward") or not is_grad
        self.is_sound = has_forward and self.has("args") and self.has("output")


def _data_type(*known: str) -> Key[Text | None]:
    hints = FOREIGN_TYPES | dict.fromkeys(("str", "string"), "std::string")
    reader = OneOf(*known, broken=UNKNOWN_TYPE, hints=hints)
    return Key(reader, f"How it is stored: {', '.join(known)}.")


class FormKeys(Record):
    data_type = _data_type("bool", "int", "int64_t", "float", "double", "std::string")
    support_tensor = Key(Flag(), "Whether the attribute may hold a variable.")
    tensor_name = Key(_WORD, "The input that gives it as one tensor.")
    tensors_name = Key(_WORD, "The input that gives it as a list of tensors.")


class _IntArrayKeys(FormKeys):
    data_type = _data_type("int", "int64_t")


def _forms(form: type[FormKeys], *without: str) -> ByName[FormKeys]:
    reader = RecordOf(form, without=without, misspellings={"datatype": "data_type"})
    return ByName("a mapping from attributes", reader)


class ExtraKeys(Record):
    attrs = Key(
        Several(
            "attributes such as `bool a = false`", commas(signatures.extra_attribute)
        ),
        "Attributes outside the proto, with their defaults.",
    )
    inputs = Key(_WORDS, "The inputs that inference does not need.")
    outputs = Key(_WORDS, "The outputs that inference does not need.")


_KEY_FUNCTIONS: ByName[Text] = ByName("a mapping from ops", _FUNCTION)


class CompatEntry(Entry):
    op = Key(
        parsed("`name` or `name (legacy_name)`", grammars.rename),
        "The op, and in parentheses the type that it is registered as.",
        required=True,
    )
    backward = Key(
        Several("names", commas(grammars.rename)), "Its grad ops, in the same form."
    )
    inputs = Key(_RENAMES, "The inputs' legacy names.")
    outputs = Key(_RENAMES, "The outputs' legacy names.")
    attrs = Key(_RENAMES, "The attributes' legacy names.")
    scalar = Key(_forms(FormKeys, "tensors_name"), "The forms that each Scalar takes.")
    int_array = Key(_forms(_IntArrayKeys), "The forms that each IntArray takes.")
    extra = Key(
        RecordOf(ExtraKeys, tolerates_list=True),
        "What is not part of the op's definition.",
    )
    drop_empty_grad = Key(_NAMES, "The gradient lists that keep empty items.")
    complex_promote = Key(_WORDS, "Two inputs whose dtypes promote to complex.")
    get_expected_kernel_type = Key(
        _KEY_FUNCTIONS,
        "For each op, a hand-written C++ function that gives its kernel key.",
    )
    manual_signature = Key(_NAMES, "The ops whose signature is hand-written.")
    versions = _VERSIONS

    def related_ops(self) -> Iterable[str]:
        renamed = (name for pair in (self.op, *self.backward) for name in pair or ())
        listed = (*self.manual_signature, *self.get_expected_kernel_type)
        return filter(None, (*renamed, *listed))


class ActionKeys(Record):
    add_attr = Key(Prose(), "The attribute that was added.")
    add_input = Key(Prose(), "The input that was added.")
    add_output = Key(Prose(), "The output that was added.")
    delete_attr = Key(Prose(), "The attribute that was removed.")
    delete_input = Key(Prose(), "The input that was removed.")
    delete_output = Key(Prose(), "The output that was removed.")
    modify_attr = Key(Prose(), "The attribute whose default or meaning changed.")
    fix_bug = Key(Prose(), "A change in what the op computes.")
    comment = Key(Prose(), "Why.", required=True)
    default = Key(
        parsed("a C++ value", grammars.cpp_value), "The attribute's default, in C++."
    )

    @property
    def steps(self) -> list[tuple[Text, Text]]:
        """Each kind of action that it gives, with its subject. There should be one."""
        return [
            (at.piece(kind), getattr(self, kind) or at.piece(""))
            for kind, at in self.keys_at.items()
            if kind in ACTIONS
        ]


ACTIONS = tuple(RecordOf(ActionKeys, without=("comment", "default")).keys)


class CheckpointKeys(Record):
    checkpoint = Key(Prose(), "What changed, in a sentence.", required=True)
    action = Key(ListOf(ActionKeys), "The changes.", required=True)


class VersionEntry(Entry):
    op = Key(_NAME, "The op.", required=True)
    version = Key(ListOf(CheckpointKeys), "Its checkpoints, oldest first.", True)


_USUAL = "use_default_mapping"
_HOOK = parsed("a call such as `Check(x, axis)`", grammars.call)


class _AliasReader(ByName[tuple[Text, ...]]):
    """One of its keys is a flag. If that is true, it is read as a key with no names."""

    def read(
        self, node: Node, key: Text, reading: Reading
    ) -> Mapping[Text, tuple[Text, ...]] | None:
        if not isinstance(node, Pairs) or (flag := Text(_USUAL)) not in node:
            return super().read(node, key, reading)
        is_set = Flag().read(node[flag], key.piece(_USUAL), reading)
        others = Pairs({name: node[name] for name in node if name != flag})
        aliases = super().read(others, key, reading) or {}
        return {**aliases, flag: ()} if is_set else aliases


class PreProcessKeys(Record):
    func = Key(_HOOK, "A C++ call on the op's parameters, before the op runs.")
    dygraph_func = Key(_HOOK, "The same, only in eager mode.")
    static_func = Key(_HOOK, "The same, only in a static graph.")

    @property
    def calls(self) -> Iterable[Call]:
        return filter(None, (self.func, self.dygraph_func, self.static_func))


class MapperKeys(Record):
    func = Key(_FUNCTION, "A C++ function that parses the Python arguments.")
    dygraph_func = Key(_FUNCTION, "The same, only in eager mode.")
    static_func = Key(_FUNCTION, "The same, only in a static graph.")


class PythonApiEntry(Entry):
    op = Key(_NAME, "The op, or its in-place form.", required=True)
    name_ = Key(_WORDS, "Its public names, such as `paddle.Tensor.abs`.")
    args_alias = Key(
        _AliasReader("a mapping such as `{x : [input]}`", _NAMES),
        f"Each parameter's other keywords. `{_USUAL} : true` adds the usual ones.",
    )
    pre_process = Key(RecordOf(PreProcessKeys), "Checks or changes the arguments.")
    args_mapper = Key(RecordOf(MapperKeys), "Replaces the parsing of the arguments.")

    @property
    def aliases(self) -> Mapping[Text, tuple[Text, ...]]:
        listed = self.args_alias.items()
        return MappingProxyType({name: same for name, same in listed if name != _USUAL})

    def resolved(self) -> PythonApi:
        hooks = {
            f"{group}.{key}": call.name if isinstance(call, Call) else call
            for group in ("pre_process", "args_mapper")
            for key, call in getattr(self, group).given().items()
        }
        uses_usual, frozen = _USUAL in self.args_alias, MappingProxyType(hooks)
        return PythonApi(self.name, self.name_, self.aliases, uses_usual, frozen)


OP = RecordOf(OpEntry, without=("backward_op", "forward", "composite"))
BACKWARD_OP = RecordOf(OpEntry, without=("op",))
COMPAT = RecordOf(CompatEntry)
VERSION = RecordOf(VersionEntry)
PYTHON_API = RecordOf(PythonApiEntry)
UNREAD_KEYS = {
    name
    for name, key in (*OpEntry.declared.items(), *InferMetaKeys.declared.items())
    if isinstance(key.reader, Verbatim)
}

_ENTRIES: dict[ValueReader[Any], str] = {
    OP: "an `op` entry",
    BACKWARD_OP: "a `backward_op` entry",
    COMPAT: "an entry of op_compat.yaml",
    VERSION: "an entry of op_version.yaml",
    PYTHON_API: "an entry of python_api_info.yaml",
}


def home_of(name: str, entry: ValueReader[Any]) -> str:
    """Where the key `name` belongs, seen from within `entry`. Empty if nowhere."""
    if name in entry.inner_keys():
        return f"at the top of {_ENTRIES[entry]}"
    if parents := dict.fromkeys(_parents(name, entry)):
        return "under " + " or ".join(f"`{parent}`" for parent in parents)
    for other, described in _ENTRIES.items():
        if name in other.inner_keys() or any(_parents(name, other)):
            return f"in {described}"
    return ""


def _parents(name: str, reader: ValueReader[Any]) -> Iterator[str]:
    for parent, below in reader.inner_keys().items():
        if name in below.inner_keys():
            yield parent
        yield from _parents(name, below)
