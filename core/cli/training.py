"""Commands that train."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from ..recipes.recipe import load_recipe, with_overrides
from ..wording import counted
from .options import Device, Json, LaterAnswers, Overrides, given_options
from .printing import print_answer, print_remark, progress_bar

if TYPE_CHECKING:
    from ..learning.stages import Moment
    from ..runs.run import Run


def train(
    recipe: Path,
    out: Annotated[Path | None, typer.Option(help="The run's folder.")] = None,
    settings: Overrides = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train one run."""
    from ..runs.api import new_run

    changed = with_overrides(load_recipe(recipe), settings or [])
    _train(new_run(changed, out, device), device, as_json)


def update(
    run: Path,
    files: Annotated[list[str], typer.Argument(help="Files with later data.")],
    options: LaterAnswers = None,
    out: Annotated[Path | None, typer.Option(help="The new run's folder.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train a new run with the same settings, on a run's data together with later files."""
    from ..learning.devices import pick_device
    from ..runs.run import open_run
    from ..runs.updates import create_update
    from ..views.sentences.updates import about_backtest

    opened = open_run(run)
    pick_device(device)
    with progress_bar() as bar:
        task = bar.add_task("reading", total=None)
        updated = create_update(opened, Path(), files, out, given_options(options))
        bar.remove_task(task)
    assert updated.about.update is not None
    task_of_run = opened.model.task_of(opened.evaluation)
    backtest = about_backtest(updated.about.update.before, task_of_run.about_backtest)
    print_remark(updated.about.update.sentence, backtest)
    _train(updated, device, as_json)


def resume(
    run: Path,
    epochs: Annotated[
        int | None, typer.Option(help="Go on from a finished run, in a new one, up to this epoch.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="With --epochs: the new run's folder.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Go on with a stopped or interrupted run, or from a finished one with more epochs."""
    from ..learning.devices import pick_device
    from ..runs.run import open_run
    from ..runs.train import check_resumable

    if epochs is not None:
        _go_on(open_run(run), epochs, out, device, as_json)
        return
    if out:
        raise InputError("--out", "A resumed run stays in its folder.", "Use it with --epochs.")
    opened = open_run(run)
    check_resumable(opened)
    pick_device(device)
    _train(opened, device, as_json)


def refit(
    run: Path,
    out: Annotated[Path | None, typer.Option(help="The new run's folder.")] = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Copy a finished run, and give the copy a second model that learns from everything."""
    from ..learning.devices import pick_device
    from ..runs.refitting import create_refitted
    from ..runs.run import open_run

    opened = open_run(run)
    pick_device(device)
    _train(create_refitted(opened, out), device, as_json)


def study(
    recipe: Path,
    vary: Annotated[list[str] | None, typer.Option(help="KEY=LIST, such as dim=32,64.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds for each variant.")] = 1,
    ablation: Annotated[bool, typer.Option("--ablation", help="Take the model apart.")] = False,
    search: Annotated[
        int | None, typer.Option(help="Find better settings in so many runs.")
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option(help="Compare these models, parted by commas.")
    ] = None,
    scheduler: Annotated[str, typer.Option(help="The address of a Dask scheduler.")] = "",
    settings: Overrides = None,
    device: Device = "auto",
    as_json: Json = False,
) -> None:
    """Train many runs and summarise them. Run again, it does only what is missing."""
    from ..jobs.cluster import WAITING, check_address
    from ..learning.devices import likely_device, pick_device
    from ..preparation import prepare
    from ..screens.several_runs import study_view
    from ..studies.conclusion import conclude
    from ..studies.models import plan_comparison
    from ..studies.runner import claim_study, run_study
    from ..studies.search import plan_search
    from ..studies.study import plan_study
    from ..studies.summary import summarise_study

    likely_device(device)
    check_address(scheduler)
    if search is not None and (vary or seeds > 1 or ablation or models):
        what = "A search chooses its own settings, with one seed."
        raise InputError("--search", what, "Leave out --vary, --seeds, --ablation and --models.")
    if device != "auto" and not scheduler:
        pick_device(device)
    prepared = prepare(with_overrides(load_recipe(recipe), settings or []))
    if models:
        planned = plan_comparison(prepared, models, vary or [], seeds, ablation)
    elif search is None:
        planned = plan_study(prepared, vary or [], seeds, ablation)
    else:
        planned = plan_search(prepared, search)
    with progress_bar() as bar, claim_study(planned):
        task = bar.add_task("runs", total=len(planned.outcomes()))

        def show() -> None:
            if planned.waiting_file.exists():
                bar.console.print(WAITING)
            states = [one["state"] for one in planned.outcomes()]
            bar.update(task, completed=states.count("finished") + states.count("failed"))

        run_study(planned, device, scheduler, show)
        show()
    runs = planned.outcomes()
    summary = json.loads(summarise_study(runs).to_json(orient="records", double_precision=15))
    errors = sorted({f"{one['variant']}: {one['error']}" for one in runs if one["error"]})
    answer = {"study": str(planned.folder), "runs": runs, "summary": summary, "errors": errors}
    found = conclude(planned, runs)
    if search is not None:
        answer["best"] = found.as_dict() if found else None
    else:
        answer["sentence"] = study_view(planned, runs).headline
    print_answer(answer, as_json, hidden=["runs", "best"])
    if found and not as_json:
        print_answer({"best run": found.run.folder, "verdict": found.sentence}, as_json)
    if not any(one["state"] == "finished" for one in runs):
        raise InputError("The study", "None of its runs finished.", "See the errors above.")
    cut_off = sum(one["state"] not in ("finished", "failed") for one in runs)
    if cut_off:
        print_remark(f"The study lacks {counted(cut_off, 'run')}. Start it again to go on.")
        raise typer.Exit(1)


def encoder(name: str, as_json: Json = False) -> None:
    """Download a sentence encoder for `text_model` if it is missing, and check it."""
    from ..learning.stages import timing
    from ..workspace.encoders.finding import fetched

    with progress_bar() as bar:
        task = bar.add_task("downloading", total=100)
        with timing(lambda moment: bar.update(task, completed=int(100 * (moment.share or 0)))):
            folder = fetched(name)
        bar.remove_task(task)
    print_answer({"folder": str(folder.absolute())}, as_json)


def doctor(device: Device = "auto", as_json: Json = False) -> None:
    """Give versions and devices, and check each model on the device against the CPU."""
    from ..jobs.doctor import examine

    found = examine(device)
    print_answer(found, as_json)
    raise typer.Exit(0 if found["ok"] else 1)


def _go_on(run: "Run", epochs: int, out: Path | None, device: str, as_json: bool) -> None:
    from ..learning.devices import pick_device
    from ..runs.longer import check_can_go_on, create_longer, find_longer
    from ..workspace.storage import exclusively

    check_can_go_on(run, epochs)
    pick_device(device)
    if out:
        longer = create_longer(run, epochs, out)
    else:
        with exclusively("start"):
            longer = find_longer(run, epochs) or create_longer(run, epochs)
    if longer.state == "finished":
        print_remark("This was done before, so nothing is trained.")
        _print_results(longer, as_json)
    else:
        _train(longer, device, as_json)


def _train(run: "Run", device: str, as_json: bool) -> None:
    from ..runs.train import claim_run, train_run
    from ..views.sentences.stages import about_moment

    for warning in run.about.notes.warnings:
        print_remark(f"Warning: {warning}")
    with progress_bar() as bar, claim_run(run):
        task = bar.add_task("epochs", total=run.recipe.settings.epochs)
        present = bar.add_task("", total=100)

        def show_moment(moment: "Moment") -> None:
            said = about_moment(moment, run.model.tasks[0].results.case)
            bar.update(present, completed=int(100 * (moment.share or 0)), description=said)

        def show(epoch: dict[str, Any]) -> None:
            if "refitted" in epoch:
                done = epoch["refitted"]
                total = epoch["of"]
                bar.update(task, completed=done, total=total, description="on everything")
                return
            said = f"loss {epoch['loss']:.3f}, validation {epoch['score']:.4f}"
            bar.update(task, completed=epoch["epoch"], description=said)

        try:
            train_run(run, device, show, own_process=True, on_moment=show_moment)
            bar.remove_task(present)
        except KeyboardInterrupt:
            print_remark(f"Interrupted. To go on: resume {run.folder}")
            raise
    _print_results(run, as_json)


def _print_results(run: "Run", as_json: bool) -> None:
    from ..runs.longer import can_go_on, more_epochs
    from ..views.sentences.sentences import about_more_to_gain
    from ..views.sentences.stages import about_stages, stage_times

    results = run.results
    stages = run.evaluation.stages
    if stages and not as_json:
        results["stages"] = [about_stages(stages), *stage_times(stages).values()]
    print_answer(
        results,
        as_json,
        hidden=[
            "intervals",
            "leads",
            "tables",
            "test_set",
            "cases",
            "threshold",
            "metric",
            "blend_lead",
            "update",
        ],
    )
    epochs = more_epochs(run)
    if epochs:
        print_remark(about_more_to_gain(run.evaluation, can_go_on(run)))
        if can_go_on(run):
            print_remark(f"To go on from there: resume {run.folder} --epochs {epochs}")
