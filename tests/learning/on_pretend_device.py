"""Run by test_loop.py in a process of its own, since the pretend device cannot be undone."""

import sys
from pathlib import Path

import numpy as np
import torch

from core.graphs.similarity import semsim
from tests.helpers import graph_recipe, sequence_recipe, trained
from tests.pretend_device import DEVICE

torch.set_num_threads(1)
semsim.MOST_DENSE_NODES = 0
folder = Path(sys.argv[1])
for make in (
    lambda: sequence_recipe(folder, None, "epochs=1"),
    lambda: sequence_recipe(folder, None, "epochs=1", "preset=paper"),
    lambda: sequence_recipe(folder, None, "epochs=1", "loss=gbce", "positions=sinusoidal"),
    lambda: sequence_recipe(folder, None, "epochs=1", "loss=softmax", "shared_embedding=false"),
    lambda: graph_recipe(folder),
    lambda: graph_recipe(folder, "preset=paper"),
    lambda: graph_recipe(folder, labelled=False),
):
    (_, here), (task, there) = trained(make()), trained(make(), DEVICE)
    assert next(task.module.parameters()).device == DEVICE
    np.testing.assert_allclose(there.embeddings, here.embeddings, atol=1e-3)
