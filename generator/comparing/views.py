"""Which views to compare, and the comparison of each."""

from __future__ import annotations

from collections.abc import Sequence

from generator import targets
from generator.config import Config
from generator.errors import UsageError
from generator.evidence.saved_models import SavedModel
from generator.findings import did_you_mean
from generator.lowerings import extension
from generator.lowerings.custom_op import type_name
from generator.lowerings.pir import PREFIX
from generator.lowerings.pir import ops as pir_ops
from generator.model.names import (
    EAGER,
    EXTENSION,
    PIR,
    PROGRAM,
    REVIEW_VIEWS,
    model_view,
)
from generator.pipeline import Analysis
from generator.review.diff import eager, pir, program
from generator.review.diff.change import ViewChanges
from generator.rules import saved_model


class Views:
    """The user's choice of views, and the defaults of the two projects."""

    def __init__(self, old: Config, new: Config, chosen: Sequence[str]) -> None:
        for view in chosen:
            if view not in REVIEW_VIEWS:
                hint = did_you_mean(view, REVIEW_VIEWS)
                raise UsageError(f"no view is named `{view}`{hint}")
        self._chosen, self._configured = chosen, new.views
        extensions = [c for c in (old, new) if targets.load(c.target).view == EXTENSION]
        self.is_extension = bool(extensions)
        # A side that is not an extension, such as a copy of the YAML, has no name.
        named = extensions or [old, new]
        self._names = named[0].extension_name, named[-1].extension_name

    def of_model(self, model: SavedModel) -> list[str]:
        """The views whose changes can affect it."""
        views = [PIR, EXTENSION] if model.view == PIR else [model.view]
        if self._chosen:
            return [view for view in views if view in self._chosen]
        if model.view == PIR and self.is_extension:
            return [EXTENSION]  # its `pd_op` ops are Paddle's, whatever their names
        has_custom_ops = any(op.name.startswith(extension.PREFIX) for op in model.ops)
        return views if has_custom_ops else [model.view]

    def wanted(self, models: Sequence[SavedModel]) -> Sequence[str]:
        """Empty for the default, which depends on the layout of the old spec."""
        views = [view for model in models for view in self.of_model(model)]
        if models and not views:
            path, view = models[0].path, models[0].view
            raise UsageError(f"{path} is a {view} model, which --view leaves out")
        return views or self._chosen or self._configured

    def name_in(self, view: str, name: str) -> str:
        """What the view would call an old op of which only the YAML name is known."""
        if view == EXTENSION:
            return extension.PREFIX + type_name(self._names[0], name)
        return PREFIX + name if view == PIR else name

    def misfits(self, model: SavedModel, old: Analysis) -> list[str]:
        """How the saved model contradicts the old spec."""
        findings = []
        for view in self.of_model(model):
            name = self._names[0] if view == EXTENSION else ""
            findings += saved_model.misfits(model, old.models[model_view(view)], name)
        return [finding.message for finding in findings]

    def compare(self, view: str, before: Analysis, after: Analysis) -> ViewChanges:
        old, new = (side.models[model_view(view)] for side in (before, after))
        if view == PROGRAM:
            return program.compare(old, new)
        if view == EAGER:
            return eager.compare(old, new)
        if view == PIR:
            return pir.compare(view, old, new, pir_ops(old), pir_ops(new))
        return pir.compare(view, old, new, *map(extension.ops, (old, new), self._names))
