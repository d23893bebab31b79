"""Rules that compare a plug-in's kernels with the spec and with Paddle's own kernels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from os.path import realpath

from generator.evidence.cpp import (
    Function,
    Index,
    Registration,
    index_of,
    mentions_of,
)
from generator.evidence.cpp.declarations import KERNEL
from generator.findings import Rule, did_you_mean, finding, nearest, rule
from generator.findings.finding import Located
from generator.findings.formats import count
from generator.model.names import PIR
from generator.model.ops import Model

from . import cpp_calls
from .cpp import KERNEL_SIGNATURE, PARAMETER_ORDER, Caller, callers_in
from .cpp_calls import Call
from .cpp_names import Names
from .outcome import Checked
from .registrations import UNCOMPARED_KERNEL, Registrations, unknown_type

UNKNOWN_PLUGIN_KERNEL = rule(
    "unknown-plugin-kernel",
    summary="A plug-in registers a kernel that Paddle does not have.",
    reason="No entry names the kernel, and neither `--sources` nor `--paddle` has it,"
    " so Paddle probably never calls it. If the kernel was renamed, its op falls back"
    " to the CPU.",
    fix="Use Paddle's current name for the kernel, or remove it.",
    severity="warning",
)
UNREAD_REGISTRATION = rule(
    "unread-registration",
    summary="An unknown macro looks like a kernel registration.",
    reason="The macro is not one of Paddle's, and the plug-in's files do not have"
    " exactly one definition of it. Its kernels are not compared.",
    fix="Add the folder that defines the macro with another `--plugin`.",
    severity="warning",
)

_ALIKE = 0.85  # how similar a name must be to be suggested
_MAIN_BACKENDS = ("CPU", "GPU", "ALL_BACKEND")
_NEW_OP_MACRO = "PD_BUILD_NEW_PHI_KERNEL"
_NEW_OP = "it defines an op of the plug-in's own"
_UNREAD = "an unknown macro registers it"
_NO_ENTRY = "no entry gives its parameters; add Paddle's C++ with --sources"
_NOWHERE = "Paddle has no kernel of this name"
_NOT_ALL_SOURCES = "it is not in the sources, which are only a part of Paddle"
_NO_REFERENCE = "the sources have no declaration of Paddle's kernel"
_UNCONFIRMED = (
    "the entry, which may itself be wrong; add Paddle's kernel with --sources"
)
_NOT_DECLARED = "its function is not in the sources"
_UNKNOWN_TYPE = "its function has an unknown type"


class Plugin:
    def __init__(
        self,
        models: Mapping[str, Model],
        index: Index,
        paddle: Index | None,
        installed: Collection[str] = (),
    ) -> None:
        """`paddle` is Paddle's C++, and `installed` names the kernels of a wheel."""
        self._index, self._paddle = index, paddle or index_of(())
        self._own_files = {realpath(path) for path in index.files}
        unread = {name for model in models.values() for name in model.unread}
        self._named = {*unread, *installed}  # Paddle has these kernels, or may have
        self.overruled: set[str] = set()  # Paddle's own kernel fits none of its entries
        self._calls: dict[str, list[tuple[Caller, Call]]] = defaultdict(list)
        callers = callers_in(models)
        mentions = [m for c in callers for m in mentions_of(c.op) if m.kind == KERNEL]
        self._has_paddle = Names(KERNEL, mentions, self._paddle).has_every_kernel
        self._knows_names = bool(installed) or self._has_paddle
        for caller in callers:
            for variant in caller.op.kernel.variants if caller.op.kernel else ():
                call = cpp_calls.kernel_call(
                    caller.op, variant, is_direct=caller.is_eager
                )
                self._named.add(variant.func)
                if call and not (caller.is_manual or caller.op.name in unread):
                    self._calls[variant.func].append((caller, call))

    def kernels(self, names: Collection[str] | None = None) -> Iterator[Checked]:
        """Each kernel of each back end, or only those with these names."""
        index, registrations = self._index, Registrations(self._index)
        for name, same in index.kernels.items():
            for kernel in same if names is None or name in names else ():
                _, found, gap = self._checked(kernel)
                faults = registrations.faults(kernel, index.declarations_of(kernel))
                yield Checked(name, [*found, *faults], gap)

    def _checked(self, registration: Registration) -> Checked:
        name, at = registration.name, registration.location
        if registration.backend is None:
            message = f"`{registration.macro}` may register `{name}`, but is unknown"
            return Checked(name, [finding(UNREAD_REGISTRATION, at, message)], _UNREAD)
        theirs = self._registrations_in_paddle(name)
        references = [f for f in self._declarations_in_paddle(theirs) if _is_known(f)]
        if name not in self._calls and not references:
            return self._without_reference(registration, is_paddles=bool(theirs))
        # A plug-in for a device like a GPU registers Paddle's own templates.
        same = [r for r in theirs if r.function == registration.function]
        ours = self._index.declarations_of(registration)
        ours = ours or self._declarations_in_paddle(same or [registration])
        if not ours:
            return self._undeclared(registration)
        if calls := self._deciding_calls(name, references):
            return self._against_entries(registration, ours, calls, references)
        if any(_fits(call, ours) for _, call in self._calls.get(name, ())):
            return Checked(name, [])
        if name in self._calls:
            self.overruled.add(name)
        return self._against_paddle(registration, ours, references)

    def _undeclared(self, registration: Registration) -> Checked:
        name, function = registration.name, registration.function
        may_be_paddles = (function or "").lstrip(":").startswith("phi::")
        if not function or (may_be_paddles and not self._has_paddle):
            return Checked(name, [], _NOT_DECLARED)
        message = f"`{function}`, the `{name}` kernel, is not in the sources"
        message += did_you_mean(function.rpartition("::")[2], self._index.functions)
        found = finding(UNCOMPARED_KERNEL, registration, message)
        return Checked(name, [found], _NOT_DECLARED)

    def _unreadable(
        self, registration: Registration, ours: Sequence[Function]
    ) -> Checked:
        own = [f for f in ours if f.location.path in self._index.files]
        found = unknown_type(own, f"the `{registration.name}` kernel")
        return Checked(registration.name, [found] if found else [], _UNKNOWN_TYPE)

    def _without_reference(
        self, registration: Registration, is_paddles: bool
    ) -> Checked:
        name = registration.name
        if registration.macro == _NEW_OP_MACRO:
            return Checked(name, [], _NEW_OP)
        is_named = is_paddles or name in self._named or self._paddle.may_hide(name)
        if is_named or not self._knows_names:
            gap = _NO_REFERENCE if is_named else _NOT_ALL_SOURCES
            return Checked(name, [], gap if self._paddle.kernels else _NO_ENTRY)
        message = f"Paddle has no kernel `{name}`"
        if closest := nearest(name, [*self._named, *self._paddle.kernels], _ALIKE):
            message += f"; the nearest is `{closest}`"
        found = finding(UNKNOWN_PLUGIN_KERNEL, registration.location, message)
        return Checked(name, [found], _NOWHERE)

    def _registrations_in_paddle(self, name: str) -> list[Registration]:
        theirs = [
            registration
            for registration in self._paddle.kernels.get(name, ())
            if realpath(registration.location.path) not in self._own_files
        ]
        # The kernels of other devices are sometimes out of date themselves.
        return [r for r in theirs if r.backend in _MAIN_BACKENDS] or theirs

    def _declarations_in_paddle(self, among: Sequence[Registration]) -> list[Function]:
        return [f for r in among for f in self._paddle.declarations_of(r)]

    def _deciding_calls(self, name: str, references: Sequence[Function]) -> list[Call]:
        """Entries that share a kernel can disagree, and only one can be right.

        An entry that Paddle's own kernel does not fit is wrong. Of the others, the op
        that has the kernel's name decides, and its eager form before its other forms.
        """
        ranked = defaultdict(list)
        for caller, call in self._calls.get(name, ()):
            if not references or any(_fits(call, [f]) for f in references):
                rank = caller.op.name == name, caller.is_eager, PIR in caller.views
                ranked[rank].append(call)
        return ranked[max(ranked)] if ranked else []

    def _against_entries(
        self,
        registration: Registration,
        ours: Sequence[Function],
        calls: Sequence[Call],
        references: Sequence[Function],
    ) -> Checked:
        name = registration.name
        calls = [call for call in calls if _fits(call, ours)] or calls
        fits = [(c, *fit) for c in calls if (fit := cpp_calls.closest(c, ours))]
        if not fits:
            return self._unreadable(registration, ours)
        call, function, misfits = min(fits, key=lambda fit: len(fit[2]))
        broken = KERNEL_SIGNATURE
        if _fits(call, ours):
            broken, misfits = PARAMETER_ORDER, [*cpp_calls.swaps(call, function)]
            if not misfits or any(any(cpp_calls.swaps(call, f)) for f in references):
                return Checked(name, [])
        label = "the entry" if references else _UNCONFIRMED
        clauses, cited = [m.clause for m in misfits], (misfits[0].at, label)
        return self._mismatch(broken, registration, function, clauses, cited)

    def _against_paddle(
        self,
        registration: Registration,
        ours: Sequence[Function],
        references: Sequence[Function],
    ) -> Checked:
        ours = [function for function in ours if function.has_body] or ours
        if not all(map(_is_known, ours)):
            return self._unreadable(registration, ours)
        tried = [([*_differences(*pair)], *pair) for pair in product(ours, references)]
        clauses, function, theirs = min(tried, key=lambda fit: len(fit[0]))
        if not clauses:
            return Checked(registration.name, [])
        cited = theirs, "Paddle's kernel"
        return self._mismatch(KERNEL_SIGNATURE, registration, function, clauses, cited)

    def _mismatch(
        self,
        broken: Rule,
        registration: Registration,
        function: Function,
        clauses: Sequence[str],
        cited: tuple[Located, str],
    ) -> Checked:
        """It is always an error, and always in one of the plug-in's files."""
        name, backend = registration.name, registration.backend
        subject = f"`{function.name}`, the `{name}` kernel of {backend},"
        at = function if function.location.path in self._index.files else registration
        found = finding(broken, at, f"{subject} {'; it '.join(clauses)}", *cited)
        return Checked(name, [found._replace(severity="error")])


def _fits(call: Call, overloads: Sequence[Function]) -> bool:
    """An executor can pass a required tensor to a parameter that is optional."""
    fit = cpp_calls.closest(call._replace(is_one_of_several=False), overloads)
    return fit is not None and all(misfit.is_harmless for misfit in fit.misfits)


def _is_known(function: Function) -> bool:
    return all(parameter.role != "unknown" for parameter in function.parameters)


def _differences(function: Function, reference: Function) -> Iterator[str]:
    for role in cpp_calls.ROLES:
        ours, theirs = (
            [p for p in f.parameters if p.role == role] for f in (function, reference)
        )
        names = [parameter.name for parameter in theirs]
        if len(ours) != len(theirs):
            listed = f"{len(names)}: ({', '.join(names)})"
            yield f"has {count(len(ours), role)}, but Paddle's has {listed}"
            continue
        is_reordered = sorted(parameter.name for parameter in ours) == sorted(names)
        for our, their in zip(ours, theirs, strict=True):
            if our.type != their.type or (is_reordered and our.name != their.name):
                yield f"has `{our.text}` where Paddle's has `{their.text}`"
