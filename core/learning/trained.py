"""What training has stored, as a model's explainer gets it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..analysis.results import Results

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from torch import Tensor


class Weights(Mapping[str, "Tensor"]):
    """A model that answers with the `arrays` alone never waits for torch to be imported."""

    def __init__(self, arrays: Mapping[str, "np.ndarray"]) -> None:
        self.arrays = arrays

    def __getitem__(self, name: str) -> "Tensor":
        import torch

        return torch.from_numpy(self.arrays[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __len__(self) -> int:
        return len(self.arrays)


@dataclass(frozen=True)
class Trained:
    weights: Weights
    results: Results
    array: Callable[[str], "np.ndarray"]
    tables: Callable[[], Mapping[str, "pd.DataFrame"]]
    is_as_tested: bool = True  # else the tables are of another model, or of other data
