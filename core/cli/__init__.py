"""The command line. Answers go to standard output; progress and problems to standard error."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Annotated

import typer

from ..errors import InputError
from ..garbage import collect_seldom
from ..learning.memory import is_out_of_memory
from .printing import print_remark
from .serving import RISK_FLAG, serve

WITH_A_VALUE = ("--host", "--port", "--public-host")

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@cache
def add_commands() -> None:
    """Not at the top: they load pandas and SciPy, which starting the app need not wait for."""
    from . import asking, audience, data, related, training

    for command in (
        *(data.guess, data.inspect, data.structure, data.suggest, data.connect),
        *(training.train, training.update, training.resume, training.refit, training.study),
        *(asking.recommend, asking.explain, asking.predict, asking.report),
        *(audience.audience, audience.worth, related.related),
        *(training.encoder, training.doctor),
    ):
        cli.command()(command)


def only_starts_the_app(words: Sequence[str]) -> bool:
    others = (word for before, word in pairwise(["", *words]) if before not in WITH_A_VALUE)
    return all(word.startswith("--") and word != "--help" for word in others)


@cli.callback(invoke_without_command=True)
def app(
    context: typer.Context,
    present: Annotated[bool, typer.Option("--present", help="Show finished runs only.")] = False,
    host: Annotated[
        str | None, typer.Option(help="Listen here, not on this computer only.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65_535)] = None,
    is_open: Annotated[
        bool, typer.Option(RISK_FLAG, help="Allow --host or --public-host without --present.")
    ] = False,
    public_hosts: Annotated[
        list[str] | None,
        typer.Option("--public-host", help="NAME or NAME:PORT, by which browsers reach a proxy."),
    ] = None,
) -> None:
    """Train and explain models on your own tables. Without a command, start the app."""
    if context.invoked_subcommand is None:
        serve(present, host, port, is_open, public_hosts or [])


def main() -> None:
    collect_seldom()
    # OpenMP's idle threads otherwise spin for so long that they starve a busy computer's others.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    if not only_starts_the_app(sys.argv[1:]):
        add_commands()
    try:
        cli(prog_name="pathlens")
    except InputError as problem:
        print_remark(problem, *getattr(problem, "pointer", "").splitlines())
        sys.exit(2)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print_remark("Memory ran out. Use a part of the data.")
        sys.exit(2)
