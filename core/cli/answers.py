"""Commands that ask a trained run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..models import HISTORIES, NETWORK, DataKind
from .options import Json
from .printing import print_answer, print_remark

if TYPE_CHECKING:
    pass


def recommend(
    run: Path,
    items: Annotated[list[str], typer.Argument(help="Ids or whole names, oldest first.")],
    count: Annotated[int, typer.Option(min=1, help="How many items to list.")] = 10,
    as_json: Json = False,
) -> None:
    """List the next items for a history."""
    what = "This run is of a network, which has no histories."
    explainer = _explainer(run, HISTORIES, what, "Use `explain`, or give a SASRec run.")
    found = explainer.recommend(explainer.histories.find_items(items), count)
    if found.empty:
        print_remark("This history holds every item, so none is left to recommend.")
    print_answer({"items": found[["id", "name", "score"]].to_dict("records")}, as_json)


def explain(
    run: Path,
    node: Annotated[str, typer.Argument(help="A target's id or whole name.")],
    against: Annotated[str | None, typer.Option(help="Compare with this class.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="Blank this node's features.")] = None,
    label: Annotated[str | None, typer.Option(help="Explain this class, not the top one.")] = None,
    as_json: Json = False,
) -> None:
    """Give a node's prediction and the reasons that add up to it."""
    what = "This run is of histories, which have no nodes."
    explainer = _explainer(run, NETWORK, what, "Use `recommend`, or give a HAEGNN run.")
    answer = explainer.explain(node, against, without or [], label)
    if not answer["evidence"]:
        print_remark("Warning: This node has no feature and no neighbour, so this is a guess.")
    if not as_json:  # the reasons come first, each list under its own heading
        why = answer.pop("why")
        first = {key: answer.pop(key) for key in ("id", "name", "prediction")}
        answer = first | why | answer
    print_answer(answer, as_json)


def report(
    runs: Annotated[list[Path], typer.Argument(help="One run, several, or a study's folder.")],
    out: Annotated[Path, typer.Option(help="The HTML file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace any file at --out.")] = False,
    as_json: Json = False,
) -> None:
    """Write a report that opens offline. It shows names from the data."""
    from ..report import reports
    from ..report.destination import make_room
    from ..runs.run import open_run
    from ..studies.study import Study
    from ..workspace.storage import write_bytes

    make_room(out, force)
    is_study = len(runs) == 1 and (runs[0] / "study.json").exists()
    subject = Study(runs[0]) if is_study else [open_run(run) for run in runs]
    write_bytes(out.resolve(), reports.report(subject).encode())
    print_remark("The report shows names from the data.")
    print_answer({"report": str(out.absolute())}, as_json)


def _explainer(folder: Path, data: DataKind, what: str, remedy: str) -> Any:
    """`what` and `remedy` are for a run of another kind of data."""
    from ..narration.glossary import UNTRAINED
    from ..runs.load import explainer
    from ..runs.run import open_run

    if (run := open_run(folder)).model.data is not data:
        raise InputError(str(run.folder), what, remedy)
    if not run.evaluation.epochs:
        print_remark(f"Warning: {UNTRAINED}")
    return explainer(run)
