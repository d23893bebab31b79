"""`opgen explain`: reading a spec, and finding the ops to explain in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from . import targets
from .config import Config
from .errors import SpecError, UsageError
from .evidence.cpp import index_of, read_sources
from .folders import Folder
from .model.names import base_name, model_view
from .pipeline import analyse
from .review.explain.subjects import Subject, absence, matching_subjects


def find_subjects(
    config: Config,
    pattern: str,
    views: Sequence[str] = (),
    folder: Folder | None = None,
) -> list[Subject]:
    """By a name in any view, or a shell pattern. Errors in other ops do not stop it."""
    analysis = analyse(config, folder, [model_view(view) for view in views])
    wanted = views or (*analysis.models, targets.load(config.target).view)
    models = {view: analysis.models[model_view(view)] for view in wanted}
    subjects = matching_subjects(models, pattern, config.extension_name)
    shown = {op.name for subject in subjects for op in subject.chain.ops}
    shown |= {base_name(subject.chain.ops[-1].backward or "") for subject in subjects}
    errors = [
        error
        for error in analysis.errors
        if not (subjects and error.op)
        or error.op in shown
        or fnmatchcase(error.op, pattern)
    ]
    if errors:
        raise SpecError(errors, "fix the spec first")
    if not subjects:
        raise UsageError(absence(models, pattern, views))
    if config.sources:
        index = index_of(read_sources(config.sources).files.items())
        return [replace(subject, sources=index) for subject in subjects]
    return subjects
