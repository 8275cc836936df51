"""Options that several commands take."""

from typing import Annotated

import typer

from ..models.registry import MODELS
from ..recipes.data import LaterOptions
from ..recipes.recipe import later_options, parse_value, split_assignment

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="auto, cuda, cuda:N, mps or cpu.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", help="KEY=VALUE, for a key of the settings.")
]
Model = Annotated[str | None, typer.Option(help=f"Read the files for {' or '.join(MODELS)}.")]
Force = Annotated[bool, typer.Option("--force", help="Replace any file at --out.")]
Later = Annotated[list[str] | None, typer.Option("--with", help="A file with later data.")]
LaterAnswers = Annotated[
    list[str] | None,
    typer.Option("--option", help="KEY=VALUE for the later files, such as read.day_first=false."),
]


def given_options(assignments: list[str] | None) -> LaterOptions:
    given = {}
    for assignment in assignments or []:
        key, text = split_assignment(assignment, "--option")
        given[key] = parse_value(text.strip())
    return later_options(given)
