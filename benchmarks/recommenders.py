"""SASRec in RecTools or RePlay, run by sequences.py in the peer's own environment.

`python recommenders.py NAME CASES GOAL SECONDS` trains an epoch at a time, until validation
NDCG@10 reaches GOAL or training has taken SECONDS. It prints the epochs, the seconds without
validation, and the best score. Each peer has the sampled softmax that its own examples use.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch

DIM = 64
BLOCKS = 2
HEADS = 1
DROPOUT = 0.2
LENGTH = 50
BATCH = 128
# RecTools draws its negatives for every step of every history, RePlay once for a batch.
NEGATIVES = {"RecTools": 32, "RePlay": 1024}
# An epoch of training, and the ten items recommended to each of some users.
Peer = tuple[Callable[[], object], Callable[[np.ndarray], np.ndarray]]


def rectools(events: pd.DataFrame, items: int) -> Peer:
    from rectools.dataset import Dataset
    from rectools.models import SASRecModel

    timed = events.assign(weight=1, datetime=pd.to_datetime(events.index, unit="s"))
    dataset = Dataset.construct(timed)
    loss: Any = {"loss": "sampled_softmax", "n_negatives": NEGATIVES["RecTools"]}
    model = SASRecModel(BLOCKS, HEADS, DIM, DROPOUT, LENGTH, batch_size=BATCH, **loss)

    def recommended(users: np.ndarray) -> np.ndarray:
        found = model.recommend(users, dataset, 10, filter_viewed=True)
        return np.asarray(found.pivot(index="user_id", columns="rank", values="item_id").loc[users])

    return lambda: model.fit_partial(dataset, 1, 1), recommended


def replay(events: pd.DataFrame, items: int) -> Peer:
    from replay.data import FeatureHint, FeatureType
    from replay.data.nn import TensorFeatureInfo, TensorSchema
    from replay.nn.loss import CESampled
    from replay.nn.sequential import SasRec

    feature = TensorFeatureInfo(
        "item_id",
        is_seq=True,
        feature_type=FeatureType.CATEGORICAL,
        embedding_dim=DIM,
        padding_value=items,
        cardinality=items,
        feature_hint=FeatureHint.ITEM_ID,
    )
    model = SasRec.from_params(TensorSchema([feature]), DIM, HEADS, BLOCKS, LENGTH, DROPOUT)
    model.loss = CESampled(ignore_index=items)
    model.loss.logits_callback = model.get_logits
    optimiser = torch.optim.Adam(model.parameters(), 0.001, betas=(0.9, 0.98))
    histories = [group.to_numpy(copy=True) for _, group in events.groupby("user_id")["item_id"]]
    rows = torch.full((len(histories), LENGTH + 1), items)
    for row, history in zip(rows, histories, strict=True):
        row[-len(history) :] = torch.from_numpy(history[-LENGTH - 1 :])

    def epoch() -> None:
        model.train()
        for batch in rows[torch.randperm(len(rows))].split(BATCH):
            inputs = batch[:, :-1]
            targets = batch[:, 1:, None]
            negatives = torch.randperm(items)[: NEGATIVES["RePlay"]]
            known: Any = {"item_id": inputs}, inputs < items, targets, negatives
            optimiser.zero_grad()
            model.forward_train(*known, (inputs < items)[..., None])["loss"].backward()
            optimiser.step()

    @torch.no_grad()
    def recommended(users: np.ndarray) -> np.ndarray:
        inputs = rows[users, 1:]
        scores = model.eval().forward_inference({"item_id": inputs}, inputs < items)["logits"]
        for row, user in zip(scores, users, strict=True):
            row[histories[user]] = -torch.inf
        return np.asarray(scores.topk(10).indices)

    return epoch, recommended


def main(name: str, cases: str, goal: str, deadline: str) -> None:
    data = np.load(cases)
    events = pd.DataFrame({"user_id": data["owners"], "item_id": data["items"]})
    epoch, recommended = {"RecTools": rectools, "RePlay": replay}[name](events, int(data["size"]))
    epochs = 0
    seconds = 0.0
    best = 0.0
    while best < float(goal) and seconds < float(deadline):
        started = time.perf_counter()
        epoch()
        epochs = epochs + 1
        seconds = seconds + time.perf_counter() - started
        hits = recommended(data["users"]) == data["targets"][:, None]
        best = max(best, float((hits @ (1 / np.log2(np.arange(10) + 2))).mean()))
    print(epochs, seconds, best)


if __name__ == "__main__":
    main(*sys.argv[1:])
