"""A table of logits for which item follows which."""

import numpy as np
import pandas as pd
import torch

from core.learning.trainable import Outcome, Validation
from core.tasks.next_item.evaluation import validate_baselines
from core.tasks.next_item.problem import METRIC, SequenceProblem, hold_out
from core.tasks.next_item.ranking import rank
from core.tasks.next_item.task import NEXT_ITEM

load_problem = SequenceProblem.from_tables


class Markov:
    metric = METRIC
    averaging = 0.0
    decouples_decay = True
    fills_memory = False

    def __init__(self, problem, device):
        self.problem = problem
        self.items = torch.tensor(problem.histories.item_of)
        size = len(problem.histories.items)
        self.module = torch.nn.Embedding.from_pretrained(torch.zeros(size, size), freeze=False)

    def losses(self, rng):
        events = np.setdiff1d(self.problem.training_events(), self.problem.histories.starts)
        logits = self.module(self.items[events - 1])
        yield torch.nn.functional.cross_entropy(logits, self.items[events])

    def scores(self, cases):
        return self.embeddings()[self.problem.histories.item_of[cases.ends - 1]]

    def validate(self):
        ranks = rank(self.scores, self.problem.cases("validation"), self.problem)
        return Validation(ranks.metrics()[METRIC])

    def baselines(self):
        return validate_baselines(self.problem)

    def embeddings(self):
        return self.module.weight.detach().numpy()

    def outcome(self):
        evaluation = NEXT_ITEM.evaluate(self.problem, {"model": self.scores})
        return Outcome(*evaluation, self.embeddings(), {})


class Explainer:
    def __init__(self, problem, trained):
        self.histories = problem.histories
        self.logits = trained.weights["weight"].numpy()

    def answers(self):
        last = self.histories.item_of[self.histories.ends - 1]
        return pd.DataFrame({"item": self.logits[last].argmax(axis=1)})

    def check(self):
        assert len(self.logits) == len(self.histories.items)


make_trainable = Markov
make_explainer = Explainer


def resolve_settings(histories, settings):
    return type(settings).model_validate(settings.model_dump())


def define_problem(histories, recipe, notes, split):
    return hold_out(histories, recipe.data, resolve_settings(histories, recipe.settings), notes)


def ablations(problem):
    return {"One epoch": {"epochs": 1}}


def search_space(settings):
    return {"learning_rate": [settings.learning_rate * times for times in (0.1, 10, 100)]}
