"""Rules on what a compat entry says of its op."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from generator.findings import Finding, did_you_mean, finding
from generator.model.compat import Compat
from generator.model.ops import Op
from generator.model.scope import Scope, is_sound
from generator.reading.records import Fields
from generator.reading.source import Text
from generator.reading.spec import Entry, plain
from generator.reading.types import TYPES, Misfit, fit

from .names import ATTRIBUTE, INPUT, OUTPUT, repeats, roles

_ROLES = {"inputs": INPUT, "outputs": OUTPUT, "attrs": ATTRIBUTE}
_FORMS = {"scalar": "a Scalar", "int_array": "an IntArray"}


def _chains(scope: Scope) -> Iterator[tuple[Compat, list[Entry]]]:
    """Each compat with its op's chain, if all of that chain is known."""
    for head in scope.heads():
        compat, chain = scope.compat_of(head), scope.chain(head)
        last = chain[-1]
        if compat.entries and last.is_whole and "backward" not in last.fields:
            yield compat, chain


def named_ops_are_in_the_chain(scope: Scope) -> Iterator[Finding]:
    dropped = {name for _, name in scope.dropped}
    unclaimed = {each.key for each in scope.heads() if each.is_grad}
    for compat, chain in _chains(scope):
        names = [each.key for each in chain]
        for entry in compat.entries:
            fields = entry.fields
            grads = [each.name for each in fields.get("backward", ())]
            types = [*names, *compat.types.values()]
            for key, listed, known in (
                ("backward", grads, names[1:]),
                ("manual_signature", fields.get("manual_signature", ()), names),
                (
                    "get_expected_kernel_type",
                    fields.get("get_expected_kernel_type", ()),
                    types,
                ),
            ):
                for name, first in repeats(listed, plain):
                    message = f"`{key}` names `{name}` twice"
                    yield finding("repeated-name", name, message, first, "first here")
                for name in listed:
                    if plain(name) in known or name in dropped or name in unclaimed:
                        continue
                    what = "a grad op of" if key == "backward" else "in the chain of"
                    hint = did_you_mean(name, known)
                    message = f"`{name}` in `{key}` is not {what} `{entry.name}`{hint}"
                    # With no grad op at all, the name is that of a hand-written one.
                    yield finding(
                        "unknown-op",
                        name,
                        message,
                        harmless=len(chain) == 1 and key == "backward",
                    )


def named_arguments_exist(scope: Scope) -> Iterator[Finding]:
    """Warnings, as Paddle's compat also serves its other definitions of an op."""
    for head in scope.heads():
        compat, chain = scope.compat_of(head), scope.chain(head)
        if compat.entries and all(map(is_sound, chain)):
            names = _Names(compat, chain)
            for entry in compat.entries:
                yield from _entry_findings(entry.fields, names)


class _Names:
    """The arguments of an op and its grad ops, which one compat entry serves."""

    def __init__(self, compat: Compat, chain: Sequence[Entry]) -> None:
        self._op = chain[0].name
        self._compat = compat
        self._arguments = [each for entry in chain for each in roles(entry)]
        self._lacks_a_grad = "backward" in chain[-1].fields or not chain[-1].is_whole

    def check(
        self, key: str, names: Iterable[Text], role: str, legacy: bool = False
    ) -> Iterator[Finding]:
        renames = self._compat.renames
        own = [arg.name for each, arg in self._arguments if each == role]
        accepted = {*own, *(renames.get(name) for name in own if legacy)}
        extras = {arg.name for arg in self._compat.extra_attrs if key == "attrs"}
        for name in names:
            if name in accepted or renames.get(name) in extras:
                continue
            if other := next(
                (each for each in self._arguments if each[1].name == name), None
            ):
                message = f"`{key}` takes an {role}; `{name}` is an {other[0]}"
                yield finding(
                    "unused-compat", name, message, other[1].name, "declared here"
                )
            elif not (self._lacks_a_grad and "grad" in name):
                message = f"`{name}` in `{key}` is no {role} of `{self._op}`"
                yield finding("unused-compat", name, message + did_you_mean(name, own))

    def check_forms(self, key: str, names: Iterable[Text]) -> Iterator[Finding]:
        yield from self.check(key, names, ATTRIBUTE)
        for name in names:
            args = [
                a for role, a in self._arguments if role == ATTRIBUTE and a.name == name
            ]
            if args and not any(arg.type.form == key or arg.is_guess for arg in args):
                message = f"`{key}` takes {_FORMS[key]}; `{name}` is `{args[0].type}`"
                yield finding(
                    "unused-compat", name, message, args[0].name, "declared here"
                )


def _entry_findings(fields: Fields, names: _Names) -> Iterator[Finding]:
    extra = fields.get("extra", {})
    for key, role in _ROLES.items():
        if key in fields:
            yield from names.check(key, fields[key], role)
        if key in extra and role != ATTRIBUTE:
            yield from names.check(
                f"extra.{key}", extra.get(key, ()), role, legacy=True
            )
    for key in _FORMS.keys() & fields:
        yield from names.check_forms(key, fields[key])
    if "drop_empty_grad" in fields:
        yield from names.check("drop_empty_grad", fields["drop_empty_grad"], OUTPUT)
    if promoted := fields.get("complex_promote"):
        yield from names.check("complex_promote", promoted, INPUT, legacy=True)
        if len(promoted) != 2:
            message = f"`complex_promote` takes two inputs, not `{', '.join(promoted)}`"
            yield finding("wrong-shape", promoted[-1], message)
    for arg, first in repeats(extra.get("attrs", ()), lambda each: each.name):
        message = f"`extra.attrs` names `{arg.name}` twice"
        code = "repeated-name" if str(arg) == str(first) else "duplicate-argument"
        yield finding(code, arg.name, message, first.name, "first here")


def stored_defaults(op: Op) -> Iterator[Finding]:
    """A default must also fit the type that compat stores its attribute as."""
    for attr in op.attrs:
        default = attr.declared.default
        at = op.compat.forms.get(attr.declared.name, {}).get("data_type")
        if not (at and default and default.value is not None) or attr.element == "str":
            continue
        try:
            fit(default.value, TYPES[attr.element + "[]" * attr.is_list])  # type: ignore[arg-type]
        except Misfit:
            message = (
                f"the default `{default.text}` of `{attr.declared.name}` cannot be"
                f" stored as `{at}`"
            )
            yield finding("bad-default", at, message, default.text, "the default")
