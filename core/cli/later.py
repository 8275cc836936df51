"""The option that answers questions about later files."""

from typing import Annotated

import typer

from ..errors import InputError
from ..recipes.data import LaterOptions
from ..recipes.recipe import later_options, parse_value

LaterAnswers = Annotated[
    list[str] | None,
    typer.Option("--option", help="KEY=VALUE for the later files, such as read.day_first=false."),
]


def given_options(assignments: list[str] | None) -> LaterOptions:
    given = {}
    for assignment in assignments or []:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError("--option", f"'{assignment}' has no value.", "Write KEY=VALUE.")
        given[key] = parse_value(text.strip())
    return later_options(given)
