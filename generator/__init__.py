"""The generator behind the `opgen` command. Its Python surface is `generator.api`."""

__all__ = ["api"]
