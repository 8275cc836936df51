"""t-SNE and UMAP, computed by a process of their own and kept in the workspace."""

import hashlib
import re
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..analysis.projection import Projection, sampled_rows
from ..errors import InputError
from ..workspace.locks import is_held
from ..workspace.presenting import is_presenting
from ..workspace.storage import stamp, workspace, write_bytes, writing
from .processes import spawn

Method = Literal["t-SNE", "UMAP"]
MOST_POINTS = 10_000
FEWEST_POINTS = 10
TSNE_STEPS = 750


@dataclass(frozen=True)
class Job:
    folder: Path
    method: Method
    dimensions: int
    rows: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of(cls, embeddings: np.ndarray, method: Method, dimensions: int) -> "Job":
        rows = sampled_rows(len(embeddings), MOST_POINTS)
        if len(rows) < FEWEST_POINTS:
            raise InputError(method, f"It needs {FEWEST_POINTS} points or more.", "Use PCA.")
        if method == "UMAP" and not find_spec("umap"):
            raise InputError(method, "It is not installed.", "Run: pip install umap-learn")
        digest = hashlib.sha256(embeddings[rows].tobytes()).hexdigest()[:24]
        folder = workspace("projections") / f"{digest}-{method}-{dimensions}"
        return cls(folder, method, dimensions, rows, embeddings[rows])

    @classmethod
    def possible(cls, embeddings: np.ndarray, method: Method, dimensions: int) -> "Job | None":
        """The job, or None if it cannot run. While presenting, no new job can run."""
        with suppress(InputError):
            job = cls.of(embeddings, method, dimensions)
            return job if not is_presenting() or job.is_active or job.result else None
        return None

    @property
    def is_active(self) -> bool:
        return is_held(self.folder)

    @property
    def state(self) -> Hashable:
        """Changes when it starts or ends."""
        return self.is_active, stamp(self.folder / "points")

    @property
    def result(self) -> Projection | None:
        with suppress(OSError, KeyError, SafetensorError):  # a damaged one can be computed again
            points = safetensors.numpy.load((self.folder / "points").read_bytes())["points"]
            return Projection(self.rows, points, None)
        return None

    @property
    def log(self) -> str:
        path = self.folder / "log"
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    @property
    def progress(self) -> float:
        """From what the two libraries print."""
        done = [int(step) / TSNE_STEPS for step in re.findall(r"Iteration (\d+):", self.log)]
        done += [int(share) / 100 for share in re.findall(r"completed:\s+(\d+)%", self.log)]
        return min(max(done, default=0.0), 1.0)

    def keep(self, points: np.ndarray) -> None:
        """Store a result that was computed elsewhere."""
        with writing(self.folder):
            self.folder.mkdir(exist_ok=True)
        write_bytes(self.folder / "points", safetensors.numpy.save({"points": points}))

    def start(self) -> None:
        if not self.is_active:
            with writing(self.folder):
                self.folder.mkdir(exist_ok=True)
                (self.folder / "log").unlink(missing_ok=True)
            write_bytes(self.folder / "vectors", safetensors.numpy.save({"vectors": self.vectors}))
            spawn(
                "jobs.projector", [self.folder, self.method, self.dimensions], self.folder / "log"
            )


def prepare_map(embeddings: np.ndarray) -> None:
    """Start the projection that Embeddings opens on, unless it has been started before."""
    job = Job.possible(embeddings, "t-SNE", 2)
    if job and not job.log and not job.result and not is_presenting():
        with suppress(InputError):  # the screen has PCA to fall back on
            job.start()
