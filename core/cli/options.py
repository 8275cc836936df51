"""Options that several commands take."""

from typing import Annotated

import typer

from ..models.registry import MODELS

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Device = Annotated[str, typer.Option(help="auto, cuda, cuda:N, mps or cpu.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", help="KEY=VALUE, for a key of the settings.")
]
Model = Annotated[str | None, typer.Option(help=f"Read the files for {' or '.join(MODELS)}.")]
