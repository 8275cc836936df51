"""The commands about whom to tell of an item."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..tasks.audiences import USUAL_COUNT
from .options import Force, Json, Later, LaterAnswers, given_options
from .printing import print_answer, print_warnings

if TYPE_CHECKING:
    import pandas as pd

NewOnly = Annotated[bool, typer.Option("--new-only", help="Only users who have not had the item.")]
Out = Annotated[Path | None, typer.Option(help="A CSV or Parquet file to write.")]


def audience(
    run: Path,
    item: Annotated[str, typer.Argument(help="An item's id or whole name.")],
    count: Annotated[int, typer.Option(min=1, help="How many users to list.")] = USUAL_COUNT,
    new_only: NewOnly = False,
    out: Out = None,
    later: Later = None,
    options: LaterAnswers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """List the users who are likeliest to have an item soon."""
    from ..runs.questions.audience import audience
    from ..runs.run import open_run

    table = audience(open_run(run), item, count, new_only, later or [], given_options(options))
    _deliver(table, "users", out, force, as_json)


def worth(
    run: Path,
    item: Annotated[
        str | None, typer.Argument(help="An id or whole name; else the popular items' mean.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help="For how many users told to sum it up.")
    ] = None,
    new_only: NewOnly = False,
    out: Out = None,
    later: Later = None,
    options: LaterAnswers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Count how many of an audience had the item in a held-out period, beside a simple rule."""
    from ..runs.questions.audience import worth
    from ..runs.run import open_run

    table = worth(open_run(run), item, count, new_only, later or [], given_options(options))
    _deliver(table, "curve", out, force, as_json)


def _deliver(table: "pd.DataFrame", key: str, out: Path | None, force: bool, as_json: bool) -> None:
    """Rows that went to a file are printed only as JSON."""
    from .tables import make_room_for_answers, write_table

    answer = {str(name): value for name, value in table.attrs.items()}
    if out:
        make_room_for_answers(out, force, list(table.columns))
        write_table(table, out)
        answer |= {"out": str(out.absolute()), "rows": len(table)}
    if as_json or not out:
        answer = {key: table.to_dict("records")} | answer
    print_warnings(answer["warnings"])
    print_answer(answer, as_json, hidden=["warnings", "unknown"])
