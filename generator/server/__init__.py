"""The language server. Only `protocol` and `positions` know the protocol's types."""
