"""Ops, with every name resolved and registered.

Names that come from the spec are `Text`, so a finding or a diff can point at them.
Comparisons ignore positions, so an op that was only moved is equal to the old one.
The parts of an op are named tuples, which cost a third of a frozen dataclass to make.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import compress, zip_longest
from typing import NamedTuple, TypeAlias

from generator.source import Text

from .compat import Compat, no_items
from .names import base_name, prefix_of
from .python_api import PythonApi
from .signatures import Argument, Call, Prototype, Term
from .signatures import Literal as Literal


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
    element: str  # the type that the proto stores; for a list, that of an item
    default: Literal | None
    support_tensor: bool = False
    carriers: tuple[Var, ...] = ()  # inputs that can give its value, preferred first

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


def attr_as_declared(arg: Argument, name: Text | None = None) -> Attr:
    return Attr(name or arg.name, arg, arg.type.element, arg.default)


def by_falling_name(inputs: tuple[Var, ...]) -> tuple[Var, ...]:
    return tuple(sorted(inputs, key=lambda var: var.name, reverse=True))


class InferMeta(NamedTuple):
    func: Text
    params: tuple[Operand, ...]
    terms: tuple[Term, ...] | None  # `param` as written, if it is given


class Variant(NamedTuple):
    """A kernel, and the kinds of its tensors. No kinds means dense."""

    func: Text
    kinds: tuple[tuple[Var, Text], ...] = ()  # of its inputs
    output_kinds: tuple[Text, ...] = ()

    @property
    def special_kinds(self) -> list[Text]:
        """Those that are not dense, of its inputs and then of its outputs."""
        kinds = (*(kind for _, kind in self.kinds), *self.output_kinds)
        return [kind for kind in kinds if kind != "dense"]


class Kernel(NamedTuple):
    variants: tuple[Variant, ...]
    tests_kinds: bool  # whether a variant runs only on inputs of its kinds
    inputs: tuple[Var, ...]
    attrs: tuple[Attr, ...]  # extra attributes too, where `param` names them
    params: tuple[Operand, ...]  # in the order of `param`, as eager and PIR pass them
    terms: tuple[Term, ...] | None  # `param` as written, if it is given
    # Each of these three lists candidates. The first that is given is used.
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

    @property
    def usual_variant(self) -> Variant:
        """The one for dense tensors, or else the first."""
        return min(self.variants, key=lambda variant: bool(variant.special_kinds))


class Source(Enum):
    """Which value of the forward op a grad op's slot receives."""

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

    func: Text
    arguments: tuple[Wire | Attr | Literal, ...]
    terms: tuple[Term, ...]  # the arguments as written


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


class OtherKey(NamedTuple):
    """A key that only Paddle's own eager and PIR generators interpret."""

    key: Text
    value: Text  # on one line, with uniform spacing


@dataclass(frozen=True, slots=True)
class Op:
    name: str  # in the YAML, without a trailing `_`
    declared_name: Text  # with it
    type: Text
    set: str  # the set of its file, such as `main` or `sparse`
    is_grad: bool
    doc: str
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
    support_tensor: tuple[Text, ...] | None  # the attributes that PIR takes as inputs
    support_dygraph_mode: bool
    other_keys: tuple[OtherKey, ...]
    # The other ops that it names, as written. They may be missing from the spec.
    backward: Text | None
    forward: Prototype | None
    invoke: Call | None
    keys_at: Mapping[str, Text] = field(compare=False, repr=False)
    delegation: Delegation | None = None
    wiring: Wiring | None = None  # of a grad op, from the op before it in its chain
    composite: Composite | None = None

    def __hash__(self) -> int:
        return hash(self.name)

    def where(self, key: str) -> Text:
        """The place of a top-level key of its entry, or else of its name."""
        return self.keys_at.get(key, self.declared_name)

    @property
    def identity(self) -> tuple[str, str]:
        """The same for the ops that one entry gives in several views."""
        return self.set, self.declared_name

    @property
    def prefix(self) -> str:
        return prefix_of(self.set)

    @property
    def proto_inputs(self) -> tuple[Var, ...]:
        """The tensor arguments, then the inputs that carry attributes."""
        return (*self.inputs, *[var for attr in self.attrs for var in attr.carriers])

    @property
    def api_name(self) -> str:
        """Its name, with a prefix if it is sparse."""
        return self.prefix + self.name

    @property
    def forward_name(self) -> str:
        """The op that a grad op's `forward` line names."""
        return base_name(self.forward.name) if self.forward else ""


@dataclass(frozen=True, slots=True)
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
    compat: Mapping[str, Compat] = field(default_factory=no_items, hash=False)  # by op
    hand_written: tuple[Compat, ...] = ()  # compat entries of ops that the view lacks
    dropped: frozenset[str] = frozenset()  # the ops of other framework versions
    unread: frozenset[str] = frozenset()  # ops with an entry that was not read whole
    is_whole: bool = True  # false if entries were lost whose names are unknown
    is_3x: bool = False
    python_api: tuple[PythonApi, ...] = ()

    @property
    def ops(self) -> Iterator[Op]:
        return (op for chain in self.chains for op in chain.ops)
