"""Failures that have no place in a spec. The command prints each as one line."""


class OpgenError(Exception):
    exit_code = 1


class UsageError(OpgenError):
    exit_code = 2
