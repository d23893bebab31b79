"""Read, resolve, check: the path from a folder to its model and findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from . import rules
from .config import Config
from .dialect.reading.spec import Spec, read_spec
from .dialect.resolving.resolve import Resolver
from .dialect.resolving.versions import NEWEST, Edition, position
from .dialect.views import SETS_OF, entries_of, resolve_view, usual_views
from .errors import UsageError
from .findings import Finding, did_you_mean, for_report
from .folders import DiskFolder, Folder
from .incremental import Results, stale_names, updated
from .model.names import PROGRAM, VIEWS, base_name
from .model.ops import Model, Op
from .model.selection import only


@dataclass(frozen=True)
class Analysis:
    spec: Spec
    models: Mapping[str, Model]  # by view. They share the ops that they have in common
    findings: list[Finding]
    # For a later analysis to start from, if its context is the same.
    results: Results | None = None
    context: object = None

    @property
    def model(self) -> Model:
        """That of the program view, which the targets print."""
        return self.models[PROGRAM]

    @property
    def errors(self) -> list[Finding]:
        return [found for found in self.findings if found.severity == "error"]


def analyse(
    config: Config,
    folder: Folder | None = None,
    views: Sequence[str] = (),
    previous: Analysis | None = None,
) -> Analysis:
    """The models of the chosen framework version, else of the newest.

    With no version chosen, the findings are those of every version. With no views
    named, they are all that the folder has.

    A `previous` analysis saves time, and does not change the result. Its unchanged ops
    are shared with the new one, and from then on report their places in `folder`.
    """
    *older, newest = _versions_to_check(config)
    sets = {name for view in views or VIEWS for name in SETS_OF[view]}
    folder = folder or DiskFolder(config.spec)
    spec = read_spec(folder, config.ignore, sets, previous.spec if previous else None)
    chosen = views or usual_views(spec.is_3x)
    versions = [*(older if older and spec.ranged else ()), newest]
    # What affects every op.
    context = [*chosen], versions, config.versions, spec.excluded
    earlier = previous.results if previous and previous.context == context else None
    stale = stale_names(earlier, spec) if earlier else None
    editions = [Edition(spec, version, config.versions, stale) for version in versions]
    results = _resolve_and_check(editions, chosen)
    if earlier and stale is not None:
        results = updated(earlier, results, stale)
    found = [*spec.findings, *rules.check_spec(editions), *results.findings]
    placed = _with_ops(found, spec, views)
    findings = for_report(placed, config.ignore, config.levels)
    return Analysis(spec, results.models, findings, results, context)


def _resolve_and_check(editions: Sequence[Edition], views: Sequence[str]) -> Results:
    found: list[Finding] = []
    loose_ends: set[str] = set()
    for edition in editions:
        resolver = Resolver(edition)
        resolved = {view: resolve_view(view, resolver) for view in views}
        found += rules.check_ops(resolved)
        for scope, _ in resolved.values():
            loose_ends.update(entry.key for entry in scope.loose_ends())
    models = {view: model for view, (_, model) in resolved.items()}
    return Results(edition.spec, models, found, loose_ends)


def analyse_for_output(config: Config, names: Sequence[str] = ()) -> Analysis:
    """The program view, or these ops of it.

    Errors in other entries become warnings, and the other ops' warnings are dropped.
    """
    analysis = analyse(config, views=[PROGRAM])
    if analysis.errors and not analysis.model.unread.isdisjoint(map(base_name, names)):
        return analysis  # its errors say more than "no such op" would
    model = only(analysis.model, names) if names else analysis.model
    needed = {base_name(name) for op in model.ops for name in _names_in(op)}
    left_out = {op.identity for chain in model.left_out for op in chain.ops}

    def reaches_output(found: Finding) -> bool:
        if names and found.op:
            return found.op in needed
        item = analysis.spec.item_at(found.location)
        return not (item and item.identity in left_out)

    def is_related(found: Finding) -> bool:
        """A misspelled compat entry is, because it cites the op that it was meant for."""
        cited = found.other and analysis.spec.item_at(found.other)
        return (
            not found.op or found.op in needed or bool(cited and cited.name in needed)
        )

    findings = [
        found if reaches_output(found) else _as_warning(found)
        for found in analysis.findings
        if not names or found.severity == "error" or is_related(found)
    ]
    return replace(analysis, models={PROGRAM: model}, findings=findings)


def _names_in(op: Op) -> list[str]:
    """Its own, and those that it refers to, even if their entries could not be read."""
    invoked = op.invoke and op.invoke.name
    return [op.name, op.api_name, op.backward or "", invoked or ""]


def _with_ops(
    findings: Iterable[Finding], spec: Spec, views: Sequence[str]
) -> Iterator[Finding]:
    """Each finding with its op. If views are named, other ops' findings are dropped."""
    generated = {entry.prefix + entry.key for entry in entries_of(PROGRAM, spec)}
    wanted = {entry for view in views for entry in entries_of(view, spec)}
    for found in findings:
        item = spec.item_at(found.location)
        if item is None or not item.name:
            yield found
        elif not (item.set or item.name in generated):
            # Compat and version entries also serve the ops that are written by hand.
            yield _as_warning(found)._replace(op=item.name)
        elif not (views and item.identity) or item.entry in wanted:
            yield found._replace(op=item.name)


def _as_warning(found: Finding) -> Finding:
    return found._replace(severity="warning") if found.severity == "error" else found


def _versions_to_check(config: Config) -> list[str | None]:
    chosen, versions = config.framework_version, config.versions
    if chosen is None:
        return [*versions] or [None]
    index = position(chosen, versions)
    if index is None:
        known = ", ".join(versions) or "none"
        raise UsageError(
            f"framework version `{chosen}` is not among [tool.opgen] versions ({known})"
            + did_you_mean(chosen, [*versions, NEWEST])
        )
    return [versions[index]]
