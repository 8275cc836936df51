"""Choosing the device. Torch is imported only when it has to be asked."""

import platform
import re
import shutil
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from ..errors import InputError

if TYPE_CHECKING:
    import torch

# A dense product does this many multiplications in the time that a sparse one takes for one.
DENSE_SPEEDUP = 8
DEVICES = ["auto", "cuda", "mps", "cpu"]


def likely_device(wanted: str) -> str:
    """The device that a run will take, as far as can be told without torch."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", wanted):
        raise InputError("--device", f"'{wanted}' is no device.", "Use auto, cuda, mps or cpu.")
    if wanted != "auto":
        return wanted.removesuffix(":0")
    if shutil.which("nvidia-smi"):
        return "cuda"
    return "mps" if (platform.system(), platform.machine()) == ("Darwin", "arm64") else "cpu"


def pick_device(wanted: str) -> "torch.device":
    import torch

    usable = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    usable = ["cuda", *usable] if torch.cuda.is_available() else []
    usable += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if wanted != "auto" and wanted not in usable:
        remedy = device_advice(torch.device("cpu")) or f"Use one of: {', '.join(usable)}."
        raise InputError("Device", f"Torch cannot use '{wanted}' on this computer.", remedy)
    return torch.device(usable[0] if wanted == "auto" else wanted)


def precision(device: "torch.device", mixed: bool) -> AbstractContextManager[object]:
    """bfloat16 products on a GPU that has them. Elsewhere the casts cost more than they save."""
    import torch

    if mixed and device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.autocast("cuda", torch.bfloat16)
    return nullcontext()


def device_name(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else "CPU"


def device_advice(chosen: "torch.device") -> str | None:
    """What to do when there is an NVIDIA GPU that torch cannot use."""
    import torch

    if chosen.type == "cuda" or torch.cuda.is_available() or not shutil.which("nvidia-smi"):
        return None
    if torch.version.cuda is None:
        return "This computer has an NVIDIA GPU. To use it, install the CUDA build of torch."
    return f"To use the NVIDIA GPU, update its driver to one for CUDA {torch.version.cuda}."
