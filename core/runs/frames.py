"""The embeddings at some epochs, kept to play training back."""

from contextlib import suppress

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..analysis.projection import principal_axes, sampled_rows
from ..workspace.storage import write_bytes, writing
from .run import Run

MOST_POINTS = 5000
# Most happens early. With the best epoch, these are at most 20 frames.
EPOCHS = (1, 2, 3, 4, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 65, 85, 110, 150, 200)


def keep_frame(run: Run, epoch: int, embeddings: np.ndarray) -> None:
    with writing(run.frames_folder):
        run.frames_folder.mkdir(exist_ok=True)
    sample = embeddings[sampled_rows(len(embeddings), MOST_POINTS)]
    write_bytes(run.frames_folder / str(epoch), safetensors.numpy.save({"frame": sample}))


def projected_frames(run: Run, best_epoch: int, best: np.ndarray) -> dict[str, np.ndarray]:
    """All on the principal axes of the best epoch, so that only the points move."""
    rows = sampled_rows(len(best), MOST_POINTS)
    kept = {epoch: _kept_frame(run, epoch) for epoch in EPOCHS if epoch < best_epoch}
    frames = {epoch: frame for epoch, frame in kept.items() if frame.shape == best[rows].shape}
    frames[best_epoch] = best[rows]
    axes, _ = principal_axes(best[rows] - best[rows].mean(axis=0), 2)
    points = np.stack([(frame - frame.mean(axis=0)) @ axes for frame in frames.values()])
    return {"frames": points, "frame_epochs": np.array(list(frames)), "frame_rows": rows}


def shelve_frames(run: Run) -> None:
    """Keep a finished run's frames in one file, so that a longer run's animation starts at epoch 1.

    One that is missing or damaged is left out: the animation can do without it.
    """
    frames: dict[str, np.ndarray] = {}
    for name in map(str, EPOCHS):
        with suppress(OSError, KeyError, SafetensorError):
            frames[name] = safetensors.numpy.load((run.frames_folder / name).read_bytes())["frame"]
    write_bytes(run.frames_file, safetensors.numpy.save(frames))


def hand_on_frames(run: Run, longer: Run) -> None:
    """Give a longer run the frames that its original has shelved."""
    with suppress(OSError, SafetensorError):
        frames = safetensors.numpy.load(run.frames_file.read_bytes())
        for epoch in (epoch for epoch in EPOCHS if str(epoch) in frames):
            keep_frame(longer, epoch, frames[str(epoch)])


def drop_frames(run: Run) -> None:
    with suppress(OSError):  # the folder stays if someone has put a file of their own in it
        for path in filter(run.owns, list(run.frames_folder.iterdir())):
            path.unlink()
        run.frames_folder.rmdir()


def _kept_frame(run: Run, epoch: int) -> np.ndarray:
    """Empty if it is missing or damaged: the animation can do without it, and the run must."""
    with suppress(OSError, KeyError, SafetensorError):
        return safetensors.numpy.load((run.frames_folder / str(epoch)).read_bytes())["frame"]
    return np.empty(0)
