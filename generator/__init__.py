"""The generator behind the `opgen` command, which is its whole public surface."""

__all__: list[str] = []
