"""Rules on what a compat entry says of its op."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import cast

from generator.dialect.reading.entries import CompatEntry, OpEntry
from generator.dialect.reading.fitting import Misfit, fit
from generator.dialect.reading.value_readers import ATTRIBUTE, INPUT, OUTPUT
from generator.dialect.resolving.scope import Scope
from generator.findings import Finding, did_you_mean, finding, rule
from generator.findings.common import (
    BAD_DEFAULT,
    DUPLICATE_ARGUMENT,
    REPEATED_NAME,
    UNKNOWN_OP,
    WRONG_SHAPE,
)
from generator.model.compat import Compat, Form
from generator.model.names import base_name
from generator.model.ops import Attr, Op
from generator.model.signatures import Constant
from generator.model.types import TYPES, Value
from generator.source import Text

from .names import named_twice, repeats, roles

UNUSED_COMPAT = rule(
    "unused-compat",
    summary="A compat entry names an argument that its op and grad ops do not have.",
    reason="The setting has no effect, unless another definition of the op uses it.",
    fix="Correct or remove the name.",
    severity="warning",
)

_FORMS = {"scalar": "a Scalar", "int_array": "an IntArray"}


def entries_fit_their_ops(scopes: Sequence[Scope]) -> Iterator[Finding]:
    """Against the op as the first view to have it defines it."""
    done: set[str] = set()
    for scope in scopes:
        heads = scope.heads()
        # The grad ops that compat may list, though no chain has them.
        loose = {e.key for e in (*scope.dropped.values(), *heads) if e.is_grad}
        for head in heads:
            compat = scope.compat_of(head)
            if not compat.name or compat.name in done:
                continue
            done.add(compat.name)
            entries = scope.edition.compat_entries[compat.name]
            chain = scope.chain(head)
            if chain[-1].is_whole and not chain[-1].backward:
                yield from _named_ops(compat, entries, chain, loose)
            if all(op.is_sound for op in chain):
                names = _Names(compat, chain)
                for entry in entries:
                    yield from _named_arguments(entry, names)


def _named_ops(
    compat: Compat,
    entries: Sequence[CompatEntry],
    chain: Sequence[OpEntry],
    loose: Collection[str],
) -> Iterator[Finding]:
    names = [op.key for op in chain]
    types = [*names, *compat.types.values()]
    for entry in entries:
        lists: list[tuple[str, Sequence[Text], Sequence[str]]] = [
            ("backward", [grad.name for grad in entry.backward], names[1:]),
            ("manual_signature", entry.manual_signature, names),
            ("get_expected_kernel_type", list(entry.get_expected_kernel_type), types),
        ]
        for key, listed, known in lists:
            yield from named_twice(key, listed, base_name)
            for name in listed:
                if base_name(name) in known or name in loose:
                    continue
                what = "a grad op of" if key == "backward" else "in the chain of"
                hint = did_you_mean(name, known)
                message = f"`{name}` in `{key}` is not {what} `{entry.name}`{hint}"
                # With no grad op at all, the name is that of a hand-written one.
                by_hand = len(chain) == 1 and key == "backward"
                yield finding(UNKNOWN_OP, name, message, harmless=by_hand)


class _Names:
    """The arguments of an op and its grad ops, which one compat entry serves."""

    def __init__(self, compat: Compat, chain: Sequence[OpEntry]) -> None:
        self._op = chain[0].name
        self._compat = compat
        self._arguments = [pair for entry in chain for pair in roles(entry)]
        self._lacks_a_grad = bool(chain[-1].backward) or not chain[-1].is_whole

    def check(
        self, key: str, names: Collection[Text], role: str, legacy: bool = False
    ) -> Iterator[Finding]:
        if not names:
            return
        renames = self._compat.renames
        own = [arg.name for kind, arg in self._arguments if kind == role]
        accepted = {*own, *(renames.get(name) for name in own if legacy)}
        extras = {arg.name for arg in self._compat.extra_attrs if key == "attrs"}
        for name in names:
            if name in accepted or renames.get(name) in extras:
                continue
            if other := next(
                (pair for pair in self._arguments if pair[1].name == name), None
            ):
                message = f"`{key}` takes an {role}; `{name}` is an {other[0]}"
                yield finding(UNUSED_COMPAT, name, message, other[1].name)
            elif not (self._lacks_a_grad and "grad" in name):
                message = f"`{name}` in `{key}` is not an {role} of `{self._op}`"
                yield finding(UNUSED_COMPAT, name, message + did_you_mean(name, own))

    def check_forms(self, key: str, names: Collection[Text]) -> Iterator[Finding]:
        yield from self.check(key, names, ATTRIBUTE)
        for name in names:
            args = [
                a for role, a in self._arguments if role == ATTRIBUTE and a.name == name
            ]
            if args and not any(arg.type.form == key or arg.is_guess for arg in args):
                message = f"`{key}` takes {_FORMS[key]}; `{name}` is `{args[0].type}`"
                yield finding(UNUSED_COMPAT, name, message, args[0].name)


def _named_arguments(entry: CompatEntry, names: _Names) -> Iterator[Finding]:
    """Warnings, as Paddle's compat also serves its other definitions of an op."""
    yield from names.check("inputs", entry.inputs, INPUT)
    yield from names.check("outputs", entry.outputs, OUTPUT)
    yield from names.check("attrs", entry.attrs, ATTRIBUTE)
    yield from names.check("extra.inputs", entry.extra.inputs, INPUT, legacy=True)
    yield from names.check("extra.outputs", entry.extra.outputs, OUTPUT, legacy=True)
    yield from names.check_forms("scalar", entry.scalar)
    yield from names.check_forms("int_array", entry.int_array)
    yield from names.check("drop_empty_grad", entry.drop_empty_grad, OUTPUT)
    if promoted := entry.complex_promote:
        yield from names.check("complex_promote", promoted, INPUT, legacy=True)
        if len(promoted) != 2:
            message = f"`complex_promote` takes two inputs, not `{', '.join(promoted)}`"
            yield finding(WRONG_SHAPE, promoted[-1], message)
    for arg, first in repeats(entry.extra.attrs, lambda extra: extra.name):
        message = f"`extra.attrs` names `{arg.name}` twice"
        broken = REPEATED_NAME if str(arg) == str(first) else DUPLICATE_ARGUMENT
        yield finding(broken, arg.name, message, first.name, "first here")


def stored_constants(op: Op) -> Iterator[Finding]:
    """A Scalar's or an IntArray's constant must fit the type that it is stored as."""
    for attr in op.attrs:
        if (default := attr.declared.default) and not _can_store(default.value, attr):
            form = op.compat.forms.get(attr.declared.name, Form())
            message = (
                f"the default `{default.text}` of `{attr.declared.name}` cannot be"
                f" stored as `{attr.element}`"
            )
            if at := form.data_type:
                yield finding(BAD_DEFAULT, at, message, default.text, "the default")
            else:
                message += "; give it a wider type, as in `Scalar(double)`"
                yield finding(BAD_DEFAULT, default.text, message)


def _can_store(value: Value, attr: Attr) -> bool:
    if value is None or not attr.declared.type.form or attr.element == "str":
        return True
    try:
        fit(cast(Constant, value), TYPES[attr.element + "[]" * attr.is_list])
    except Misfit:
        return False
    return True
