"""Commands that ask a trained run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..models.registry import HISTORIES, NETWORK, DataKind
from .later import LaterAnswers, given_options
from .options import Json
from .printing import print_answer, print_remark, progress_bar

if TYPE_CHECKING:
    from ..runs.run import Run

Later = Annotated[list[str] | None, typer.Option("--with", help="A file with later data.")]
Force = Annotated[bool, typer.Option("--force", help="Replace any file at --out.")]


def recommend(
    run: Path,
    items: Annotated[
        list[str] | None, typer.Argument(help="Ids or whole names, oldest first.")
    ] = None,
    user: Annotated[str | None, typer.Option(help="Start from this user's history.")] = None,
    later: Later = None,
    options: LaterAnswers = None,
    count: Annotated[int, typer.Option(min=1, help="How many items to list.")] = 10,
    as_json: Json = False,
) -> None:
    """List the next items for a history."""
    import numpy as np

    what = "This run is of a network, which has no histories."
    if not items and user is None:
        raise InputError("recommend", "There is no history.", "Give items, or --user.")
    explainer = _explainer(
        run, HISTORIES, what, "Use `explain`, or give a SASRec run.", later, options
    )
    histories = explainer.histories
    own = [] if user is None else [histories.history(histories.find_user(user))]
    found = explainer.recommend(np.concatenate([*own, histories.find_items(items or [])]), count)
    if found.empty:
        print_remark("This history holds every item, so none is left to recommend.")
    print_answer({"items": found[["id", "name", "score"]].to_dict("records")}, as_json)


def explain(
    run: Path,
    node: Annotated[str, typer.Argument(help="A node's id or whole name.")],
    target: Annotated[str | None, typer.Argument(help="For links: the other end.")] = None,
    against: Annotated[str | None, typer.Option(help="Compare with this class.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Blank this node's features.")] = None,
    label: Annotated[str | None, typer.Option(help="Explain this class, not the top one.")] = None,
    later: Later = None,
    options: LaterAnswers = None,
    as_json: Json = False,
) -> None:
    """Give a node's prediction, or a link's score, and the reasons that add up to it."""
    what = "This run is of histories, which have no nodes."
    explainer = _explainer(
        run, NETWORK, what, "Use `recommend`, or give a HAEGNN run.", later, options
    )
    if explainer.problem.task == "links":
        if against or without or label:
            what = "--against, --without and --label are for classes, and this run predicts links."
            raise InputError("explain", what, "Leave them out.")
        print_answer(explainer.explain(node, target), as_json)
        return
    if target is not None:
        raise InputError("explain", "This run explains one node, not a pair.", "Give one id.")
    answer = explainer.explain(node, against, without or [], label)
    if not answer["evidence"]:
        print_remark("Warning: This node has no feature and no neighbour, so this is a guess.")
    if not as_json:  # the reasons come first, each list under its own heading
        why = answer.pop("why")
        first = {key: answer.pop(key) for key in ("id", "name", "prediction")}
        answer = first | why | answer
    print_answer(answer, as_json)


def predict(
    run: Path,
    out: Annotated[Path, typer.Option(help="The CSV or Parquet file to write.")],
    files: Annotated[list[str] | None, typer.Argument(help="Files with later data.")] = None,
    count: Annotated[
        int, typer.Option(min=1, help="How many answers for each user or source.")
    ] = 10,
    only: Annotated[str | None, typer.Option(help="A file of the items or nodes to keep.")] = None,
    category: Annotated[str | None, typer.Option(help="Keep one category, or class.")] = None,
    new_only: Annotated[
        bool, typer.Option("--new-only", help="Only items new to the user, or only new nodes.")
    ] = False,
    options: LaterAnswers = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write the answers for every user or node."""
    from ..runs import predicting as answers
    from .tables import make_room_for_answers, write_table

    opened = _opened(run)
    make_room_for_answers(out, force)
    with progress_bar() as bar:
        task = bar.add_task("reading", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, description="answering")

        table = answers.predict(
            opened, files or [], count, only, category, new_only, show, given_options(options)
        )
        bar.update(task, description="writing")
        write_table(table, out)
        bar.remove_task(task)
    for warning in table.attrs["warnings"]:
        print_remark(f"Warning: {warning}")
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


def _opened(folder: Path) -> "Run":
    from ..runs.run import open_run
    from ..views.sentences.glossary import UNTRAINED

    if not (run := open_run(folder)).evaluation.epochs:
        print_remark(f"Warning: {UNTRAINED}")
    return run


def _explainer(
    folder: Path,
    data: DataKind,
    what: str,
    remedy: str,
    later: list[str] | None,
    options: list[str] | None,
) -> Any:
    """`what` and `remedy` are for a run of another kind of data."""
    from ..runs.load import explainer
    from ..runs.predicting import predictor, with_files

    if (run := _opened(folder)).model.data is not data:
        raise InputError(str(run.folder), what, remedy)
    if not later:
        return explainer(run)
    answering, changes = with_files(run, predictor(run), Path(), later, given_options(options))
    for warning in changes.notes.advice_on_later_files if changes else []:
        print_remark(f"Warning: {warning}")
    return answering
