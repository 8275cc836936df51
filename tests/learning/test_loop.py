import copy
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from core import InputError
from core.learning import devices, loop
from core.learning.checkpoint import Checkpoint
from core.learning.dropout import Dropout
from core.learning.loop import Hooks, fit
from core.learning.optimiser import Adam
from core.learning.trainable import Validation
from core.models.haegnn.settings import GraphSettings
from tests.helpers import ROOT, graph_recipe, sequence_recipe, trainable_for


class Scripted:
    """A task whose validation scores are given, and whose one weight counts the steps."""

    metric = "score"
    averaging = 0.0
    decouples_decay = True

    def __init__(self, scores, factor=1.0):
        self.module = torch.nn.Linear(1, 1)
        self.scores = iter(scores)
        self.factor = factor
        self.seen = []

    def losses(self, rng):
        yield self.module.bias.sum() * self.factor

    def validate(self):
        self.seen.append(self.module.bias.item())
        return Validation(next(self.scores))


def test_training_stops_early_and_returns_to_the_best_weights():
    task = Scripted([0.1, 0.5, 0.4, 0.5, 0.3, 0.9])
    fitted = fit(task, GraphSettings(patience=3), Hooks())
    assert (fitted.epochs, fitted.best_epoch, fitted.stopped) == (5, 2, False)
    assert task.module.bias.item() == task.seen[1] != task.seen[-1]


@pytest.mark.parametrize(("seconds", "saved"), [(0.01, [2, 4, 6, 8, 10]), (0.2, [2, 9])])
def test_a_checkpoint_that_is_slow_to_save_is_saved_less_often(seconds, saved, monkeypatch):
    task = Scripted([1.0, *[0.0] * 9])
    epochs = []

    def now():
        return 3 * len(task.seen) + seconds * len(epochs)

    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=now, perf_counter=now))
    fit(task, GraphSettings(epochs=10), Hooks(save=lambda state: epochs.append(state.epoch)))
    assert epochs == saved


def test_between_equal_scores_the_tie_break_decides():
    task = Scripted([])
    tie_breaks = iter([1, 3, 2])
    task.validate = lambda: Validation(0.5, next(tie_breaks))
    fitted = fit(task, GraphSettings(epochs=3), Hooks())
    assert (fitted.epochs, fitted.best_epoch) == (3, 2)


def test_the_moving_average_is_scored_while_training_goes_on_from_the_weights():
    task = Scripted(range(12))
    task.averaging = 0.4
    weight = average = task.module.bias.item()
    fit(task, GraphSettings(epochs=12, learning_rate=0.1), Hooks())
    expected = []
    for step in range(1, 13):
        weight -= 0.1  # under a constant gradient, Adam's step is its learning rate
        decay = min(0.4, step / (step + 9))
        average = decay * average + (1 - decay) * weight
        expected.append(average)
    assert task.seen == pytest.approx(expected, abs=1e-5)
    assert task.module.bias.item() == task.seen[-1]


@pytest.mark.parametrize("decoupled", [True, False])
def test_steps_are_adams_and_only_matrices_decay(decoupled):
    torch.manual_seed(0)
    task = Scripted([0.1])
    task.decouples_decay = decoupled
    parameters = (task.module.weight, task.module.bias)
    gradients = [5.0, -0.1, 0.3, 0.01] * 5
    task.losses = lambda rng: (sum(p.sum() for p in parameters) * g for g in gradients)
    expected = []
    for parameter, decay in zip(parameters, (0.5, 0), strict=True):
        value = parameter.item()
        mean = 0
        square = 0
        for step, gradient in enumerate(gradients, start=1):
            if decoupled:
                value -= 0.1 * decay * value
            else:
                gradient += decay * value
            mean = 0.9 * mean + 0.1 * gradient
            square = 0.98 * square + 0.02 * gradient**2
            value -= 0.1 * mean / (1 - 0.9**step) / (square / (1 - 0.98**step)) ** 0.5
        expected.append(value)
    fit(task, GraphSettings(epochs=1, learning_rate=0.1, weight_decay=0.5), Hooks())
    assert [parameter.item() for parameter in parameters] == pytest.approx(expected, abs=1e-4)


