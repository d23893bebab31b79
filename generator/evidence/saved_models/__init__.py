"""The ops in the models that Paddle saved. Paddle itself is never imported."""

from .files import MAX_MODEL_BYTES, read_models
from .values import SavedModel, SavedOp

__all__ = ["MAX_MODEL_BYTES", "SavedModel", "SavedOp", "read_models"]
