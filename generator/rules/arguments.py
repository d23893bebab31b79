"""Rules on the arguments that an op's own keys name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from generator.findings import Finding, did_you_mean, finding
from generator.model.ops import Attr, Op, Var
from generator.reading.constants import Symbol
from generator.reading.phrases import Term
from generator.reading.signatures import Argument
from generator.reading.source import Text
from generator.reading.types import TYPES, Misfit, fit

from .names import ATTRIBUTE, INPUT, OUTPUT, either, repeats
from .names import roles as roles_of

_LISTS = {
    "optional": (INPUT, OUTPUT),
    "intermediate": (OUTPUT,),
    "no_need_buffer": (INPUT,),
}
# The type of attribute that may stand in each choice, beside a tensor.
_CHOICES = {"data_type": "DataType", "backend": "Place", "layout": "DataLayout"}
_FREE_NAME = re.compile(r"(?<![\w.:])[a-z]\w*\b(?!::|\()")


class _Names:
    """Collects the findings on the names of one op."""

    def __init__(self, op: Op) -> None:
        self.op = op
        # In C++ a hand-written signature takes the place of both `param` lists.
        self.is_manual = bool(op.kernel and op.kernel.manual_signature)
        self.findings: list[Finding] = []
        self._roles: dict[str, Sequence[Var | Attr]] = {
            INPUT: op.inputs,
            ATTRIBUTE: op.attrs,
            OUTPUT: op.outputs,
        }

    def find(
        self,
        key: str,
        name: Text,
        *roles: str,
        renamed: bool = False,
        harmless: bool = False,
    ) -> Argument | None:
        """The argument of one of these roles that `name` means; else a finding."""
        for role in roles:
            for each in self._roles[role]:
                if each.declared.name == name:
                    return each.declared
        allowed = [each for role in roles for each in self._roles[role]]
        legacy = self.op.compat.renames.get(name, name)
        if renamed and (found := [each for each in allowed if each.name == legacy]):
            return found[0].declared
        wanted = f"{either(roles)} of `{self.op.name}`"
        for role, arg in roles_of(self.op.entry):
            if arg.name == name:
                message = f"`{key}` takes an {wanted}; `{name}` is an {role}"
                self.refuse(name, message, arg, harmless)
                return None
        hint = did_you_mean(name, [each.declared.name for each in allowed])
        message = f"`{name}` in `{key}` is no {wanted}{hint}"
        self.findings.append(
            finding("unknown-argument", name, message, harmless=harmless)
        )
        return None

    def refuse(
        self, name: Text, message: str, arg: Argument, harmless: bool = False
    ) -> None:
        if not arg.is_guess:
            self.findings.append(
                finding(
                    "wrong-argument-kind",
                    name,
                    message,
                    arg.name,
                    "declared here",
                    harmless=harmless,
                )
            )

    def unique(self, key: str, names: Iterable[Text]) -> None:
        for name, first in repeats(names):
            message = f"`{key}` names `{name}` twice"
            self.findings.append(
                finding("repeated-name", name, message, first, "first here")
            )

    def each(
        self, key: str, names: Iterable[Text], *roles: str, **options: bool
    ) -> None:
        self.unique(key, names)
        for name in names:
            self.find(key, name, *roles, **options)

    def flag(self, key: str, name: Text) -> None:
        if any(name == each.name for each in self.op.extra_attrs):
            return
        if (arg := self.find(key, name, ATTRIBUTE)) and arg.type.name != "bool":
            self.refuse(name, f"`{key}` takes a bool; `{name}` is `{arg.type}`", arg)


def named_arguments_exist(op: Op) -> list[Finding]:
    names, fields = _Names(op), op.entry.fields
    for key, roles in _LISTS.items():
        if key in fields:
            names.each(key, fields[key], *roles)
    for key, listed in fields.get("data_transform", {}).items():
        names.each(key, listed, INPUT)
    for key in ("inplace", "view"):
        if key in fields:
            _check_pairs(names, key, fields[key])
    for output, rule in fields.get("infer_var_type", {}).items():
        names.find("infer_var_type", output, OUTPUT)
        if "like" in rule:
            names.find("like", rule["like"], INPUT)
        if "selected_rows_if" in rule:
            names.flag("selected_rows_if", rule["selected_rows_if"])
    for size in filter(None, (var.declared.size for var in op.outputs)):
        for word in _FREE_NAME.finditer(size):  # only Paddle's other generators read it
            name = size.piece(word[0], word.start())
            names.find("output", name, INPUT, ATTRIBUTE, harmless=True)
    for term in fields.get("infer_meta", {}).get("param", ()):
        _check_term(names, "param", term, harmless=names.is_manual)
    _check_kernel(names, fields.get("kernel", {}))
    for term in fields["composite"].terms if "composite" in fields else ():
        if term.name:  # only C++ reads it, where a slip stops the build
            names.find(
                "composite",
                term.name,
                INPUT,
                ATTRIBUTE,
                OUTPUT,
                renamed=True,
                harmless=True,
            )
    return names.findings


def _check_term(
    names: _Names, key: str, term: Term, harmless: bool = False
) -> Argument | None:
    if term.name:
        return names.find(
            key, term.name, INPUT, ATTRIBUTE, renamed=True, harmless=harmless
        )
    if isinstance(term.value, Symbol) and not any(
        _fits(term, t) for t in _CHOICES.values()
    ):
        message = (
            f"`{term.text}` in `{key}` is no argument, and no constant that opgen knows"
        )
        names.findings.append(finding("unknown-argument", term.text, message))
    return None


def _fits(term: Term, type: str) -> bool:
    try:
        return term.value is not None and fit(term.value, TYPES[type]) is not None
    except Misfit:
        return False


def _check_pairs(names: _Names, key: str, pairs: Iterable[tuple[Text, Text]]) -> None:
    names.unique(key, [source for source, _ in pairs])
    names.unique(key, [target for _, target in pairs])
    for source, target in pairs:
        read, written = names.find(key, source, INPUT), names.find(key, target, OUTPUT)
        if read and written and read.type != written.type:
            message = (
                f"`{key}` pairs `{read.type} {source}` with `{written.type} {target}`"
            )
            names.refuse(target, message, read)


def _check_kernel(names: _Names, kernel: Mapping[str, Any]) -> None:
    params = kernel.get("param", ())
    names.unique("param", [term.name for term in params if term.name])
    for term in params:
        _check_term(names, "param", term, harmless=names.is_manual)
        if not (term.name or isinstance(term.value, Symbol)):
            message = (
                f"`{term.text}` is ignored: a kernel takes only the op's arguments"
            )
            names.findings.append(finding("ignored-value", term.text, message))
    for key, type in _CHOICES.items():
        for term in kernel[key].terms if key in kernel else ():
            arg = _check_term(names, key, term)
            wanted = f"`{key}` takes a tensor or a `{type}`"
            if arg and not arg.type.is_tensor and arg.type.name not in (type, "int"):
                names.refuse(term.text, f"{wanted}; `{term.text}` is `{arg.type}`", arg)
            elif not (term.name or _fits(term, type)):
                message = f"{wanted}, not `{term.text}`"
                names.findings.append(finding("unknown-argument", term.text, message))
    if "force_backend" in kernel:
        names.flag("force_backend", kernel["force_backend"])
