"""Getting a step's arrays to the device without making it wait."""

import numpy as np
import torch
from torch import Tensor


def on_device(device: torch.device, *arrays: np.ndarray) -> tuple[Tensor, ...]:
    """Vectors of whole numbers, in one copy. On the CPU there is none."""
    if device.type == "cpu":
        return tuple(torch.from_numpy(np.asarray(array, np.int64)) for array in arrays)
    joined = torch.from_numpy(np.concatenate(arrays, dtype=np.int64))
    # CUDA copies in the background only from pinned memory, which torch keeps until it is done.
    is_cuda = device.type == "cuda"
    moved = (joined.pin_memory() if is_cuda else joined).to(device, non_blocking=is_cuda)
    return tuple(moved.split([len(array) for array in arrays]))
