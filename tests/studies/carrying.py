"""Carrying a study out without workers, each of which takes seconds to start."""

from contextlib import contextmanager, suppress
from unittest.mock import patch

from core import InputError
from core.jobs import queue
from core.runs.train import claim_run, train_run
from core.studies.runner import claim_study, run_study


def train_here(run, device):
    with suppress(InputError), claim_run(run):
        train_run(run, "cpu")


@contextmanager
def without_workers(train=train_here):
    with patch.object(queue, "_spawn", train):
        yield


def carried_out(study, on_run=lambda: None, train=train_here):
    with without_workers(train), claim_study(study):
        run_study(study, "cpu", "", on_run)
    return study
