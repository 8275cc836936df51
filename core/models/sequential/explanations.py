"""What drives the recommendations of a trained model of sequences, with names."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...data.histories.catalogue import Catalogue, every_item
from ...data.histories.later.update import Update
from ...data.histories.sequences import History, Indices, Sequences
from ...learning.cores import CPU
from ...learning.predict_options import PredictOptions
from ...learning.trained import Trained
from ...tables.later.changes import Changes
from ...tasks.next_item.blend.blend import Blend
from ...tasks.next_item.blend.counts import Counts
from ...tasks.next_item.blend.grounds import IN_FAVOUR, merged
from ...tasks.next_item.blend.shortlist import TOGETHER
from ...tasks.next_item.evaluation import backtest
from ...tasks.next_item.lists.evidence import Evidence
from ...tasks.next_item.lists.kinds import ListKind, kind_of
from ...tasks.next_item.lists.lists import Lists
from ...tasks.next_item.offers.columns import user_ids
from ...tasks.next_item.unsold.interest import Unsold
from ...tasks.next_item.unsold.places import wants_unsold, with_places
from ...wording import named
from .batches import packed
from .network import NetworkType, make_network
from .predictions import for_users
from .problem import SequenceProblem
from .scorer import SequenceScorer

TELLING_LENGTH = 20
MOST_TOKENS = 50_000
NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class ScoreParts:
    margin: float  # an item's score, or its lead over another
    # id, name and kind of the events read, and what the model's part would lose without each
    past: pd.DataFrame
    signals: pd.DataFrame  # signal, ground, contribution and is_correction; empty without a blend
    days_ago: np.ndarray | None = None  # of the items read; None without dates

    @property
    def of_the_model(self) -> float:
        return self.margin - float(self.signals["contribution"].sum())

    @property
    def constant(self) -> float:
        """The part of the model's margin that is not lost by leaving out any one item."""
        return self.of_the_model - float(self.past["contribution"].sum())


def in_the_history(name: str, *remarks: str) -> str:
    """The remarks, such as the event's kind, may be empty."""
    aside = f" ({', '.join(filter(None, remarks))})" if any(remarks) else ""
    return f"the history has {named(name, 44)}{aside}"


