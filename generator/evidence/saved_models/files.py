"""Finding models, and skipping the other files in their folders."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from generator.errors import UsageError
from generator.evidence.walking import files_below

from . import pir_json, program_desc
from .values import NoContent, NoModel, SavedModel, Unreadable

MAX_MODEL_BYTES = 256 * 2**20

_PROGRAM = "give the `.pdmodel` or `.json` that `paddle.jit.save` writes"
# Files that are easily taken for a model, by their first bytes.
_OTHER_FILES = {
    b"\0\0\0\0": f"holds weights, not a program; {_PROGRAM} beside them",
    b"\x80": f"is a pickle, such as the weights from `paddle.save`; {_PROGRAM}",
    b"PK\3\4": "is a zip archive, not a model",
    b"\x1f\x8b": "is a gzip archive, not a model",
}
_LFS_POINTER = b"version https://git-lfs"


class Found(NamedTuple):
    models: list[SavedModel]
    notes: list[str]  # on each skipped file that may be a model


def read_models(paths: Iterable[str | os.PathLike[str]]) -> Found:
    """Each path is a model, or a folder with models at any depth. None comes twice."""
    models: dict[Path, SavedModel] = {}
    notes = []
    for path in map(Path, paths):
        found = _in_folder(path) if path.is_dir() else Found([_named(path)], [])
        notes += found.notes
        for model in found.models:
            models.setdefault(Path(model.path).resolve(), model)
    return Found([*models.values()], notes)


def _named(path: Path) -> SavedModel:
    try:
        return _read(path)
    except Unreadable as error:
        raise UsageError(f"{path} {error}") from None


def _in_folder(folder: Path) -> Found:
    try:
        paths = sorted(filter(_is_named_as_model, map(Path, files_below(folder))))
    except OSError as error:
        raise UsageError(f"{error.filename} cannot be read: {error.strerror}") from None
    found = Found([], [])
    for path in paths:
        try:
            found.models.append(_read(path))
        except (NoContent, NoModel) as error:
            is_likely = not _is_json(path) or path.with_suffix(".pdiparams").exists()
            if is_likely or isinstance(error, NoContent):
                found.notes.append(
                    f"{path} may be a model, but was skipped: it {error}"
                )
        except Unreadable as error:
            raise UsageError(f"{path} {error}") from None
    if not found.models:
        problem = f"{folder} holds no `.pdmodel` and no PIR `.json` model"
        raise UsageError("; ".join([problem, *found.notes[:1]]))
    return found


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _is_named_as_model(path: Path) -> bool:
    """Paddle 1 named every program `__model__`. macOS leaves `._NAME` beside files."""
    fits = path.suffix.lower() in (".pdmodel", ".json") or path.name == "__model__"
    return fits and not path.name.startswith("._")


def _read(path: Path) -> SavedModel:
    try:
        data = _content(path)
    except OSError as error:
        raise NoContent(f"cannot be read: {error.strerror}") from None
    if _is_json(path) or data.startswith(b"{"):
        return pir_json.model(str(path), data)
    return SavedModel(str(path), "program", program_desc.ops(data))


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise NoContent("is not a regular file" if path.exists() else "does not exist")
    with path.open("rb") as file:
        start = file.read(len(_LFS_POINTER))
        if start == _LFS_POINTER:
            raise NoContent("is a Git LFS pointer; run `git lfs pull`")
        if not start:
            raise NoModel("is empty")
        for mark, what in _OTHER_FILES.items():
            if start.startswith(mark):
                raise NoModel(what)
        if path.stat().st_size > MAX_MODEL_BYTES:
            limit = MAX_MODEL_BYTES // 2**20
            raise NoContent(f"is larger than {limit} MiB, the limit for a model")
        return start + file.read()
