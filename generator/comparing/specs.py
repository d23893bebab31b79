"""From two specs to their comparison."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from generator.dialect.reading.spec import Spec
from generator.errors import SpecError
from generator.evidence.saved_models import SavedModel, read_models
from generator.findings import RULES
from generator.model.names import EXTENSION, PIR, REVIEW_VIEWS, VIEWS, model_view
from generator.model.ops import Model
from generator.parameters import PathName, listed
from generator.pipeline import Analysis, analyse
from generator.review.diff import Change, Comparison, saved_models
from generator.review.diff.allowing import with_allowed
from generator.review.rules import VERDICTS
from generator.sides import Side, find_sides, versions_to_compare

from . import unread
from .views import Views

# Only a mistake that hides an op's meaning matters to a diff.
_LESSER_RULES = tuple(name for name, rule in RULES.items() if not rule.is_essential)

Pair = tuple[Analysis, Analysis]  # the old and the new


def compare(
    old: PathName,
    new: PathName | None = None,
    *,
    views: Iterable[str] = (),
    models: Iterable[PathName] | PathName = (),
    allow: Iterable[str] = (),
    framework_version: str | None = None,
) -> Comparison:
    """Compare two specs by meaning, as `opgen diff` does.

    Each side is a folder, a git revision or `REVISION:FOLDER`; `new` defaults to the
    working tree. With `models`, which are saved models or folders of them, only the
    changes that touch those are kept. `allow` names the ops that may break.
    """
    sides = find_sides(os.fspath(old), None if new is None else os.fspath(new))
    saved = read_models(listed(models))
    comparison = compare_sides(
        *sides,
        views=listed(views),
        models=saved.models,
        allow=listed(allow),
        framework_version=framework_version,
    )
    return replace(comparison, notes=(*comparison.notes, *saved.notes))


def compare_sides(
    old: Side,
    new: Side,
    *,
    views: Sequence[str] = (),
    models: Sequence[SavedModel] = (),
    allow: Sequence[str] = (),
    framework_version: str | None = None,
) -> Comparison:
    choice = Views(old.config, new.config, views)
    wanted = choice.wanted(models)
    needed = list(dict.fromkeys(map(model_view, wanted)))
    pairs = {
        version: _analysed(old, new, version, needed)
        for version in versions_to_compare(old, new, framework_version)
    }
    analyses = [analysis for pair in pairs.values() for analysis in pair]
    wanted = wanted or [*analyses[1].models, *[EXTENSION] * choice.is_extension]
    changes, names = _changes(pairs, [v for v in REVIEW_VIEWS if v in wanted], choice)
    notes = list(_notes(old, new, pairs))
    every_model = (model for analysis in analyses for model in analysis.models.values())
    changes, unknown = with_allowed(changes, allow, every_model)
    # Not an error: a CI job keeps its list after the removed op is gone from both.
    notes += (f"--allow names `{n}`, which neither spec has" for n in unknown)
    touching: list[Change] = []
    uncovered = {}
    for model in models:
        known = {view: names[view] for view in choice.of_model(model)}
        if not known:
            notes.append(f"{model.path} is skipped, because its view is {model.view}")
            continue
        touching += saved_models.touching(
            model, (c for c in changes if c.view in known)
        )
        uncovered[model.path] = saved_models.uncovered(model, known)
        is_used = any(op.name in ops for op in model.ops for ops in known.values())
        if not (is_used or uncovered[model.path]):
            notes.append(f"{model.path} uses no op of either spec")
    old_errors = (error for before, _ in pairs.values() for error in before.errors)
    return Comparison(
        changes=tuple(sorted(touching if models else changes, key=_order)),
        compared={view: len(ops) for view, ops in names.items()},
        notes=tuple(dict.fromkeys(notes)),
        old_errors=tuple(dict.fromkeys(old_errors)),
        uncovered=uncovered,
    )


def _analysed(old: Side, new: Side, version: str | None, views: Sequence[str]) -> Pair:
    """By default the views are the old side's, because its users are the ones who may break."""
    before = _analysis(old, version, views)
    after = _analysis(new, version, views if old.is_absent else list(before.models))
    if errors := unread.blocking(before, after):
        raise SpecError(errors, "fix the spec first")
    return before, after


def _analysis(side: Side, version: str | None, views: Sequence[str]) -> Analysis:
    if side.is_absent:
        return Analysis(Spec(), {view: Model() for view in views or VIEWS}, [])
    versions = side.config.versions
    chosen = (version or versions[-1]) if versions else None
    config = replace(side.config, framework_version=chosen, ignore=_LESSER_RULES)
    return analyse(config, side.folder, views)


def _changes(
    pairs: Mapping[str | None, Pair], views: Sequence[str], choice: Views
) -> tuple[list[Change], dict[str, set[str]]]:
    """Those of every framework version, and the ops of each view.

    A change that the first version lacks names the versions that have it.
    """
    versions: dict[Change, list[str | None]] = {}
    names: dict[str, set[str]] = {}
    for version, (old, new) in pairs.items():
        for view in views:
            before, after = (side.models[model_view(view)] for side in (old, new))
            found = choice.compare(view, before, after)
            names.setdefault(view, set()).update(found.compared)
            vanished = unread.vanished(view, old.spec, new.spec, choice.name_in)
            for change in (*unread.trusted(found.changes, old), *vanished):
                versions.setdefault(change, []).append(version)
    first = next(iter(pairs))
    return [c if first in own else _in(own, c) for c, own in versions.items()], names


def _in(versions: Sequence[str | None], change: Change) -> Change:
    prefix, found = f"in {', '.join(map(str, versions))}: ", change.difference
    cause = found.cause and (prefix, *found.cause)
    return replace(
        change, difference=found._replace(message=prefix + found.message, cause=cause)
    )


def _notes(old: Side, new: Side, pairs: Mapping[str | None, Pair]) -> Iterator[str]:
    for side, state in ((old, "new"), (new, "deleted")):
        if side.is_absent:
            yield f"the spec is {state}: {side.folder.label()} has none"
    for name in unread.changed_files(old, new):
        yield f"`{name}` differs, but belongs to no view, and is not compared"
    for before, after in pairs.values():
        yield from unread.notes("old", before)
        yield from unread.notes("new", after)
        if after.spec.is_3x and not (before.spec.is_3x or old.is_absent):
            how = "may be incomplete" if PIR in after.models else "is not compared"
            yield f"the old spec lacks Paddle 3's layout, so its PIR view {how}"


def _order(change: Change) -> tuple[str, int, int, str]:
    """By op, and for each the most serious first."""
    verdict, view = VERDICTS.index(change.verdict), REVIEW_VIEWS.index(change.view)
    return change.declared_as, verdict, view, change.op
