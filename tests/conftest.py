"""Imports nothing heavy itself: xdist reads this file before it starts any worker."""

import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
# The tests' arrays are so small that a second thread only waits, also in all that they start.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# At Python's own 700, importing and testing would keep stopping to look for garbage.
gc.set_threshold(50_000)
# Without byte code, each of the many processes that the tests start would compile PathLens anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_finish():
    """Spare the garbage collector from searching the imported libraries again and again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    import torch

    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    from tests.helpers import NO_MIRROR

    monkeypatch.setenv("PATHLENS_HOME", str(tmp_path / "workspace"))
    monkeypatch.setenv("PATHLENS_MIRROR", NO_MIRROR)
    return tmp_path / "workspace"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    (tmp_path / "files").mkdir()
    monkeypatch.chdir(tmp_path / "files")
    return tmp_path / "files"


@pytest.fixture
def command(folder, monkeypatch, capsys):
    from core import cli
    from tests.helpers import graph_recipe, sequence_recipe

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["pathlens", *words])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, *capsys.readouterr()

    graph_recipe(folder)
    sequence_recipe(folder)
    return run


@pytest.fixture
def two_cores():
    import torch

    torch.set_num_threads(2)
    yield
    torch.set_num_threads(1)
