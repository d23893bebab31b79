"""What the commands that load a generated package share."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from generator import targets
from generator.config import Config
from generator.errors import OpgenError
from generator.folders import has_ops
from generator.model.ops import Model
from generator.project import Project

from .shared import add_spec, generate_command, project_of


def add_package(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help="the generated package (default: SPEC/generated)",
    )


def in_project(args: argparse.Namespace) -> bool:
    """Whether there is a spec. A back end's own folder needs none."""
    return bool(args.spec or args.output or has_ops(project_of(args).config.spec))


def fresh_model(args: argparse.Namespace, config: Config) -> Model:
    """The spec's model. It is an error if the generated package is out of date."""
    can_run = targets.load(config.target).runtime is not None
    target = config.target if can_run else targets.DEFAULT.name
    generated = Project(replace(config, target=target, strict=False)).generate()
    if changes := generated.changes():
        raise OpgenError(
            f"{changes[0].path} is {changes[0].state}; run `{generate_command(args)}`"
            " first"
        )
    return generated.model
