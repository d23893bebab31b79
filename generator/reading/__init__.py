"""Former import path."""
