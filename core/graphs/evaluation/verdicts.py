"""Whether a structure is useful: by its vote, and by what shuffling it costs a trained model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...analysis.intervals import resampled, score_of
from ...analysis.results import Grounds, Verdict
from .baselines import LeaveOneOutVote
from .metrics import macro_f1

# In standard deviations. Noise passes either test about once in 200 times.
BEYOND_CHANCE = 2.58
# Among very many nodes, shuffling even noise costs a little, as it moves each node's volume.
LEAST_DROP = 0.01
FEWEST_VOTED, FEWEST_VOTED_A_CLASS = 50, 5
VERDICTS: dict[Grounds, Verdict] = {
    "both": "useful",
    "vote": "useful",
    "shuffle": "useful",
    "neither": "noise",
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


def judge(vote: LeaveOneOutVote, whole: np.ndarray, shuffled: np.ndarray) -> Judgement:
    """The last two are tallies of validation: with the structure as it is, and shuffled."""
    by_chance = vote.scores_by_chance()
    # Two neighbours vote on each other, so each link counts twice, which can double the variance.
    votes_well = vote.score - by_chance.mean() > BEYOND_CHANCE * np.sqrt(2) * by_chance.std()
    draws = resampled({"whole": whole, "shuffled": shuffled}, macro_f1)
    drop = score_of(whole, macro_f1) - score_of(shuffled, macro_f1)
    hurts = drop > max(BEYOND_CHANCE * (draws["whole"] - draws["shuffled"]).std(), LEAST_DROP)
    grounds: Grounds
    if votes_well or hurts:
        grounds = "both" if votes_well and hurts else "vote" if votes_well else "shuffle"
    else:
        enough = max(FEWEST_VOTED, FEWEST_VOTED_A_CLASS * vote.truth.shape[1])
        grounds = "neither" if vote.votes.any(axis=1).sum() >= enough else "too few"
    return Judgement(grounds, float(by_chance.mean()), drop)
