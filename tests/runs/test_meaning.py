import io
import shutil

import numpy as np
import pytest

from core import train
from core.errors import InputError
from core.preparation import prepare
from core.runs.api import new_run
from core.runs.archive import export_run, import_run
from core.runs.identity import data_digest
from core.runs.load import explainer, stored_problem
from core.runs.train import claim_run, train_run
from core.runs.updates import create_update
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.workspace.encoders.encoder import Encoder
from tests.encoders import encoder_folder, plots, plots_recipe
from tests.helpers import finished_run

MEANING = "the meaning of 'plot'"


@pytest.fixture
def recipe(tmp_path):
    encoder_folder(tmp_path / "tiny")
    return plots_recipe(tmp_path, "text_model=tiny")


@pytest.fixture
def encoded(monkeypatch):
    """The texts that have gone through the encoder."""
    texts = []
    encode = Encoder._encode
    monkeypatch.setattr(Encoder, "_encode", lambda own, new: texts.extend(new) or encode(own, new))
    return texts


@pytest.fixture
def later(tmp_path):
    plots(range(150, 180)).to_csv(tmp_path / "later.csv", index=False)
    return tmp_path / "later.csv"


def test_meaning_tells_what_words_cannot_also_to_the_baseline(recipe, tmp_path):
    by_words = finished_run(plots_recipe(tmp_path)).results
    by_meaning = finished_run(recipe).results
    assert by_words["test"]["macro_f1"] < 0.6
    assert by_meaning["test"]["macro_f1"] > 0.9
    assert by_meaning["baselines"]["logistic_regression"]["macro_f1"] > 0.9
    assert "Also read by meaning: 'plot'." in by_meaning["notes"]


def test_a_meaning_is_one_reason_and_the_reasons_still_add_up(recipe):
    trained = explainer(finished_run(recipe))
    reasons = trained.why.of_node(trained.telling_node)
    features = reasons.features(10_000)
    assert features["name"].iloc[0] == MEANING
    assert features["name"].str.contains("meaning").sum() == 1
    total = reasons.margin - reasons.constant
    assert features["contribution"].sum() == pytest.approx(total, rel=0.01)
    holders = reasons.holders(features.index[0], 10_000)
    assert holders["contribution"].sum() == pytest.approx(features["contribution"].iloc[0], 0.01)


def test_a_run_opens_exports_and_resumes_without_its_encoder(recipe, tmp_path, later):
    whole = finished_run(recipe)
    run = new_run(recipe, None, "cpu")
    with claim_run(run):
        train_run(run, "cpu", lambda epoch: run.stop())
    shutil.rmtree(tmp_path / "tiny")
    with claim_run(run):
        train_run(run, "cpu")
    assert run.results["test"] == whole.results["test"]
    imported = import_run(io.BytesIO(export_run(run)), "run.zip")
    assert imported.predict(tmp_path / "plots.csv").equals(whole.predict(tmp_path / "plots.csv"))
    assert MEANING in view_of(OpenedRun(imported), "why", {}).headline
    assert "the meaning of" in repr(view_of(OpenedRun(imported), "how_it_works", {}))
    with pytest.raises(InputError, match="new text, and this run's encoder is no longer in"):
        imported.predict(later)


def test_later_texts_get_the_stored_projection(recipe, later, encoded):
    run = train(recipe, device="cpu")
    encoded.clear()
    answers = run.predict(later, new_only=True)
    assert sorted(encoded) == sorted(plots(range(150, 180))["plot"])
    assert (answers["prediction"] == plots(range(150, 180))["genre"]).mean() > 0.9
    updated = create_update(run, later.parent, [later.name])
    assert updated.about.update.before["model"]["macro_f1"] > 0.9
    with claim_run(updated):
        train_run(updated, "cpu")
    (meanings,) = stored_problem(updated).network.meanings.values()
    assert np.linalg.norm(meanings.vectors, axis=1) == pytest.approx(np.ones(180), abs=1e-5)
    assert len(encoded) == 30


def test_an_encoder_that_was_replaced_is_noticed(recipe, tmp_path, later):
    run = finished_run(recipe)
    encoder_folder(tmp_path / "tiny", seed=1)
    with pytest.raises(InputError, match="has changed since this run was trained"):
        run.predict(later)


def test_another_seed_encodes_nothing_and_has_the_same_data(recipe, tmp_path, encoded):
    first = train(recipe, device="cpu")
    assert len(encoded) == 150
    assert "encoding" in first.results["stages"]
    second = new_run(plots_recipe(tmp_path, "text_model=tiny", "seed=1"), None, "cpu")
    assert data_digest(second) == data_digest(first)
    with claim_run(second):
        train_run(second, "cpu")
    assert len(encoded) == 150


def test_a_stop_is_heeded_while_the_texts_are_read(recipe, encoded):
    run = new_run(recipe, None, "cpu")
    with claim_run(run):
        train_run(run, "cpu", on_moment=lambda moment: run.stop())
    assert (run.state, encoded) == ("stopped", [])
    with claim_run(run):
        train_run(run, "cpu")
    assert run.state == "finished"


def test_settings_without_an_encoder_keep_the_digests_of_stored_studies(tmp_path):
    for settings in ([], ["text_model=''"]):
        dumped = prepare(plots_recipe(tmp_path, *settings)).settings().model_dump_json()
        assert "text_model" not in dumped
