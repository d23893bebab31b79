"""The frozen model. It knows no target, and every name in it is a registered one.

Names that come from the spec are `Text`, so a finding or a diff can point at them. The
parts of an op are named tuples, which cost a third of a frozen dataclass to make.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import compress, zip_longest
from typing import NamedTuple, TypeAlias

from generator.reading.entries import OpEntry
from generator.reading.signatures import Argument
from generator.reading.source import Text
from generator.reading.types import Value

from .compat import Compat


class Literal(NamedTuple):
    text: str  # in C++
    value: Value
    kind: str = "PLAIN"  # that of its type, if it is an enumerator


class Var(NamedTuple):
    """An input or an output."""

    name: Text
    declared: Argument  # of the attribute, for an input that carries one
    duplicable: bool = False
    dispensable: bool = False
    intermediate: bool = False
    extra: bool = False
    carries: str | None = None

    @property
    def flags(self) -> list[str]:
        return list(compress(_FLAGS, self[2:6]))


_FLAGS = ("duplicable", "dispensable", "intermediate", "extra")  # as `Var` has them


class Attr(NamedTuple):
    name: Text
    declared: Argument
    element: str  # the type that the proto stores, or a list of which it stores
    default: Literal | None
    support_tensor: bool = False
    carriers: tuple[Var, ...] = ()  # the inputs that stand for it, by falling priority

    @property
    def kind(self) -> str:
        return self.declared.type.kind

    @property
    def is_list(self) -> bool:
        return self.declared.type.is_list

    @property
    def stored(self) -> str:
        """The type in the proto, such as INTS."""
        return _STORED[self.element] + "S" * self.is_list


_STORED = {
    "bool": "BOOLEAN",
    "int": "INT",
    "int64_t": "LONG",
    "float": "FLOAT",
    "double": "FLOAT64",
    "str": "STRING",
    "Scalar": "SCALAR",
}

Operand: TypeAlias = Var | Attr | Literal


class InferMeta(NamedTuple):
    func: Text
    params: tuple[Operand, ...]


class Variant(NamedTuple):
    """A kernel, and the kinds of its tensors. No kinds means dense."""

    func: Text
    kinds: tuple[tuple[Var, Text], ...] = ()  # of its inputs
    output_kinds: tuple[Text, ...] = ()


class Kernel(NamedTuple):
    variants: tuple[Variant, ...]
    tests_kinds: bool  # whether a variant runs only on inputs of its kinds
    inputs: tuple[Var, ...]
    attrs: tuple[Attr, ...]  # extra attributes too, where `param` names them
    params: tuple[Operand, ...]  # in the order of `param`, as eager and PIR pass them
    # Each of the three holds candidates, of which the first that is given counts.
    data_type: tuple[Operand, ...] = ()
    backend: tuple[Operand, ...] = ()
    layout: tuple[Operand, ...] = ()
    is_data_type_implied: bool = False  # the YAML names none
    to_complex: bool = False
    promote: tuple[Var, ...] = ()  # the two inputs that give a forward op its dtype
    casts_to_complex: bool = False  # real inputs follow a complex kernel key
    force_backend: Attr | None = None
    key_function: str | None = None  # hand-written C++ that gives the whole key
    skip_transform: tuple[Var, ...] = ()
    support_trans_dtype: tuple[Var, ...] = ()
    manual_signature: bool = False


class Source(Enum):
    """What of the forward op a grad op's slot holds."""

    INPUT = "input"
    OUTPUT = "output"
    OUTPUT_GRAD = "output_grad"
    INPUT_GRAD = "input_grad"


class Wire(NamedTuple):
    slot: Var
    source: Source
    of: Var
    keep_empty: bool = False


class DTypeOf(NamedTuple):
    source: Source
    of: Var


class Wiring(NamedTuple):
    """How one use of an op becomes its grad op, which has the type `type`."""

    type: str
    inputs: tuple[Wire, ...]
    outputs: tuple[Wire, ...]
    copies_attrs: bool
    attrs: tuple[tuple[Attr, Attr | Literal | DTypeOf], ...]  # set after the copy


class Composite(NamedTuple):
    """A grad op's `composite` rule. Its attributes are the forward op's."""

    func: str
    arguments: tuple[Wire | Attr | Literal, ...]


class Delegation(NamedTuple):
    """A forward op's `invoke`: what it passes for each argument of `target`."""

    target: "Op"
    arguments: tuple[tuple[Var | Attr, Operand | DTypeOf], ...]


class VarType(NamedTuple):
    output: Var
    like: Var
    selected_rows_if: str | None = None


class Action(NamedTuple):
    kind: str  # such as add_attr
    subject: Text
    comment: str
    default: Text | None


class Checkpoint(NamedTuple):
    note: str
    actions: tuple[Action, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Op:
    name: str  # in the YAML, without a trailing `_`
    type: Text
    entry: OpEntry
    compat: Compat
    parameters: tuple[Var | Attr, ...]  # in the order of `args`
    inputs: tuple[Var, ...]
    attrs: tuple[Attr, ...]
    outputs: tuple[Var, ...]
    extra_attrs: tuple[Attr, ...]
    infer_meta: InferMeta | None
    kernel: Kernel | None  # an op without one is not registered
    inplace: tuple[tuple[Var, Var], ...]
    view: tuple[tuple[Var, Var], ...]
    no_need_buffer: tuple[Var, ...]
    var_types: tuple[VarType, ...]
    checkpoints: tuple[Checkpoint, ...]
    delegation: Delegation | None = None
    wiring: Wiring | None = None  # of a grad op, from the op before it in its chain
    composite: Composite | None = None

    @property
    def proto_inputs(self) -> tuple[Var, ...]:
        """The tensor arguments, then the inputs that carry attributes."""
        return (*self.inputs, *[each for a in self.attrs for each in a.carriers])

    @property
    def api_name(self) -> str:
        """The name that tells it from the ops of every set."""
        return self.entry.prefix + self.name

    @property
    def doc(self) -> str:
        return " ".join((self.entry.doc or "").split())


@dataclass(frozen=True, slots=True, eq=False)
class Chain:
    """A forward op and its grad ops, in order. An unclaimed grad op starts one too."""

    ops: tuple[Op, ...]

    @property
    def head(self) -> Op:
        return self.ops[0]

    def registered(self) -> Iterator[tuple[Op, Op | None]]:
        """Each op that is registered, with its grad op."""
        pairs = zip_longest(self.ops, self.ops[1:])
        return ((op, grad) for op, grad in pairs if op.kernel)


@dataclass(frozen=True, slots=True)
class Model:
    """The ops of one view. An op that several views have is one object."""

    chains: tuple[Chain, ...] = ()  # sorted by type
    left_out: tuple[Chain, ...] = ()  # resolved and checked, but not printed
    compat: Mapping[str, Compat] = field(default_factory=dict)  # of every op, by name
    hand_written: tuple[Compat, ...] = ()  # compat entries of ops that the view lacks
    dropped: frozenset[str] = frozenset()  # the ops of other framework versions
    unread: frozenset[str] = (
        frozenset()
    )  # the ops with an entry that was not read whole
    is_whole: bool = True  # false if entries were lost whose names are unknown
    is_3x: bool = False

    @property
    def ops(self) -> Iterator[Op]:
        return (op for chain in self.chains for op in chain.ops)
