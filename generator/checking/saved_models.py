"""Whether saved models fit the spec, an installed Paddle and a plug-in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain

from generator import targets
from generator.config import Config
from generator.evidence.saved_models import SavedModel, patched_ops
from generator.findings.formats import count
from generator.lowerings import extension, pir
from generator.lowerings.custom_op import type_name
from generator.model.names import EXTENSION, PIR, model_view
from generator.model.ops import Model, Op
from generator.rules import saved_model
from generator.rules.fallback import fallbacks, kernel_of
from generator.rules.outcome import Checked
from generator.rules.saved_model import Declared, Form, declared_in, missing

from .coverage import Coverage, compared, listed
from .evidence import Evidence
from .selection import Selection

_NO_ENTRY = "no entry declares it, so it is hand-written or unknown"
_NO_PATCHES = (
    "; if the model is older than the spec, a PIR patch file may convert it, but those"
    " are read only for a spec in Paddle's source tree"
)
_NOT_OURS = "it is not an op of this extension"


class SavedModels:
    def __init__(
        self,
        config: Config,
        models: Mapping[str, Model],
        evidence: Evidence,
        selection: Selection,
    ) -> None:
        self._config, self._models, self._evidence = config, models, evidence
        self._is_extension = targets.load(config.target).view == EXTENSION
        self._saved = [*evidence.models]
        if not selection.has_all:
            names = {
                name
                for name, form in self._runnable.items()
                if selection.has_op(form if isinstance(form, Op) else form.op)
            }
            self._saved = [
                saved._replace(ops=tuple(use for use in saved.ops if use.name in names))
                for saved in self._saved
            ]

    @property
    def kernels(self) -> set[str]:
        """Those that run the models' ops."""
        names = {use.name for saved in self._saved for use in saved.ops}
        forms = (self._runnable[name] for name in names & self._runnable.keys())
        return {*filter(None, map(kernel_of, forms))}

    def check(self, coverage: Coverage) -> None:
        models, wheel, plugin = self._saved, self._evidence.wheel, self._evidence.plugin
        subject = count(len(models), "model") if models[1:] else models[0].path

        def add(what: str, by_model: Iterable[Iterable[Checked]]) -> None:
            by_op = _merged(chain(*by_model))
            share = f"{compared(by_op)} of {count(len(by_op), 'op')}"
            # Every name is shown, because any of them may be an op that no longer exists.
            headline = f"{subject}: {share} compared with {what}"
            coverage.add(what, headline, by_op, most_named=None)

        in_spec = {saved.path: [*self._against_spec(saved)] for saved in models}
        add("the spec", in_spec.values())
        unchecked = [path for path, ops in in_spec.items() if not compared(ops)]
        if len(unchecked) == len(models) and not (wheel and any(in_spec.values())):
            coverage.fail(unchecked[0], f"no op of {subject} was compared")
        elif unchecked:
            coverage.summary.append(f"  no op was compared in {listed(unchecked)}")
        if wheel:
            in_wheel = (saved_model.against_wheel(saved, wheel) for saved in models)
            add(f"the op names of Paddle {wheel.version}", in_wheel)
        if plugin:
            add("the plug-in", (fallbacks(m, self._runnable, plugin) for m in models))

    def _against_spec(self, saved: SavedModel) -> Iterator[Checked]:
        config, declared, models = self._config, self._declared, self._models.values()
        unread = {name for model in models for name in model.unread}
        # Only Paddle's own spec has the op that gives a model its inputs.
        is_paddles = f"{pir.PREFIX}data" in declared
        patches = patched_ops(saved, config.spec)
        may_be_patched = is_paddles and patches is None and saved.view == PIR
        patched = patches or set()
        for result in saved_model.against_spec(saved, declared, unread, patched):
            yield _with_doubt(result) if may_be_patched else result
        ours = extension.PREFIX + type_name(config.extension_name, "")
        is_whole = not unread and all(model.is_whole for model in models)
        for name in saved.uses().keys() - declared.keys():
            is_lost = saved_model.needs_entry(name) and name not in patched
            if self._is_extension and not name.startswith(ours):
                yield Checked(name, [], _NOT_OURS)
            elif self._is_extension and is_whole:
                yield Checked(name, [missing(saved, name, "this extension")])
            elif is_paddles and is_lost and not self._evidence.wheel:
                found = missing(saved, name, "the spec")._replace(severity="warning")
                yield Checked(name, [found], _NO_ENTRY)
            else:
                yield Checked(name, [], _NO_ENTRY)

    @cached_property
    def _declared(self) -> Declared:
        """An extension's entry says nothing about Paddle's op of the same name."""
        models = self._evidence.models
        views = set() if self._is_extension else {saved.view for saved in models}
        if any(op.name.startswith(extension.PREFIX) for m in models for op in m.ops):
            views.add(EXTENSION)
        declared: dict[str, Form] = {}
        for view in views:
            model = self._models[model_view(view)]
            declared |= declared_in(model, view, self._config.extension_name)
        return declared

    @cached_property
    def _runnable(self) -> Declared:
        """Paddle 3 runs a program op with the kernel of its PIR form."""
        models = () if self._is_extension else self._models.values()
        by_type = {str(op.type): op for m in models for op in m.ops if op.kernel}
        return {**self._declared, **by_type}


def _with_doubt(result: Checked) -> Checked:
    findings = [f._replace(message=f.message + _NO_PATCHES) for f in result.findings]
    return result._replace(findings=findings)


def _merged(results: Iterable[Checked]) -> list[Checked]:
    """One for each op, with its findings in all models."""
    by_name: dict[str, Checked] = {}
    for name, found, gap in sorted(results, key=lambda result: result.name):
        before = by_name.get(name, Checked(name, []))
        by_name[name] = Checked(name, before.findings + found, before.gap or gap)
    return [*by_name.values()]
