"""From entries to ops, with legacy names, attribute forms and grad wiring."""
