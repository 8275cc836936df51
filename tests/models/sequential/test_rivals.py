import numpy as np
import pytest
import torch

from core.data.histories.sequences import History, Sequences
from core.models.fpmc.network import FPMC
from core.models.fpmc.settings import FPMCSettings
from core.models.gru4rec.network import GRU4Rec
from core.models.gru4rec.settings import GRU4RecSettings
from core.models.sequential.batches import packed
from core.models.sequential.views.reasons import history_bars
from core.preparation import prepare
from core.recipes.recipe import with_model, with_overrides
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.studies.space import search_space
from core.studies.variants import ablations
from core.views.blocks import Link, flattened
from tests.helpers import CPU, finished_run, sequence_recipe, trained, with_brands

HISTORIES = [np.random.default_rng(n).integers(20, size=n) for n in (1, 9, 3, 30, 17, 8)]
BATCH = packed(Sequences.of(*map(History, HISTORIES)), CPU)
each_rival = pytest.mark.parametrize("model", ["gru4rec", "fpmc"])


def test_gru4rec_carries_a_state_through_each_history_by_itself():
    torch.manual_seed(0)
    model = GRU4Rec(20, GRU4RecSettings(dim=8)).eval()
    cell = torch.nn.GRUCell(8, 8)
    weights = model.layers[0].state_dict()
    cell.load_state_dict({name.removesuffix("_l0"): one for name, one in weights.items()})
    states = []
    for history in HISTORIES:
        state = torch.zeros(8)
        for item in history:
            state = cell(model.items[item] * 8**0.5, state)
            states.append(model.norm(state))
    torch.testing.assert_close(model(BATCH), torch.stack(states), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("terms", "half"), [("both", 4), ("taste", 9), ("chain", 0)])
def test_fpmc_scores_a_taste_plus_a_step_from_the_last_item(terms, half):
    torch.manual_seed(0)
    model = FPMC(20, FPMCSettings(dim=9, terms=terms, shared_embedding=False)).eval()
    read, scored = model.item_vectors()
    found = model.last_outputs(BATCH, model.item_vectors()) @ scored.T
    for history, scores in zip(HISTORIES, found, strict=True):
        taste = read[history, :half].sum(dim=0) / len(history) ** 0.5
        plain = scored[:, :half] @ taste + scored[:, half:] @ read[history[-1], half:]
        torch.testing.assert_close(scores, plain * 9**0.5)


@each_rival
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_it_learns_what_follows_what(tmp_path, model, preset):
    recipe = sequence_recipe(tmp_path, None, f"preset={preset}", "epochs=12", "blend=false")
    recipe = with_overrides(with_model(recipe, model), ["learning_rate=0.02"])
    assert trained(recipe)[1].summary["test"]["ndcg@10"] > 0.8


@each_rival
def test_with_features_and_a_refit_its_reasons_add_up(tmp_path, model):
    recipe = with_brands(tmp_path, "epochs=2", "blend=true", "refit=true")
    opened = OpenedRun(finished_run(with_model(recipe, model)))
    explainer = opened.explainer
    history = explainer.history(0)
    best = explainer.recommend(history, 1)
    parts = explainer.why(history, best.index[0])
    assert history_bars(parts)["contribution"].sum() == pytest.approx(best["score"].iloc[0], 1e-3)
    assert parts.past["contribution"].all()
    blocks = flattened([view_of(opened, "playground", {}).picture])
    screens = {block.screen for block in blocks if isinstance(block, Link)}
    assert screens == {None, "why"}


@each_rival
def test_its_ablations_and_its_search_are_of_settings_that_it_has(tmp_path, model):
    prepared = prepare(with_model(sequence_recipe(tmp_path), model))
    settings = prepared.settings()
    variants = [
        type(settings).model_validate(settings.model_dump() | changes)
        for changes, _ in ablations(prepared).values()
    ]
    assert variants.count(settings) == 1 < len(variants)
    assert search_space(prepared)["dim"] == [8, 16, 32]
