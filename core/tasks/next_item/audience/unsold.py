"""The chances of an item that the run has no events of, from those of its look-alikes."""

import numpy as np
from scipy.special import expit

from ....errors import InputError
from ....wording import shortened
from ..unsold.interest import Unsold
from .fitting import ChanceModel
from .signals import Signals

LOOK_ALIKES = 10
# A user's chance grows with this power of their interest, above a floor of a tenth of the mean.
TILT = 0.5
FLOOR = 0.1


def borrowed_chances(unsold: Unsold, item: int, now: Signals, model: ChanceModel) -> np.ndarray:
    """For each user. They add up to the new users that a look-alike can expect."""
    catalogue = unsold.catalogue
    affinities = unsold.affinities(item)
    (likeness,) = catalogue.likeness(np.array([item]))[:, : catalogue.sold]
    strengths = likeness**2 if likeness.any() else affinities[: catalogue.sold]
    if not strengths.any():
        where = f"Item '{shortened(catalogue.items['id'].iloc[item], 80)}'"
        what = "No feature and no event ties it to the run's items."
        raise InputError(where, what, "Describe it in a table about the items, as their features.")
    others = np.argsort(-strengths, kind="stable")[:LOOK_ALIKES]
    weights = strengths[others] / strengths[others].sum()
    chances = expit(model.new.logits(now.block(others).terms)) @ weights
    interest = (unsold.profiles @ affinities)[: len(chances)]
    tilted = chances * (interest + FLOOR * interest.mean() + 1e-12) ** TILT
    return np.asarray(np.minimum(tilted * chances.sum() / max(tilted.sum(), 1e-30), 1))
