"""Going on from a run whose best epoch was its last."""

import io
from pathlib import Path

import pytest
import torch

import core
from core.runs.archive import export_run, import_run
from core.runs.load import stored_weights
from core.runs.longer import create_longer, more_epochs
from core.runs.run import list_runs
from core.runs.train import claim_run, train_run
from tests.helpers import answer, graph_recipe, sequence_recipe


def contents(run):
    return {path: path.read_bytes() for path in run.folder.rglob("*") if run.owns(path)}


def curves(run):
    return [(epoch["epoch"], epoch["loss"], epoch["score"]) for epoch in run.progress().epochs]


@pytest.mark.parametrize(
    "make",
    [
        lambda folder, *more: sequence_recipe(folder, None, *more),
        lambda folder, *more: graph_recipe(folder, "learning_rate=0.03", *more),
    ],
    ids=["sasrec", "haegnn"],
)
def test_three_epochs_and_three_more_equal_an_unbroken_six(tmp_path, make):
    short = import_run(io.BytesIO(export_run(core.train(make(tmp_path)))), "run.zip")
    before = contents(short)
    trained = []
    longer = create_longer(short, more_epochs(short))
    with claim_run(longer):
        train_run(longer, "cpu", lambda record: trained.append(record["epoch"]))
    whole = core.train(make(tmp_path, "epochs=6"))
    assert trained == [4, 5, 6]
    assert (curves(longer), longer.results["test"]) == (curves(whole), whole.results["test"])
    torch.testing.assert_close(stored_weights(longer), stored_weights(whole), rtol=0, atol=0)
    assert longer.array("frames").tolist() == whole.array("frames").tolist()
    assert longer.recipe.settings == whole.recipe.settings
    assert (longer.about.original, contents(short)) == (short.id, before)


def test_train_says_how_to_go_on_and_the_command_makes_one_run(command):
    _, _, remarks = command("train", "sasrec.toml", "--set", "epochs=1", "--out", "first")
    assert "The best epoch was the last" in remarks
    assert f"resume {Path('first').resolve()} --epochs 2" in remarks
    longer = answer(command, "resume", "first", "--epochs", "2")
    assert (longer["epochs"], longer["stopped"]) == (2, False)
    assert answer(command, "resume", "first", "--epochs", "2") == longer
    assert [str(run.folder) for run in list_runs()[0]] == [longer["run"]]
    elsewhere = answer(command, "resume", "first", "--epochs", "2", "--out", "second")
    assert (Path(elsewhere["run"]).name, elsewhere["test"]) == ("second", longer["test"])


def test_what_cannot_go_on_is_told_why(command):
    def refusal(*words):
        status, _, errors = command("resume", *words)
        assert status != 0
        return errors

    run = core.open_run(answer(command, "train", "sasrec.toml", "--set", "epochs=1")["run"])
    folder = str(run.folder)
    assert "has finished" in refusal(folder)
    assert "has had 1 epoch already" in refusal(folder, "--epochs", "1")
    assert "--epochs: 100001 does not fit" in refusal(folder, "--epochs", "100001")
    assert "with --epochs" in refusal(folder, "--out", "other")
    assert "has not finished" in refusal(str(create_longer(run, 3).folder), "--epochs", "4")
    run.checkpoint_file.unlink()
    said = refusal(folder, "--epochs", "2")
    assert "no checkpoint" in said
    assert "--set epochs=2" in said


def test_a_run_that_was_past_its_best_keeps_no_checkpoint_and_offers_nothing(command):
    _, _, remarks = command(
        "train", "sasrec.toml", "--set", "learning_rate=1e-30", "--set", "epochs=2"
    )
    (run,), _ = list_runs()
    assert (run.evaluation.best_epoch, more_epochs(run), "best epoch" in remarks) == (
        1,
        None,
        False,
    )
    assert not run.checkpoint_file.exists()
    assert not run.frames_file.exists()
    assert "not the last" in command("resume", str(run.folder), "--epochs", "200")[2]
