import itertools
import subprocess
import sys
import tomllib

import numpy as np
import pytest
import torch

from core import InputError
from core.cli import only_starts_the_app, serving
from core.jobs import doctor
from tests.helpers import ROOT, answer, write


def test_inspect(command):
    write({"e.csv": "user,item,time\n1,b,2\n1,007,1\n"})
    events = answer(command, "inspect", "e.csv", "--user", "1")
    assert (events["users"], events["items"], events["history"]) == (1, 2, ["007", "b"])
    graph = answer(command, "inspect", "haegnn.toml")
    assert (graph["nodes"]["film"], graph["edges"], graph["labelled"]) == (150, 300, 150)
    assert graph["relations"][0] == {
        "name": "film_studio",
        "source": "film",
        "target": "studio",
        "edges": 150,
    }
    assert "film 150" in command("inspect", "haegnn.toml")[1]


@pytest.mark.parametrize("file", ["events.csv", "films.csv"])
def test_what_guess_prints_is_a_recipe_that_trains(command, file):
    write({"guessed.toml": command("guess", file)[1]})
    assert answer(command, "train", "guessed.toml", "--set", "epochs=2")["epochs"] == 2


def test_train_prints_the_promised_keys(command, folder):
    sequences = answer(command, "train", "sasrec.toml", "--set", "epochs=1", "--out", "run")
    assert sequences["run"] == str(folder / "run")
    assert sequences["seconds_per_epoch"] > 0
    metrics = {"hit@10", "ndcg@10", "mrr", "sampled_hit@10", "sampled_ndcg@10"}
    metrics.add("ndcg@10_with_seen")
    assert set(sequences["test"]) == set(sequences["baselines"]["popularity"]) == metrics
    graph = answer(command, "train", "haegnn.toml", "--device", "cpu")
    assert set(graph["validation"]) == {"macro_f1", "micro_f1", "nmi", "ari"}
    assert set(graph["structures"][0]) >= {"structure", "weight", "share", "validation_drop"}
    assert "has finished" in command("resume", "run")[2]


def test_resume_ends_an_interrupted_run_with_the_same_result(command, folder):
    whole = answer(command, "train", "haegnn.toml", "--out", "run")
    (folder / "run" / "results.json").unlink()
    assert answer(command, "resume", "run")["test"] == whole["test"]


def test_recommend_takes_any_history_and_names_an_unknown_item(command):
    answer(command, "train", "sasrec.toml", "--out", "run", "--set", "epochs=40")
    items = answer(command, "recommend", "run", "i3", "i4", "--count", "3")["items"]
    assert (len(items), items[0]["id"], items[0]["name"]) == (3, "i5", "i5")
    assert items[0]["score"] > items[1]["score"]
    status, _, errors = command("recommend", "run", "i3", "i144")
    assert (status, "'i144'" in errors, "i14" in errors.split("mean")[1]) == (2, True, True)


def test_suggest_and_explain(command):
    suggestions = answer(command, "suggest", "haegnn.toml")["suggestions"]
    assert (suggestions[0]["structure"], suggestions[0]["score"] > 0.3) == ("FSF", True)
    answer(command, "train", "haegnn.toml", "--out", "run")
    grounds = answer(command, "explain", "run", "f7")
    assert grounds["prediction"] in ("comedy", "drama", "horror")
    assert sum(one["attention"] for one in grounds["neighbours"]) == pytest.approx(1)
    assert {one["name"] for one in grounds["neighbours"] if one["id"] == "f7"} == {"Film 7"}
    assert "no such film" in command("explain", "run", "nobody")[2]
    assert "Use `explain`" in command("recommend", "run", "f7")[2]


