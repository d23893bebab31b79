"""One op, one way: bind, signature, infer-meta, kernel key, kernel."""
