"""From two specs to their comparison."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from generator.dialect.reading.spec import Spec
from generator.errors import SpecError
from generator.evidence.saved_models import SavedModel, read_models
from generator.findings import RULES
from generator.model.names import EXTENSION, PIR, REVIEW_VIEWS, VIEWS, model_view
from generator.model.ops import Model
from generator.parameters import PathName, listed
from generator.pipeline import Analysis, analyse
from generator.review.diff import Change, Comparison
from generator.review.diff.allowing import with_allowed
from generator.review.rules import VERDICTS
from generator.sides import Side, find_sides, versions_to_compare

from . import unread
from .saved_models import narrowed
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
    every_model = (model for analysis in analyses for model in analysis.models.values())
    changes, unknown = with_allowed(changes, allow, every_model)
    # Not an error: a CI job keeps its list after the removed op is gone from both.
    notes = (f"--allow names `{name}`, which neither spec has" for name in unknown)
    olds = analyses[::2]
    comparison = Comparison(
        changes=tuple(changes),
        compared={view: len(ops) for view, ops in names.items()},
        notes=tuple(dict.fromkeys([*_notes(old, new, pairs), *notes])),
        old_errors=tuple(dict.fromkeys(e for side in olds for e in side.errors)),
    )
    if models:
        comparison = narrowed(comparison, models, choice, names, olds)
    return replace(comparison, changes=tuple(sorted(comparison.changes, key=_order)))


def _analysed(old: Side, new: Side, version: str | None, views: Sequence[str]) -> Pair:
    """By default the views are the old side's, because only it has users."""
    before = _analysis(old, version, views, None)
    views = views if old.is_absent else list(before.models)
    after = _analysis(new, version, views, before)
    if errors := unread.blocking(before, after):
        raise SpecError(errors, "fix the spec first")
    return before, after


def _analysis(
    side: Side, version: str | None, views: Sequence[str], previous: Analysis | None
) -> Analysis:
    if side.is_absent:
        return Analysis(Spec(), {view: Model() for view in views or VIEWS}, [])
    versions = side.config.versions
    chosen = (version or versions[-1]) if versions else None
    config = replace(side.config, framework_version=chosen, ignore=_LESSER_RULES)
    return analyse(config, side.folder, views, previous)


def _changes(
    pairs: Mapping[str | None, Pair], views: Sequence[str], choice: Views
) -> tuple[list[Change], dict[str, set[str]]]:
    """Those of every framework version, and the ops of each view.

    A change that the first version lacks names the versions that have it.
    """
    versions: dict[Change, list[str | None]] = {}
    names: dict[str, set[str]] = {view: set() for view in views}
    for (version, (old, new)), view in product(pairs.items(), views):
        found = choice.compare(view, old, new)
        names[view].update(found.compared)
        placed = (_placed(change, old.spec, new.spec) for change in found.changes)
        vanished = unread.vanished(view, old.spec, new.spec, choice.name_in)
        for change in (*unread.trusted(placed, old), *vanished):
            versions.setdefault(change, []).append(version)
    first = next(iter(pairs))
    return [c if first in own else _in(own, c) for c, own in versions.items()], names


def _placed(change: Change, old: Spec, new: Spec) -> Change:
    """What is gone cites the old spec, although a shared entry reports its new place."""
    if not (change.difference.is_gone and (found := new.part_at(change.location))):
        return change
    part, within = found
    for path, role in old.roles.items():
        if part in (file := old.files[role]).parts:
            line = file.lines[file.parts.index(part)] + within.line - 1
            at = within._replace(path=path, line=line)
            return replace(change, difference=change.difference._replace(location=at))
    return change


def _in(versions: Sequence[str | None], change: Change) -> Change:
    prefix, found = f"in {', '.join(map(str, versions))}: ", change.difference
    cause = found.cause and (prefix, *found.cause)
    found = found._replace(message=prefix + found.message, cause=cause)
    return replace(change, difference=found)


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
