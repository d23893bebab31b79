"""Finding models, and telling them from the files that lie beside them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from generator.errors import UsageError

from . import pir_json, program_desc
from .values import SavedModel, Unreadable

MAX_MODEL_BYTES = 256 * 2**20

_PROGRAM = "give the `.pdmodel` or `.json` that `paddle.jit.save` writes"
# Files that are easily taken for a model, by their first bytes.
_OTHER_FILES = {
    b"\0\0\0\0": f"holds weights, not a program; {_PROGRAM} beside them",
    b"\x80": f"is a pickle, such as the weights from `paddle.save`; {_PROGRAM}",
    b"PK\3\4": "is a zip archive, not a model",
    b"\x1f\x8b": "is a gzip archive, not a model",
    b"version https://git-lfs": "is a Git LFS pointer; run `git lfs pull`",
}


class _OtherJsonError(UsageError):
    """Sound JSON that is no model, as a folder of models may well hold."""


def read_models(paths: Iterable[str | os.PathLike[str]]) -> list[SavedModel]:
    """Each path is a model, or a folder with models at any depth. None comes twice."""
    models: dict[Path, SavedModel] = {}
    for path in map(Path, paths):
        for model in _in_folder(path) if path.is_dir() else [_read(path)]:
            models.setdefault(Path(model.path).resolve(), model)
    return list(models.values())


def _in_folder(folder: Path) -> list[SavedModel]:
    models = []
    for path in sorted(filter(_is_named_as_model, _files_below(folder, set()))):
        with suppress(_OtherJsonError):
            models.append(_read(path))
    if not models:
        raise UsageError(f"{folder} holds no `.pdmodel` and no PIR `.json` model")
    return models


def _files_below(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, since a store of models is often made of them."""
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise UsageError(f"{folder} cannot be read: {error.strerror}") from None
    for path in paths:
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _files_below(path, seen)


def _is_named_as_model(path: Path) -> bool:
    """Paddle 1 named every program `__model__`. macOS leaves `._NAME` beside files."""
    fits = path.suffix.lower() in (".pdmodel", ".json") or path.name == "__model__"
    return fits and not path.name.startswith("._")


def _read(path: Path) -> SavedModel:
    try:
        data = _content(path)
        if path.suffix.lower() != ".json" and not data.startswith(b"{"):
            return SavedModel(str(path), "program", program_desc.ops(data))
        ops = pir_json.ops(data)
    except Unreadable as error:
        raise UsageError(f"{path} {error}") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}") from None
    if ops is None:
        raise _OtherJsonError(
            f"{path} is JSON, but no PIR model: it has no `base_code` with the magic"
            " word `pir`"
        )
    return SavedModel(str(path), "pir", ops)


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise Unreadable("is not a regular file" if path.exists() else "does not exist")
    with path.open("rb") as file:
        start = file.read(max(map(len, _OTHER_FILES)))
        if not start:
            raise Unreadable("is empty")
        for mark, what in _OTHER_FILES.items():
            if start.startswith(mark):
                raise Unreadable(what)
        if path.stat().st_size > MAX_MODEL_BYTES:
            limit = MAX_MODEL_BYTES // 2**20
            raise Unreadable(f"is larger than {limit} MiB, the limit for a model")
        return start + file.read()
