"""The process of one slow projection: `python -m core.jobs.projector FOLDER METHOD DIMENSIONS`."""

import os
import sys
from pathlib import Path

from ..errors import InputError
from ..garbage import collect_seldom
from ..workspace.locks import holding
from .processes import announce


def main(folder: Path, method: str, dimensions: int) -> None:
    with holding(folder, InputError(method, "It is being computed already.")):
        announce()
        if hasattr(os, "nice"):
            os.nice(10)  # the app and any training come first
        import numpy as np
        import safetensors.numpy

        from ..workspace.storage import write_bytes
        from .projections import TSNE_STEPS

        vectors = safetensors.numpy.load((folder / "vectors").read_bytes())["vectors"]
        near = min(30, (len(vectors) - 1) // 3)
        shape = {"n_components": dimensions}
        # Both libraries fail on data with fewer directions than the picture has.
        vectors = np.pad(vectors, ((0, 0), (0, dimensions)))
        vectors += np.random.default_rng(0).normal(0, 1e-6 * (vectors.std() or 1), vectors.shape)
        if method == "UMAP":
            from umap import UMAP

            model = UMAP(min(near, 15), metric="cosine", random_state=0, verbose=True, **shape)
        else:
            from sklearn.manifold import TSNE

            model = TSNE(perplexity=near, max_iter=TSNE_STEPS, random_state=0, verbose=2, **shape)
        points = np.ascontiguousarray(model.fit_transform(vectors), np.float32)
        write_bytes(folder / "points", safetensors.numpy.save({"points": points}))
        (folder / "vectors").unlink()


if __name__ == "__main__":
    collect_seldom()
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
