"""The generator behind the `opgen` command. Its Python surface is `generator.api`."""

__all__ = ["api"]
__version__ = "0.2.0"
