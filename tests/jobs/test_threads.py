import os
from unittest.mock import patch

import pytest
from distributed import Client, LocalCluster

from core.jobs.threads import share_of_cores
from core.preparation import prepare
from core.runs.archive import packed
from core.runs.create import create_run
from tests.helpers import sequence_recipe

WORKERS = ["tcp://10.0.0.2:4001", "tcp://10.0.0.2:4002", "tcp://10.0.0.3:4001"]


@pytest.mark.parametrize(("place", "cores", "threads"), [(0, 16, 8), (2, 16, 16), (0, 1, 1)])
def test_the_workers_of_a_machine_share_its_cores(place, cores, threads):
    assert share_of_cores(WORKERS[place], WORKERS, cores) == threads


def test_a_worker_trains_on_its_cores_unless_the_user_chose_a_number(tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    content = packed(create_run(prepare(sequence_recipe(tmp_path))))

    def threads_in_training(variables):
        import torch

        from core.jobs.cluster import train_packed

        seen = []
        with (
            patch.dict(os.environ, variables),
            patch("core.jobs.threads.usable_cores", return_value=3),
            patch("core.jobs.cluster.train_run") as train_run,
        ):
            train_run.side_effect = lambda *_, **__: seen.append(torch.get_num_threads())
            train_packed(content, "cpu")
        return seen

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        patch.dict(os.environ),  # Dask sets its variables in this process too
        LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        assert client.submit(os.getenv, "OMP_NUM_THREADS").result() == "1"
        assert client.submit(threads_in_training, {}).result() == [3]
        assert client.submit(threads_in_training, {"OMP_NUM_THREADS": "2"}).result() == [2]