def test_each_epoch_trains_on_new_draws_and_reports_its_mean_loss():
    task = Scripted([])
    draws = []
    modes = []
    reports = []

    def losses(rng):
        modes.append(task.module.training)
        draws.append(rng.random(3))
        return (0 * task.module.bias.sum() + draw for draw in draws[-1])

    def validate():
        modes.append(task.module.training)
        return Validation(0.5)

    task.losses = losses
    task.validate = validate
    fit(task, GraphSettings(epochs=2), Hooks(report=reports.append))
    assert modes == [True, False, True, False]
    assert (draws[0] != draws[1]).all()
    assert [report["loss"] for report in reports] == pytest.approx([one.mean() for one in draws])


def test_a_loss_that_is_no_number_is_explained():
    with pytest.raises(InputError, match="Lower learning_rate"):
        fit(Scripted([0.1], float("nan")), GraphSettings(), Hooks())


@pytest.mark.parametrize(
    "make", [lambda f: sequence_recipe(f, None, "epochs=6"), lambda f: graph_recipe(f, "epochs=6")]
)
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, make):
    whole, first, second = (trainable_for(make(tmp_path)) for _ in range(3))
    settings = whole.problem.settings
    unbroken = []
    resumed = []
    saved = []
    fit(whole, settings, Hooks(report=unbroken.append))
    stopping = Hooks(
        resumed.append, lambda c: saved.append(c.as_bytes()), lambda: len(resumed) == 3
    )
    assert fit(first, settings, stopping).stopped
    fit(second, settings, Hooks(report=resumed.append), Checkpoint.from_bytes(saved[-1]))
    assert [(e["loss"], e["score"]) for e in resumed] == [(e["loss"], e["score"]) for e in unbroken]
    torch.testing.assert_close(
        second.module.state_dict(), whole.module.state_dict(), rtol=0, atol=0
    )


def test_dropout_keeps_the_mean_and_is_off_in_evaluation():
    dropout = Dropout(0.3)
    ones = torch.ones(100_001)
    torch.manual_seed(0)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert not torch.equal(dropout(ones), dropped)
    assert dropout.eval()(ones) is ones


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_takes_cuda_then_mps_then_the_cpu(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(devices, "failure_on", lambda name: None)
    assert devices.pick_device("auto").type == chosen


def test_a_gpu_that_torch_cannot_use_comes_with_advice(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", None)
    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    with pytest.raises(InputError, match="install the CUDA build"):
        devices.pick_device("cuda")


def test_both_models_give_the_cpus_results_on_a_second_device(tmp_path):
    command = [sys.executable, "-m", "tests.learning.on_pretend_device", str(tmp_path)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("kind", [torch.optim.AdamW, torch.optim.Adam])
def test_the_optimiser_steps_and_stores_as_torchs_class_does(kind):
    task = Scripted([])
    settings = GraphSettings(learning_rate=0.1, weight_decay=0.3)
    task.decouples_decay = kind is torch.optim.AdamW
    twin = copy.deepcopy(task.module)
    groups = [{"params": [twin.weight]}, {"params": [twin.bias], "weight_decay": 0}]
    theirs = kind(groups, 0.1, (0.9, 0.98), weight_decay=0.3)
    stored = {}
    for _ in range(3):
        ours = Adam.of(task, settings, stored)
        theirs.zero_grad()
        for module, optimiser in ((task.module, ours), (twin, theirs)):
            module(torch.ones(1)).exp().sum().backward()
            optimiser.step()
        stored = {
            f"{number}.{name}": value
            for number, values in theirs.state_dict()["state"].items()
            for name, value in values.items()
        }
        torch.testing.assert_close(ours.state, stored)
        torch.testing.assert_close(task.module.state_dict(), twin.state_dict())
