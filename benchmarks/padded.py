"""The peer for an epoch's speed: SASRec from torch's stock `nn.TransformerEncoder`, padded."""

import time

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from core.models.sasrec.settings import SASRecSettings
from core.models.sequential.problem import SequenceProblem


def epoch_seconds(problem: SequenceProblem, epochs: int) -> list[float]:
    """Windows are padded once, before the clock starts, and negatives are not checked."""
    settings = problem.settings
    histories = problem.histories
    size = len(histories.items)
    assert isinstance(settings, SASRecSettings)
    dim = settings.dim
    length = settings.max_length
    rows = np.zeros((len(histories.users), length + 1), dtype=np.int64)
    for row, start, end in zip(rows, histories.starts, problem.train_ends, strict=True):
        window = histories.item_of[start:end][-length - 1 :] + 1
        row[-len(window) :] = window
    items = nn.Embedding(size + 1, dim, padding_idx=0)
    places = nn.Embedding(length, dim)
    layer = nn.TransformerEncoderLayer(
        dim, settings.heads, dim, settings.dropout, batch_first=True, norm_first=True
    )
    encoder = nn.TransformerEncoder(layer, settings.blocks, nn.LayerNorm(dim), False)
    optimiser = torch.optim.Adam(nn.ModuleList([items, places, encoder]).parameters(), 0.001)
    causal = nn.Transformer.generate_square_subsequent_mask(length)
    seconds = []
    for _ in range(epochs):
        started = time.perf_counter()
        for batch in torch.from_numpy(rows)[torch.randperm(len(rows))].split(settings.batch_size):
            inputs = batch[:, :-1]
            targets = batch[:, 1:]
            tokens = F.dropout(items(inputs) + places.weight, settings.dropout)
            outputs = encoder(tokens, causal, is_causal=True)
            negatives = torch.randint_like(targets, 1, size + 1)
            right, wrong = ((outputs * items(chosen)).sum(-1) for chosen in (targets, negatives))
            optimiser.zero_grad()
            torch.autograd.backward((F.softplus(-right) + F.softplus(wrong))[inputs > 0].mean())
            optimiser.step()
        seconds.append(time.perf_counter() - started)
    return seconds
