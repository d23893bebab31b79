"""From two specs to their comparison."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from generator.dialect.reading.spec import Spec
from generator.errors import SpecError, UsageError
from generator.evidence.saved_models import SavedModel, read_models
from generator.findings import RULES, did_you_mean
from generator.model.names import EAGER, PIR, PROGRAM, VIEWS
from generator.model.ops import Model
from generator.parameters import PathName, listed
from generator.pipeline import Analysis, analyse
from generator.sides import Side, find_sides, versions_to_compare

from . import eager, pir, program, saved_models, unread
from .allowing import with_allowed
from .change import Change, Comparison
from .verdicts import VERDICTS

_COMPARERS = {PROGRAM: program.compare, EAGER: eager.compare, PIR: pir.compare}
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
    wanted = _views_of(models, views) or views or new.config.views
    pairs = {
        version: _analysed(old, new, version, _known(wanted))
        for version in versions_to_compare(old, new, framework_version)
    }
    changes, names = _changes(pairs)
    notes = list(_notes(old, new, pairs))
    analyses = [each for pair in pairs.values() for each in pair]
    every_model = (model for each in analyses for model in each.models.values())
    changes, unknown = with_allowed(changes, allow, every_model)
    # No error: a CI job keeps its list after the removed op is gone from both.
    notes += (f"--allow names `{n}`, which is no op of either spec" for n in unknown)
    notes += (
        f"{m.path} is left out, as its view is {m.view}"
        for m in models
        if m.view not in names
    )
    models = [each for each in models if each.view in names]
    if models:
        changes = [c for each in models for c in saved_models.touching(each, changes)]
    return Comparison(
        changes=tuple(sorted(changes, key=_order)),
        compared={view: len(each) for view, each in names.items()},
        notes=tuple(dict.fromkeys(notes)),
        old_errors=tuple(
            dict.fromkeys(e for was, _ in pairs.values() for e in was.errors)
        ),
        uncovered={m.path: saved_models.uncovered(m, names[m.view]) for m in models},
    )


def _known(views: Sequence[str]) -> list[str]:
    for each in views:
        if each not in VIEWS:
            raise UsageError(f"no view is named `{each}`{did_you_mean(each, VIEWS)}")
    return [each for each in VIEWS if each in views]


def _views_of(models: Sequence[SavedModel], chosen: Sequence[str]) -> list[str]:
    views = [each.view for each in models if not chosen or each.view in chosen]
    if models and not views:
        first = models[0]
        raise UsageError(
            f"{first.path} is a model of the {first.view} view, which --view leaves out"
        )
    return views


def _analysed(old: Side, new: Side, version: str | None, views: Sequence[str]) -> Pair:
    """By default the views are the old side's, since it is its users that may break."""
    before = _analysis(old, version, views)
    after = _analysis(new, version, views if old.is_absent else list(before.models))
    if errors := unread.blocking(before, after):
        raise SpecError(errors, "mend the spec first")
    return before, after


def _analysis(side: Side, version: str | None, views: Sequence[str]) -> Analysis:
    if side.is_absent:
        return Analysis(Spec(), {view: Model() for view in views or VIEWS}, [])
    versions = side.config.versions
    chosen = (version or versions[-1]) if versions else None
    config = replace(side.config, framework_version=chosen, ignore=_LESSER_RULES)
    return analyse(config, side.folder, views)


def _changes(
    pairs: Mapping[str | None, Pair],
) -> tuple[list[Change], dict[str, set[str]]]:
    """Those of every framework version, and the ops of each view.

    A change that the first version lacks names the versions that have it.
    """
    versions: dict[Change, list[str | None]] = {}
    names: dict[str, set[str]] = {}
    for version, (old, new) in pairs.items():
        for view, model in new.models.items():
            found = _COMPARERS[view](old.models[view], model)
            names.setdefault(view, set()).update(found.compared)
            vanished = unread.vanished(view, old.spec, new.spec)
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
    """By op, and for each the gravest first."""
    gravity, view = VERDICTS.index(change.verdict), list(VIEWS).index(change.view)
    return change.declared_as, gravity, view, change.op
