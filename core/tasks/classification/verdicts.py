"""Whether a structure is useful: by its vote, and by what shuffling it costs a trained model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis.intervals import score_of
from ...analysis.results import Verdict
from ...data.networks.similarity.semsim import Similarity
from .baselines import LeaveOneOutVote
from .metrics import macro_f1
from .results import Grounds

# In standard deviations. Noise passes these about once in 200, 100 and 10 times.
BEYOND_CHANCE = 2.58
CLEAR_LOSS = 2.33
SLIGHT_LOSS = 1.28
# In Macro-F1. Among very many nodes, a drop can be certain and still too small to matter.
LEAST_DROP = 0.01
LEAST_UNCERTAIN_DROP = 0.02
FEWEST_VOTED = 50
FEWEST_VOTED_A_CLASS = 5
VERDICTS: dict[Grounds, Verdict] = {
    "both": "useful",
    "vote": "useful",
    "shuffle": "useful",
    "neither": "noise",
    "slight": "unclear",
    "too few": "unclear",
    "no labels": "unclear",
}


@dataclass(frozen=True)
class Judgement:
    grounds: Grounds
    vote_by_chance: float | None = None
    shuffle_drop: float | None = None

    def as_dict(self) -> dict[str, Any]:
        return {"verdict": VERDICTS[self.grounds]} | vars(self)


def shuffled_among_equals(similarity: Similarity, rng: np.random.Generator) -> Similarity:
    """Each node gets the links of another that has about as many.

    A free shuffle would also change how much each node receives, which hurts even for noise.
    """
    counts = similarity.halves or similarity.counts
    with np.errstate(divide="ignore"):
        bands = np.round(2 * np.log2(counts.left.sum(axis=1)))
    order = np.empty(similarity.size, int)
    order[np.argsort(bands, kind="stable")] = np.lexsort((rng.random(similarity.size), bands))
    return similarity.reordered(order)


def judge(
    vote: LeaveOneOutVote,
    whole: np.ndarray,
    shuffled: np.ndarray,
    added_losses: np.ndarray | None = None,
) -> Judgement:
    """`whole` and `shuffled` are tallies of validation: with the structure as it is, and shuffled.

    `added_losses` is what shuffling adds to each node's loss. Without it, added mistakes are
    counted. That is biased on the nodes that chose the epoch: it was chosen for making few
    mistakes on them, so any change to the model adds some.
    """
    by_chance = vote.scores_by_chance()
    # Two neighbours vote on each other, so each link counts twice, which can double the variance.
    votes_well = vote.score - by_chance.mean() > BEYOND_CHANCE * np.sqrt(2) * by_chance.std()
    if added_losses is None:
        added_losses = _mistakes(shuffled) - _mistakes(whole)
    drop = score_of(whole, macro_f1) - score_of(shuffled, macro_f1)
    error = added_losses.std() / np.sqrt(len(added_losses))

    def hurts_by(errors: float, least_drop: float) -> bool:
        return bool(drop > least_drop and added_losses.mean() > errors * error)

    enough = max(FEWEST_VOTED, FEWEST_VOTED_A_CLASS * vote.truth.shape[1])
    grounds: Grounds
    if hurts_by(CLEAR_LOSS, LEAST_DROP):
        grounds = "both" if votes_well else "shuffle"
    elif votes_well:
        grounds = "vote"
    elif vote.votes.any(axis=1).sum() < enough:
        grounds = "too few"
    elif hurts_by(SLIGHT_LOSS, LEAST_UNCERTAIN_DROP):
        grounds = "slight"
    else:
        grounds = "neither"
    return Judgement(grounds, float(by_chance.mean()), drop)


def _mistakes(tally: np.ndarray) -> np.ndarray:
    """Each node's false positives and false negatives."""
    numerators, denominators = np.hsplit(tally, 2)
    return np.asarray((denominators - numerators).sum(axis=1))
