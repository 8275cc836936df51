"""The command that lists an item's related items."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Force, Json, Later, LaterAnswers, given_options
from .printing import print_answer, print_remark, print_warnings


def related(
    run: Path,
    item: Annotated[str, typer.Argument(help="An item's id or whole name.")],
    count: Annotated[int, typer.Option(min=1, help="How many items in each list.")] = 10,
    out: Annotated[Path | None, typer.Option(help="Also write a CSV or Parquet file.")] = None,
    later: Later = None,
    options: LaterAnswers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """List what goes with an item, what follows it, and what is like it."""
    from ..runs.questions import related as answering
    from ..runs.run import open_run
    from .tables import make_room_for_answers, write_table

    table = answering.related(open_run(run), item, later or [], count, given_options(options))
    if out:
        make_room_for_answers(out, force, list(table.columns))
        write_table(table, out)
    print_warnings(table.attrs["warnings"])
    for note in table.attrs["notes"]:
        if note not in table.attrs["warnings"]:
            print_remark(note)
    shown = ["id", "name", "score"] if as_json else ["id", "name", "score", "reason"]
    lists = table.groupby("relation", observed=False)
    print_answer({str(name): rows[shown].to_dict("records") for name, rows in lists}, as_json)
