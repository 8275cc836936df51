"""PyKEEN's DistMult, run by links.py in the peer's own environment.

`python link_peers.py SPLIT...` tunes on the first split's validation links, and then trains on each
split. The epoch is chosen on validation too.
"""

import sys
from itertools import product
from typing import Any

import numpy as np
import torch

GRID = list(
    product((64, 128), (0.02,), (10, 40, 120))
)  # dim, learning rate, repeats of the relation
ROUNDS = 8
EPOCHS = 1
BATCH = 2048
NEGATIVES = 8


def ranks_of(model: Any, split: Any, part: str) -> np.ndarray:
    asked = split[f"is_{part}"]
    known = ~split["is_test"] if part == "validation" else np.ones(len(asked), bool)
    sources = split["sources"]
    targets = split["targets"]
    pairs = torch.tensor([(source, int(split["relation"])) for source in sources[asked]])
    with torch.no_grad():
        scores = model.eval().score_t(pairs, tails=torch.tensor(split["candidates"])).numpy()
    own = scores[np.arange(len(scores)), targets[asked]]
    for row, source in zip(scores, sources[asked], strict=True):
        row[targets[known & (sources == source)]] = -np.inf
    return np.asarray(1 + (scores > own[:, None]).sum(axis=1))


def trained(split: Any, dim: int, rate: float, repeats: int) -> tuple[float, np.ndarray]:
    """The best validation MRR, and the test ranks at that epoch."""
    from pykeen.models import DistMult
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    triples = split["triples"]
    own = triples[triples[:, 1] == split["relation"]]
    entities = max(triples.max(), split["candidates"].max(), split["sources"].max()) + 1
    copies = [own for _ in range(repeats - 1)]
    mapped = torch.tensor(np.concatenate([triples, *copies]))
    factory = CoreTriplesFactory.create(mapped, int(entities), int(triples[:, 1].max()) + 1)
    model = DistMult(
        triples_factory=factory,
        embedding_dim=dim,
        loss="crossentropy",
        regularizer=None,
        entity_constrainer=None,
        random_seed=0,
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=factory,
        optimizer=torch.optim.Adam(model.parameters(), rate),
        negative_sampler="pseudotyped",  # a disease is told from diseases, not from genes
        negative_sampler_kwargs={"num_negs_per_pos": NEGATIVES},
    )
    best = 0.0, np.zeros(0)
    for turn in range(1, ROUNDS + 1):
        loop.train(factory, turn * EPOCHS, BATCH, continue_training=turn > 1, use_tqdm=False)
        score = float((1 / ranks_of(model, split, "validation")).mean())
        if score > best[0]:
            best = score, ranks_of(model, split, "test")
    return best


def main(*paths: str) -> None:
    splits = [dict(np.load(path)) for path in paths]
    tried = {}
    for settings in GRID:
        tried[settings] = trained(splits[0], *settings)
        print(f"{settings}: validation MRR {tried[settings][0]:.3f}", flush=True)
    chosen = max(tried, key=lambda settings: tried[settings][0])
    for _, ranks in (tried[chosen], *(trained(split, *chosen) for split in splits[1:])):
        print(f"DistMult {chosen}: MRR {(1 / ranks).mean():.3f}, hit@10 {(ranks <= 10).mean():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