class SequenceExplainer:
    def __init__(self, network: NetworkType, problem: SequenceProblem, trained: Trained) -> None:
        self.network = network
        self.problem = problem
        self.histories = problem.histories
        self.settings = problem.settings
        self.model = make_network(network, problem, CPU)
        self.trained = trained
        self.array = trained.array
        self.model.load_state_dict(trained.weights)
        self.model.eval().requires_grad_(False)
        self.results = trained.results
        blend = None
        if self.settings.blend:
            counts = Counts(self.histories, problem.train_ends)
            blend = Blend.from_tables(trained.tables(), counts, problem.allows_repeats)
        self.evidence = Evidence(self.histories, self.histories.ends)
        lists = Lists.from_tables(trained.tables(), blend, self.evidence)
        self.scorer = SequenceScorer(self.model, problem, CPU, blend, lists=lists)

    @cached_property
    def alone(self) -> "SequenceExplainer":
        """The explainer of the model without its blend."""
        return self._with_scorer(self.scorer.alone)

    def of_list(self, kind: ListKind) -> "SequenceExplainer":
        return self._with_scorer(self.scorer.of_list(kind))

    def _with_scorer(self, scorer: SequenceScorer) -> "SequenceExplainer":
        if scorer is self.scorer:
            return self
        other = copy.copy(self)
        other.scorer = scorer
        vars(other).pop("alone", None)
        return other

    @cached_property
    def telling_user(self) -> int:
        """A user whose history is long enough to show something, and short enough to draw."""
        wanted = min(TELLING_LENGTH, self.settings.max_length)
        return int(np.abs(self.histories.lengths - wanted).argmin())

    def why(self, history: History, item: int, against: int | None = None) -> ScoreParts:
        effects = np.nan_to_num(self.effects(history, np.array([item, against or 0])))
        lost = effects[:, 0] - (0 if against is None else effects[:, 1])
        window = self.window(history)
        past = self.histories.known_items.take(window.items)[["id", "name"]]
        past = past.reset_index(drop=True).assign(contribution=lost, kind=window.kind_names)
        signals = self._signals(history, item, against)
        margin = self.margin(history, item, against)
        return ScoreParts(margin, past, signals, self.window(history).days_ago)

    def margin(self, history: History, item: int, against: int | None = None) -> float:
        (scores,) = self.scorer.scores(Sequences.of(history))
        return float(scores[item] - (0 if against is None else scores[against]))

    def what_if(
        self, history: History, left_out: list[int], item: int, against: int | None = None
    ) -> tuple[float, str]:
        """The margin and the best item's name, without these places of the window.

        No earlier item moves up into the window, and what was left out still counts as seen.
        """
        window = self.window(history)
        read = window.without(left_out)
        rest = history.without([len(history) - len(window) + place for place in left_out])
        (scores,) = self.scorer.scores(Sequences.of(rest), self.scorer.vectors(Sequences.of(read)))
        margin = float(scores[item] - (0 if against is None else scores[against]))
        self.scorer.keep_to_list(scores[None], Sequences.of(history))
        return margin, str(self.histories.items["name"].iloc[int(scores.argmax())])

    def history(self, user: int) -> History:
        return History.of(self.histories, user)

    def window(self, history: History) -> History:
        return history[-self.settings.max_length :]

    def recommend(self, history: History, most: int = 10) -> pd.DataFrame:
        return self.scorer.recommend(history, most)

    def effects(self, history: History, items: Indices) -> np.ndarray:
        """(window, items): what the model's part of each score loses without one past item.

        NaN for a lone item, and for the oldest of a very long window, which would take too long.
        """
        window = self.window(history)
        length = len(window)
        effects = np.full((len(window), len(items)), np.nan)
        if length > 1:
            tried = np.arange(length)[-max(MOST_TOKENS // length, 1) :]
            shortened = [window.without(place) for place in tried]
            batch = packed(Sequences.of(window, *shortened), CPU)
            outputs = self.model.last_outputs(batch, self.scorer.item_vectors)
            changes = outputs[:1] - outputs[1:]
            effects[tried] = (changes @ self.scorer.item_vectors.outputs[items].T).numpy()
        effects *= self.scorer.blend.model_weight if self.scorer.blend else 1
        return effects

    def with_reasons(self, history: History, most: int = 10) -> pd.DataFrame:
        """`recommend`, with each item's `reason`: its longest green bar on Why, as a clause.

        The history as a whole is left aside, and so is the popularity of an item that has little.
        It is empty if nothing else speaks for the item.
        """
        found = self.recommend(history, most)
        reasons = self._reasons(history, found.index.to_numpy(copy=True))
        return found.assign(reason=pd.Series(reasons, found.index, dtype="str"))

    def reasons_of_list(self, user: int, items: Indices, options: PredictOptions) -> list[str]:
        explainer = self.of_list(kind_of(options.new_only, options.again_only))
        return explainer._reasons(self.history(user), items)

    def _reasons(self, history: History, items: Indices) -> list[str]:
        blend = self.scorer.blend
        effects = np.nan_to_num(self.effects(history, items).T)
        names = self.histories.known_items["name"].to_numpy()[self.window(history).items]
        kinds = self.window(history).kind_names
        by_signal = self.scorer.parts(history, items) if len(items) else {}
        by_signal.pop(TOGETHER, None)  # as the history as a whole, it names no fact
        reasons = []
        for place, (item, lost) in enumerate(zip(items, effects, strict=True)):
            signals = merged({signal: sizes[place] for signal, sizes in by_signal.items()})
            if blend and not blend.is_popular(history, item):
                signals.pop("popularity", None)
            signal = max(signals, key=signals.__getitem__, default=None)
            if blend and signal and signals[signal] > max(lost.max(), NEGLIGIBLE):
                reasons.append(blend.ground(signal, history, item))
            else:
                fact = in_the_history(names[lost.argmax()], kinds[lost.argmax()])
                reasons.append(fact if lost.max() > 0 else "")
        return reasons

    def answers(self, most: int = 10) -> pd.DataFrame:
        """The next items after each user's whole history."""
        return self.predict(PredictOptions(most))

    def predict(self, options: PredictOptions) -> pd.DataFrame:
        lists = partial(for_users, self.scorer, self.array("users"))
        if wants_unsold(self.histories, options):
            return with_places(lists, self.histories, self.unsold, options)
        return lists(options)

    @cached_property
    def unsold(self) -> Unsold:
        return Unsold(Catalogue.of(self.histories))

    def with_later_files(self, update: Update) -> tuple["SequenceExplainer", Changes]:
        """An explainer whose blend counts the later events too, or this one if nothing is new."""
        histories, changes = update.for_answers(self.settings.item_features)
        if not changes.is_anything_new:
            return self, changes
        stored = self.array("users")
        vectors = np.full((len(histories.users), stored.shape[1]), np.nan, np.float32)
        unchanged = np.flatnonzero(histories.lengths[: len(stored)] == self.histories.lengths)
        vectors[unchanged] = stored[unchanged]
        trained = replace(self.trained, array={"users": vectors}.__getitem__, is_as_tested=False)
        return SequenceExplainer(
            self.network, self.problem.on_everything(histories), trained
        ), changes

    def backtest(self, update: Update) -> dict[str, dict[str, float]]:
        return backtest(self.scorer.of_cases, self.problem, update.next_steps())

    @cached_property
    def choices(self) -> pd.DataFrame:
        return every_item(self.histories)

    @property
    def categories(self) -> list[str]:
        return list(self.histories.categories.names)

    @cached_property
    def subjects(self) -> pd.DataFrame:
        ids = user_ids(self.histories)
        return pd.DataFrame({"id": ids, "name": ids})

    def check(self) -> None:
        """Fails if the stored parts do not fit together."""
        histories = self.histories
        users_fit = len(self.array("users")) == len(histories.users)
        items_fit = histories.item_of.max() < len(histories.items)
        if not (users_fit and items_fit):
            raise ValueError("its results are of other users or items than its data")
        self.recommend(self.history(len(histories.users) - 1))

    def _signals(self, history: History, item: int, against: int | None) -> pd.DataFrame:
        rows = []
        items = np.array([item] if against is None else [item, against])
        blend = self.scorer.blend
        if blend:
            parts = self.scorer.parts(history, items)
            leads = {signal: own - sum(other) for signal, (own, *other) in parts.items()}
            for signal, size in merged(leads).items():
                if abs(size) <= NEGLIGIBLE:
                    continue
                own, *other = parts[signal]
                is_the_others = any(abs(theirs) > abs(own) for theirs in other)
                said = blend.ground(signal, history, items[int(is_the_others)])
                if is_the_others and signal != TOGETHER:
                    said = f"for the other one, {said}"
                is_correction = signal in IN_FAVOUR and (size > 0) == is_the_others
                rows.append((signal, said, size, is_correction))
        columns = ["signal", "ground", "contribution", "is_correction"]
        return pd.DataFrame(rows, columns=columns).astype({"contribution": float})
