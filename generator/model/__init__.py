"""Ops with their legacy names, attribute forms and grad wiring resolved."""
