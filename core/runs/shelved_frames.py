"""A finished run's frames in one file, so that a longer run's animation starts at epoch 1."""

from contextlib import suppress

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..workspace.storage import write_bytes
from .frames import EPOCHS, keep_frame
from .run import Run


def shelve_frames(run: Run) -> None:
    """One that is missing or damaged is left out: the animation can do without it."""
    frames: dict[str, np.ndarray] = {}
    for name in map(str, EPOCHS):
        with suppress(OSError, KeyError, SafetensorError):
            frames[name] = safetensors.numpy.load((run.frames_folder / name).read_bytes())["frame"]
    write_bytes(run.frames_file, safetensors.numpy.save(frames))


def hand_on_frames(run: Run, longer: Run) -> None:
    with suppress(OSError, SafetensorError):
        frames = safetensors.numpy.load(run.frames_file.read_bytes())
        for epoch in (epoch for epoch in EPOCHS if str(epoch) in frames):
            keep_frame(longer, epoch, frames[str(epoch)])
