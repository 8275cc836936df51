"""The peer: PyTorch Geometric's HANConv. Needs torch and torch_geometric only.

`python han.py FILE` reads what `benchmarks/graphs.py` wrote, and prints seconds an epoch and GB.
"""

import resource
import statistics
import sys
import time
from importlib import import_module

import numpy as np
import torch

EPOCHS = 4


def main(path: str) -> None:
    data = {name: torch.from_numpy(array) for name, array in np.load(path).items()}
    edges = {("node", name, "node"): data[name] for name in data if name.startswith("AP")}
    features = data["features"]
    classes = data["classes"]
    train = data["train"]
    layer = import_module("torch_geometric.nn").HANConv(
        features.shape[1], 64, (["node"], list(edges)), heads=4, dropout=0.5
    )
    classifier = torch.nn.Linear(64, int(classes.max()) + 1)
    optimiser = torch.optim.Adam([*layer.parameters(), *classifier.parameters()], lr=0.005)
    seconds = []
    for _ in range(EPOCHS):
        started = time.perf_counter()
        optimiser.zero_grad()
        scores = classifier(layer({"node": features}, edges)["node"][train])
        torch.autograd.backward(torch.nn.functional.cross_entropy(scores, classes[train]))
        optimiser.step()
        seconds.append(time.perf_counter() - started)
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(statistics.median(seconds[1:]), gigabytes)


if __name__ == "__main__":
    main(sys.argv[1])
