"""Commands that ask a trained run."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..data.kinds import HISTORIES
from ..errors import InputError
from ..learning.predict_options import PredictOptions, as_names
from ..models.model import Explains, Recommends
from ..views.address import Question
from .options import Force, Json, Later, LaterAnswers, given_options
from .printing import print_answer, print_remark, print_warnings, progress_bar

if TYPE_CHECKING:
    from ..runs.run import Run
    from ..screens.opened import OpenedRun

OfNew = Annotated[bool, typer.Option("--new-only", help="The list of what the user has not had.")]
OfAgain = Annotated[bool, typer.Option("--again-only", help="The list of what the user has had.")]


def recommend(
    run: Path,
    items: Annotated[
        list[str] | None, typer.Argument(help="Ids or whole names, oldest first.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="Start from this user's history.")] = None,
    later: Later = None,
    options: LaterAnswers = None,
    count: Annotated[int, typer.Option(min=1, help="How many items to list.")] = 10,
    new_only: OfNew = False,
    again_only: OfAgain = False,
    as_json: Json = False,
) -> None:
    """List the next items for a history."""
    if not items and user is None:
        raise InputError("recommend", "There is no history.", "Give items, or --user.")
    trained = trained_run(run)
    if not isinstance(trained.model, Recommends):
        what = f"A run of {trained.model.name} recommends nothing for a history."
        raise InputError(str(trained.folder), what, "Use `explain`.")
    opened = _with_later_files(trained, later, options)
    question = Question(user, among=_list_of(new_only, again_only))
    found = trained.model.recommend(opened, question, items or [], count).rows
    if found.empty:
        print_remark("No item is left to recommend after this history.")
    print_answer({"items": found.to_dict("records")}, as_json)


def explain(
    run: Path,
    node: Annotated[str, typer.Argument(help="A node's id or whole name, or a user's id.")],
    target: Annotated[
        str | None, typer.Argument(help="A link's other end, or an item's id.")
    ] = None,
    against: Annotated[str | None, typer.Option(help="Compare with this class.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Blank this node's features.")] = None,
    label: Annotated[str | None, typer.Option(help="Explain this class, not the top one.")] = None,
    new_only: OfNew = False,
    again_only: OfAgain = False,
    later: Later = None,
    options: LaterAnswers = None,
    as_json: Json = False,
) -> None:
    """Give a node's class, or a link's or an item's score, and the reasons that add up to it."""
    trained = trained_run(run)
    if not isinstance(trained.model, Explains):
        raise InputError(str(trained.folder), f"A run of {trained.model.name} gives no reasons.")
    opened = _with_later_files(trained, later, options)
    question = Question(
        node, other=target, label=label, against=against, without=tuple(without or ())
    )
    if trained.model.data is HISTORIES:  # a user and an item
        question = replace(question, other=None, item=target, among=_list_of(new_only, again_only))
    elif new_only or again_only:
        what = "They are for histories, and this run is of a network."
        raise InputError("--new-only and --again-only", what, "Leave them out.")
    attribution = trained.model.explain(opened, question)
    if attribution.warning:
        print_remark(f"Warning: {attribution.warning}")
    answer = attribution.in_full()
    if not as_json and "why" in answer:  # the reasons come first, each list under its own heading
        why = answer.pop("why")
        first = {key: answer.pop(key) for key in ("id", "name", "prediction")}
        answer = first | why | answer
    print_answer(answer | {"sentence": attribution.sentence}, as_json)


def predict(
    run: Path,
    out: Annotated[Path, typer.Option(help="The CSV or Parquet file to write.")],
    files: Annotated[list[str] | None, typer.Argument(help="Files with later data.")] = None,
    count: Annotated[
        int, typer.Option(min=1, help="How many answers for each user or source.")
    ] = 10,
    only: Annotated[str | None, typer.Option(help="A file of the items or nodes to keep.")] = None,
    category: Annotated[
        list[str] | None, typer.Option(help="Keep this category or class. May be repeated.")
    ] = None,
    not_category: Annotated[
        list[str] | None, typer.Option(help="Leave out this category or class. May be repeated.")
    ] = None,
    new_only: Annotated[
        bool, typer.Option("--new-only", help="Only items new to the user, or only new nodes.")
    ] = False,
    again_only: Annotated[
        bool, typer.Option("--again-only", help="Only items that the user has had.")
    ] = False,
    unsold: Annotated[
        int, typer.Option(min=0, help="Keep so many places in each list for items without events.")
    ] = 0,
    options: LaterAnswers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the answers for every user or node."""
    from ..runs import predicting
    from .tables import make_room_for_answers, write_table

    opened = trained_run(run)
    make_room_for_answers(out, force)
    with progress_bar() as bar:
        task = bar.add_task("reading", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, description="answering")

        wanted = PredictOptions(
            count,
            category=as_names(category),
            not_category=as_names(not_category),
            new_only=new_only,
            again_only=again_only,
            unsold=unsold,
            on_progress=show,
        )
        table = predicting.predict(opened, files or [], wanted, only, given_options(options))
        bar.update(task, description="writing")
        write_table(table, out)
        bar.remove_task(task)
    print_warnings(table.attrs["warnings"])
    said = {str(key): value for key, value in table.attrs.items()}
    print_answer(
        {"out": str(out.absolute()), "rows": len(table)} | said,
        as_json,
        hidden=["warnings", "unknown"],
    )


def report(
    runs: Annotated[list[Path], typer.Argument(help="One run, several, or a study's folder.")],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a report that opens offline. It shows names from the data."""
    from ..report import reports
    from ..report.destination import make_room_for_report
    from ..runs.run import open_run
    from ..studies.study import Study
    from ..workspace.storage import write_bytes

    make_room_for_report(out, force)
    is_study = len(runs) == 1 and (runs[0] / "study.json").exists()
    subject = Study(runs[0]) if is_study else [open_run(run) for run in runs]
    write_bytes(out.resolve(), reports.report(subject).encode())
    print_remark("The report shows names from the data.")
    print_answer({"report": str(out.absolute())}, as_json)


def trained_run(folder: Path) -> "Run":
    from ..runs.run import open_run
    from ..views.sentences.glossary import UNTRAINED

    run = open_run(folder)
    if not run.evaluation.epochs:
        print_remark(f"Warning: {UNTRAINED}")
    return run


def _list_of(new_only: bool, again_only: bool) -> str | None:
    PredictOptions(new_only=new_only, again_only=again_only)  # refuses both at once
    return "new" if new_only else "again" if again_only else None


def _with_later_files(
    run: "Run", later: list[str] | None, options: list[str] | None
) -> "OpenedRun":
    from ..screens.opened import OpenedRun

    opened = OpenedRun(run)
    if later:
        opened = opened.with_files(Path(), later, given_options(options))
    print_warnings(opened.changes.notes.advice_on_later_files if opened.changes else [])
    return opened