def test_structure(command):
    found = answer(command, "structure", "haegnn.toml", "FW(S)F", "--pair", "f1", "f1")
    assert (found["structure"], found["count"], found["similarity"]) == ("FS(W)F", 1, 1)
    assert 0.5 < found["coverage"] < 1


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["inspect", "event.csv"], "Did you mean 'events.csv'"),
        (["inspect", "events.csv", "--user", "nobody"], "No such user"),
        (["train", "nothing.toml"], "nothing.toml"),
        (["train", "events.csv"], "not valid TOML"),
        (["train", "sasrec.toml", "--set", "epoch=1"], "'epochs'"),
        (["train", "sasrec.toml", "--set", "epochs"], "KEY=VALUE"),
        (["train", "haegnn.toml", "--set", "structures.1=FSF"], "valid list"),
        (["train", "sasrec.toml", "--device", "gpu"], "auto, cuda"),
        (["train", "sasrec.toml", "--out", "events.csv/run"], "Cannot write"),
        (["structure", "haegnn.toml", "FSWF"], "FSWF\n  ^"),
        (["structure", "sasrec.toml", "FSF"], "Only graphs"),
        (["study", "sasrec.toml", "--vary", "dims=8,16"], "'dim'"),
        (["study", "sasrec.toml", "--vary", "dim"], "no values"),
        (["study", "sasrec.toml", "--seeds", "100000"], "at most 500"),
        (["study", "sasrec.toml", "--scheduler", "what"], "tcp://HOST:8786"),
        (["report", ".", "--out", "r.html"], "not a run's folder"),
        (["resume", "."], "not a run's folder"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(command, words, expected):
    status, output, errors = command(*words, "--json")
    assert (status, output) == (2, "")
    assert expected in errors


def test_doctor_compares_every_model_and_can_fail(command, monkeypatch):
    found = answer(command, "doctor", "--device", "cpu")
    assert (set(found["models"]), found["ok"]) == (
        {"SASRec", "GRU4Rec", "FPMC", "HAEGNN", "HAEGNN, all neighbours", "Paths"},
        True,
    )
    assert found["versions"]["torch"]
    gradients = itertools.chain([1, 1.1], itertools.repeat(1))
    monkeypatch.setattr(
        doctor,
        "_first_step",
        lambda *_: {"loss": np.ones(1), "gradient": np.full(3, next(gradients))},
    )
    monkeypatch.setattr(doctor, "pick_device", lambda _: torch.device("cpu", 0))  # "another" one
    assert command("doctor")[0] == 1


def test_listening_beyond_this_computer_takes_a_flag():
    assert "--server.address=127.0.0.1" in serving.options(True, None, None, False)
    with pytest.raises(InputError, match=serving.RISK_FLAG):
        serving.options(False, "0.0.0.0", None, False)
    for present, is_open in ((True, False), (False, True)):
        assert "--server.address=0.0.0.0" in serving.options(present, "0.0.0.0", None, is_open)


def test_names_reach_the_terminal_without_their_control_characters(command):
    name = "a\x1b[2J\x9b\nb\u202e"
    write({"e.csv": f'user,item\nu,"{name}"\nu,c\n', "f\x9b.csv": "user,item\nu,a\n"})
    shown = r"a\u001b[2J\u009b\nb\u202e"
    assert f"history: {shown}, c\n" in command("inspect", "e.csv", "--user", "u")[1]
    assert shown in command("inspect", "e.csv", "--user", name)[2]
    assert answer(command, "inspect", "e.csv", "--user", "u")["history"][0] == name
    recipe = command("guess", "f\x9b.csv")[1]
    assert ("\x9b" in recipe, tomllib.loads(recipe)["data"]["events"]) == (False, "f\x9b.csv")


def test_a_report_replaces_only_a_report_or_an_empty_file_unless_forced(command, folder):
    answer(command, "train", "haegnn.toml", "--out", "run")
    write({"empty.html": "", "mine.html": "<!doctype html><p>Made with PathLens on holiday"})
    for name in ("films.csv", "mine.html", "run/weights.safetensors"):
        before = (folder / name).read_bytes()
        status, _, errors = command("report", "run", "--out", name)
        assert (status, "--force" in errors, (folder / name).read_bytes()) == (2, True, before)
    for words in (["empty.html"], ["empty.html"], ["mine.html", "--force"]):
        answer(command, "report", "run", "--out", *words)
        assert "What mattered" in (folder / words[0]).read_text(encoding="utf-8")


def test_starting_the_app_loads_no_command_and_so_no_pandas():
    assert only_starts_the_app([])
    assert only_starts_the_app(["--present", "--port", "9000", "--host=localhost"])
    for words in (["--help"], ["train"], ["--port", "9000", "trian"]):
        assert not only_starts_the_app(words)
    script = "import sys, core.cli; sys.exit('pandas' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script], cwd=ROOT) == 0
