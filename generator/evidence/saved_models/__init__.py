"""The ops in the models that Paddle saved. Paddle itself is never imported."""

from .files import MAX_MODEL_BYTES, Found, read_models
from .patches import patched_ops
from .values import SavedModel, SavedOp

__all__ = [
    "MAX_MODEL_BYTES",
    "Found",
    "SavedModel",
    "SavedOp",
    "patched_ops",
    "read_models",
]
