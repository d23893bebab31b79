"""Paddle's keys, file sets and grammars. It reads entries and builds the model."""
