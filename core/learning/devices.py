"""Choosing the device. Torch is imported only when it has to be asked."""

import os
import platform
import re
import shutil
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from typing import TYPE_CHECKING

from ..errors import InputError
from .memory import says_out_of_memory

if TYPE_CHECKING:
    import torch

# A dense product does this many multiplications in the time that a sparse one takes for one.
DENSE_SPEEDUP = 8
# From CUDA 13 on, torch's builds need compute capability 7.5.
OLDEST_CARD = (7, 5)
BUILDS_FOR_OLDER_CARDS = "https://download.pytorch.org/whl/cu126"
DEVICES = ["auto", "cuda", "mps", "cpu"]
VISIBLE_CARDS = "CUDA_VISIBLE_DEVICES"


def likely_device(wanted: str) -> str:
    """The device that a run will take, as far as can be told without torch."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d{1,2})?", wanted):
        raise InputError("--device", f"'{wanted}' is no device.", "Use auto, cuda, mps or cpu.")
    if wanted != "auto":
        return wanted.removesuffix(":0")
    if shutil.which("nvidia-smi") and os.environ.get(VISIBLE_CARDS) not in ("", "-1"):
        return "cuda"
    return "mps" if (platform.system(), platform.machine()) == ("Darwin", "arm64") else "cpu"


def pick_device(wanted: str) -> "torch.device":
    import torch

    cards = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    there = ["cuda", *cards] if torch.cuda.is_available() else []
    there += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    if wanted == "auto":
        return torch.device(next(name for name in there if failure_on(name) is None))
    if wanted not in there or failure_on(wanted):
        remedy = device_advice(torch.device("cpu")) or f"Use one of: {', '.join(there)}."
        what = f"Torch cannot use '{wanted}' on this computer{_why_missing(wanted, there)}."
        raise InputError("Device", what, remedy)
    return torch.device(wanted)


def _why_missing(wanted: str, there: list[str]) -> str:
    import torch

    if wanted in there:
        return ", because it failed a small trial"
    if wanted == "mps":
        return ", because that needs a Mac with an Apple chip"
    if torch.version.cuda is None and "cuda" not in there:
        return f", because this build of torch ({torch.__version__}) has no CUDA"
    if VISIBLE_CARDS in os.environ and "cuda" in there:
        return f", because it has only the cards in {VISIBLE_CARDS}, which are numbered from 0"
    return ", because it finds no such NVIDIA GPU"


@cache
def failure_on(name: str) -> str | None:
    """Why the device cannot compute, if so. Torch also lists cards that this build cannot run."""
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).relu().sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).strip().partition("\n")[0]
    return None


@cache
def has_bfloat16(device: "torch.device") -> bool:
    import torch

    return device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)


def multiplies_bfloat16(device: "torch.device") -> bool:
    """Whether the device has bfloat16 instructions. On a CPU, only large products gain."""
    import torch

    if device.type != "cpu":
        return has_bfloat16(device)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def precision(device: "torch.device", mixed: bool) -> AbstractContextManager[object]:
    """bfloat16 products on a GPU that has them. Elsewhere the casts cost more than they save."""
    import torch

    return (
        torch.autocast(device.type, torch.bfloat16)
        if mixed and has_bfloat16(device)
        else nullcontext()
    )


def attention_backends(device: "torch.device") -> AbstractContextManager[object]:
    """Rule out cuDNN's attention, which torch prefers on new cards but which plans every shape."""
    if device.type != "cuda":
        return nullcontext()
    from torch.nn.attention import SDPBackend, sdpa_kernel

    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def device_name(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else "CPU"


def device_advice(chosen: "torch.device") -> str | None:
    """What to do when there is an NVIDIA GPU that torch cannot use."""
    import torch

    if chosen.type == "cuda":
        return None
    if torch.cuda.is_available():
        return failure_on("cuda") and _about_a_card_that_fails()
    if not shutil.which("nvidia-smi"):
        return None
    if torch.version.cuda is None:
        return "This computer has an NVIDIA GPU. To use it, install the CUDA build of torch."
    # Torch counts the visible cards even if their driver is too old for it.
    if VISIBLE_CARDS in os.environ and not torch.cuda.device_count():
        return (
            f"{VISIBLE_CARDS} is set to '{os.environ[VISIBLE_CARDS]}', which hides every NVIDIA "
            "GPU. To use one, unset that variable, or set it to a number that nvidia-smi lists."
        )
    return f"To use the NVIDIA GPU, update its driver to one for CUDA {torch.version.cuda}."


def _about_a_card_that_fails() -> str:
    import torch

    if says_out_of_memory(failure_on("cuda") or ""):
        return (
            "The NVIDIA GPU has no free memory. To use it, end the other programs that nvidia-smi "
            "lists, and start PathLens again."
        )
    with warnings.catch_warnings(action="ignore"), suppress(RuntimeError):
        capability = torch.cuda.get_device_capability()
        if capability < OLDEST_CARD:
            return (
                f"This build of torch is too new for the {torch.cuda.get_device_name()} (compute "
                f"capability {capability[0]}.{capability[1]}). To use it, run: pip install "
                f"--force-reinstall torch=={torch.__version__.partition('+')[0]} --index-url "
                f"{BUILDS_FOR_OLDER_CARDS}"
            )
    return f"The NVIDIA GPU failed a small trial, so the CPU is used: {failure_on('cuda')}"


def without_autocast(device: "torch.device") -> AbstractContextManager[object]:
    """Switch autocast off, for code that chooses its own precision."""
    import torch

    if device.type not in ("cpu", "cuda"):
        return nullcontext()
    return torch.autocast(device.type, enabled=False)
