"""Rules on the arguments that an op's own keys name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from generator.dialect.reading.entries import KernelKeys, OpEntry
from generator.dialect.reading.grammars import Choice
from generator.dialect.reading.value_readers import ATTRIBUTE, INPUT, OUTPUT
from generator.findings import Finding, did_you_mean, finding, rule
from generator.findings.common import IGNORED_VALUE, UNKNOWN_ARGUMENT
from generator.model.ops import Attr, Op, Var
from generator.model.signatures import Argument, Symbol, Term
from generator.model.types import TYPES
from generator.source import Text

from .names import fits, is_pir_only, named_twice
from .names import roles as roles_of

WRONG_ARGUMENT_KIND = rule(
    "wrong-argument-kind",
    summary="A key names the wrong kind of argument.",
    reason="For example, it needs an input, but names an attribute.",
    fix="Name an argument of the right kind.",
)

# The type of attribute that each choice takes, besides a tensor.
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
        allowed = [argument for role in roles for argument in self._roles[role]]
        for argument in allowed:
            if argument.declared.name == name:
                return argument.declared
        for argument in allowed if renamed else ():
            if argument.name == self.op.compat.renames.get(name, name):
                return argument.declared
        wanted = f"{' or '.join(roles)} of `{self.op.name}`"
        for role, arg in roles_of(self.op):
            if arg.name == name:
                message = f"`{key}` takes an {wanted}; `{name}` is an {role}"
                self.refuse(name, message, arg, harmless)
                return None
        hint = did_you_mean(name, [argument.declared.name for argument in allowed])
        message = f"`{name}` in `{key}` is not an {wanted}{hint}"
        self.findings.append(
            finding(UNKNOWN_ARGUMENT, name, message, harmless=harmless)
        )
        return None

    def refuse(
        self, name: Text, message: str, arg: Argument, harmless: bool = False
    ) -> None:
        if not arg.is_guess:
            found = finding(
                WRONG_ARGUMENT_KIND, name, message, arg.name, harmless=harmless
            )
            self.findings.append(found)

    def unique(self, key: str, names: Iterable[Text]) -> None:
        self.findings += named_twice(key, names)

    def is_extra(self, name: Text) -> bool:
        legacy = self.op.compat.renames.get(name, name)
        return any(legacy == argument.name for argument in self.op.extra_attrs)

    def flag(self, key: str, name: Text) -> None:
        if self.is_extra(name):
            return
        if (arg := self.find(key, name, ATTRIBUTE)) and arg.type.name != "bool":
            self.refuse(name, f"`{key}` takes a bool; `{name}` is `{arg.type}`", arg)


def named_arguments_exist(op: Op, entry: OpEntry) -> list[Finding]:
    names = _Names(op)
    for key, given, (roles, is_flag, is_harmless) in entry.references:
        names.unique(key, given)
        for name in given:
            if is_flag:
                names.flag(key, name)
            else:
                names.find(key, name, *roles, harmless=is_harmless)
    _check_pairs(names, "inplace", entry.inplace)
    _check_pairs(names, "view", entry.view)
    for output in entry.infer_var_type:
        names.find("infer_var_type", output, OUTPUT)
    for size in filter(None, (var.declared.size for var in op.outputs)):
        for word in _FREE_NAME.finditer(size):  # only Paddle's other generators read it
            name = size.piece(word[0], word.start())
            names.find("output", name, INPUT, ATTRIBUTE, harmless=True)
    for term in entry.infer_meta.param:
        _check_param(names, term)
    _check_kernel(names, entry.kernel)
    for term in entry.composite.terms if entry.composite else ():
        if term.name:  # only C++ reads it, where a typo stops the build
            roles = INPUT, ATTRIBUTE, OUTPUT
            names.find("composite", term.name, *roles, renamed=True, harmless=True)
    return names.findings


def _check_param(names: _Names, term: Term) -> None:
    if not (term.name and names.is_extra(term.name)):
        _check_term(names, "param", term, harmless=names.is_manual)


def _check_term(
    names: _Names, key: str, term: Term, harmless: bool = False
) -> Argument | None:
    if term.name:
        return names.find(
            key, term.name, INPUT, ATTRIBUTE, renamed=True, harmless=harmless
        )
    if isinstance(term.value, Symbol) and not any(
        fits(term.value, TYPES[t]) for t in _CHOICES.values()
    ):
        message = f"`{term.text}` in `{key}` is not an argument or a known constant"
        names.findings.append(finding(UNKNOWN_ARGUMENT, term.text, message))
    return None


def _check_pairs(names: _Names, key: str, pairs: Sequence[tuple[Text, Text]]) -> None:
    names.unique(key, [source for source, _ in pairs])
    names.unique(key, [target for _, target in pairs])
    for source, target in pairs:
        read, written = names.find(key, source, INPUT), names.find(key, target, OUTPUT)
        if read and written and read.type != written.type:
            message = (
                f"`{key}` pairs `{read.type} {source}` with `{written.type} {target}`"
            )
            names.refuse(target, message, read)


def _check_kernel(names: _Names, kernel: KernelKeys) -> None:
    names.unique("param", [term.name for term in kernel.param if term.name])
    for term in kernel.param:
        _check_param(names, term)
        if not (term.name or isinstance(term.value, Symbol)):
            message = (
                f"`{term.text}` is ignored: a kernel takes only the op's arguments"
            )
            names.findings.append(finding(IGNORED_VALUE, term.text, message))
    for key, type in _CHOICES.items():
        choice: Choice = getattr(kernel, key)
        for term in choice.terms:
            # PIR can leave the key to a C++ function, though not by naming it here.
            is_function = is_pir_only(names.op) and term.text.endswith("Key")
            arg = _check_term(names, key, term, harmless=is_function)
            wanted = f"`{key}` takes a tensor or a `{type}`"
            if arg and not arg.type.is_tensor and arg.type.name not in (type, "int"):
                names.refuse(term.text, f"{wanted}; `{term.text}` is `{arg.type}`", arg)
            elif not (term.name or fits(term.value, TYPES[type])):
                message = f"{wanted}, not `{term.text}`"
                names.findings.append(finding(UNKNOWN_ARGUMENT, term.text, message))
