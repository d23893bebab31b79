"""The hand-written kernel signatures of the ops under `manual_signature`."""

from . import tile  # noqa: F401

__all__: list[str] = []
