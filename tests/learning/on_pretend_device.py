"""Run by test_loop.py in a process of its own, since the pretend device cannot be undone."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from core.data.networks.similarity import dense_search, neighbours, semsim
from core.learning.loop import Hooks, refit
from core.recipes.recipe import with_model, with_overrides
from core.tasks.next_item.blend import reranking
from core.tasks.next_item.blend.fitting import fit_blend
from core.tasks.next_item.blend.interactions import Interactions
from core.tasks.next_item.ranking import first_places, ranks, tiles
from tests.helpers import graph_recipe, habits, link_recipe, sequence_recipe, trainable_for, trained
from tests.pretend_device import DEVICE, TRAFFIC


def traffic_of_a_step(task):
    """The most of any step but the first, and then of a validation."""
    steps = []

    def after_the_forward_pass():
        steps.append(TRAFFIC.copy())
        TRAFFIC.clear()

    refit(task, task.problem.settings, 3, Hooks(should_stop=after_the_forward_pass))
    # An epoch ends by reading its mean loss, which is no step's doing.
    ends = len(steps) // 3
    waits = max(one["waits"] - (n % ends == 0) for n, one in enumerate(steps) if n)
    TRAFFIC.clear()
    with torch.no_grad():
        task.validate()
    return max(one["copies"] for one in steps[1:]), waits, TRAFFIC["fetched"]


torch.set_num_threads(1)
semsim.MOST_DENSE_NODES = 0
folder = Path(sys.argv[1])
for make, most_copies in (
    (lambda: sequence_recipe(folder, None, "epochs=1"), 2),
    (lambda: sequence_recipe(folder, habits(60), "epochs=1", "heads=2"), 2),
    (lambda: sequence_recipe(folder, None, "epochs=1", "preset=paper"), 2),
    (lambda: sequence_recipe(folder, None, "epochs=1", "loss=gbce", "positions=sinusoidal"), 2),
    (
        lambda: sequence_recipe(folder, None, "epochs=1", "loss=softmax", "shared_embedding=false"),
        2,
    ),
    (lambda: with_model(sequence_recipe(folder, None, "epochs=1"), "gru4rec"), 2),
    (lambda: with_model(sequence_recipe(folder, None, "epochs=1", "preset=paper"), "fpmc"), 2),
    (lambda: graph_recipe(folder), 0),
    (lambda: graph_recipe(folder, "preset=paper"), 0),
    (lambda: graph_recipe(folder, 'layers=["cal", "cal"]'), 0),
    (lambda: graph_recipe(folder, labelled=False), 2),
    (lambda: graph_recipe(folder, model="gcn"), 0),
    (lambda: graph_recipe(folder, model="gat"), 0),
    (lambda: graph_recipe(folder, model="han"), 0),
):
    recipe = with_overrides(make(), ["dropout=0"])  # each device draws its own masks
    (on_cpu, here) = trained(recipe)
    (task, there) = trained(recipe, DEVICE)
    assert next(task.module.parameters()).device == DEVICE
    np.testing.assert_allclose(there.embeddings, here.embeddings, atol=1e-3)
    with torch.no_grad():
        np.testing.assert_allclose(task.validate().score, on_cpu.validate().score, atol=0.02)
    copies, waits, fetched = traffic_of_a_step(trainable_for(make(), DEVICE))
    assert (copies <= most_copies, waits) == (True, 0), (recipe.settings, copies, waits)
    if recipe.model == "sasrec":
        assert (copies, fetched) == (2, 2 * len(task.validation))

# Baskets are ranked in another way on a CPU.
task = trainable_for(sequence_recipe(folder, habits(60)), DEVICE)
cases = task.validation[np.repeat(np.arange(len(task.validation)), 3)]
baskets = replace(cases, targets=np.arange(len(cases)) % len(task.problem.histories.items))
tiles.TILES["other"] = (7, 16)
task.module.eval()
with torch.no_grad():
    scorers = task.scorer.of_cases, task.scorer.of_cases.__call__
    np.testing.assert_array_equal(
        *(ranks.rank(one, baskets, task.problem).full.places for one in scorers)
    )

# The blend's candidates are picked in another way too.
on_cpu = trainable_for(sequence_recipe(folder, habits(60), "repeats=exclude"))
task = trainable_for(sequence_recipe(folder, habits(60), "repeats=exclude"), DEVICE)
first_places.FIRST_ROUND = 4
tiles.MOST_KEPT_SCORES = 200
blends = []
for one in (on_cpu, task):
    one.module.eval()
    with torch.no_grad():
        blends.append(fit_blend(one.scorer.of_cases, one.problem)[0])
np.testing.assert_allclose(*(list(blend.weights.values()) for blend in blends), atol=0.01)

# So are the shortlists, which the interactions put in a new order.
reranking.SHORTLIST = 12
interactions = Interactions([("near", "together")], np.ones((1, 2)), np.zeros(2), -np.ones(2))
blend = replace(blends[0], interactions=interactions)
found = []
for one in (on_cpu, task):
    with torch.no_grad():
        scorer = reranking.scorer_with(one.scorer.products.remembering(60), blend, one.problem)
        both = ranks.rank_for_the_test(scorer, one.problem.cases("test"), one.problem, True)
    found.append([[each.full.places, each.with_seen.places.clip(max=11)] for each in both])
np.testing.assert_array_equal(*found)

# The search by matrix products gives the same lists on any device.
neighbours.FEWEST_DENSE_CANDIDATES = 0
dense_search.BLOCK_SCORES["other"] = dense_search.BLOCK_SCORES["cpu"]
similarities = trainable_for(graph_recipe(folder, labelled=False)).problem.similarities
TRAFFIC.clear()
here, there = (neighbours.find_neighbours(similarities, 3, 0, one) for one in (None, DEVICE))
np.testing.assert_array_equal(here.table, there.table)
assert TRAFFIC["fetched"] == 2 * 3 * 150

recipe = link_recipe(folder, 'structures=["DGI"]')
(on_cpu, _) = trained(recipe)
(task, _) = trained(recipe, DEVICE)
np.testing.assert_allclose(task.weights, on_cpu.weights, atol=1e-3)
