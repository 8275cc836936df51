"""Reasons add up to the answer, and are the true ones."""

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F

import core
from core.data.networks.similarity import middles
from core.models.haegnn.network import CAL, STEP_SCALE
from core.models.nodes.views.reasons import about_node, node_bars
from core.recipes.recipe import check_recipe
from core.runs import load
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from tests.helpers import answer, explained, graph_recipe, planted_recipe

STACKS = {
    "default": [],
    "no blend": ["blend=false"],
    "paper": ["preset=paper"],
    "SCL alone": ["layers=['scl']"],
    "CALs alone": ["layers=['cal', 'cal']"],
    "a CAL first": ["layers=['cal', 'scl', 'cal']"],
    "two SCLs": ["layers=['scl', 'cal', 'scl']", "gates=false"],
    "not mirrored": ["structures=['FSFWF', 'F{S & SFW}F']"],
}


def with_several_labels(folder):
    content = graph_recipe(folder, "epochs=15").as_dict()
    films = pd.read_csv(folder / "films.csv")
    films["genre"] += np.where(films["weekday"] < 2, ";short", "")
    films.to_csv(folder / "films.csv", index=False)
    content["data"]["tables"][0]["separators"] = {"genre": ";"}
    return check_recipe(content).located(folder)


RECIPES = {
    **{name: lambda f, s=stack: graph_recipe(f, "epochs=15", *s) for name, stack in STACKS.items()},
    "no labels": lambda folder: graph_recipe(folder, "epochs=15", labelled=False),
    "several labels": with_several_labels,
}


@pytest.fixture(params=RECIPES)
def explainer(request, tmp_path):
    return explained(RECIPES[request.param](tmp_path))


def dense_terms(explainer, node, direction):
    """Each node's and feature's term, from the formulas with dense matrices."""
    problem = explainer.problem
    model = explainer.inference.model
    size = len(problem.nodes)
    features = torch.tensor(problem.features.toarray(), requires_grad=True)
    weights = (STEP_SCALE * model.structure_logits).softmax(0).numpy()
    rows = [one.rows(np.arange(size)).toarray() + np.eye(size) for one in problem.similarities]
    mixed = torch.tensor(np.tensordot(weights, rows, 1), dtype=torch.float32)
    mixed = mixed / (mixed.sum(1)[:, None] * mixed.sum(1)).sqrt()

    def held_elu(z):
        return z * torch.where(z < 0, F.elu(z) / z, 1.0).detach()

    state = features @ torch.tensor(explainer.inference.projection)
    for place, layer in enumerate(model.layers):
        values = state @ layer.weight
        if not isinstance(layer, CAL):
            own = 0 if layer.gate is None else STEP_SCALE * layer.gate * values
            state = held_elu(mixed @ values + own)
            continue
        attention = torch.zeros(len(layer.scoring), size, size)
        for row in range(size):
            neighbours, heads = explainer._weights(row, place)
            attention[:, row, neighbours] = torch.tensor(heads)
        heads = [a @ v for a, v in zip(attention, values.chunk(len(layer.scoring), 1), strict=True)]
        gathered = held_elu(torch.cat(heads, 1))
        state = gathered if layer.gate is None else state + layer.gate * gathered
    (state[node] @ torch.tensor(direction, dtype=torch.float32)).backward()
    return (features.grad * features).detach().numpy()


def blended_terms(explainer, node, contrast):
    """A blend's further terms, with a column more for each kind of ballot."""
    inference = explainer.inference
    problem = explainer.problem
    blend = inference.blend
    truth = problem.labels.truth
    train = problem.split["train"]
    features = problem.features.toarray()
    terms = np.zeros((150, features.shape[1] + 2))
    terms[node, :-2] = features[node] * (blend.linear.weights @ contrast)
    known = np.zeros(truth.shape)
    known[train] = truth[train] / truth[train].sum(axis=0)
    guessed = inference.model.classifier(torch.tensor(inference.embeddings)).softmax(1).numpy()
    guessed[train] = truth[train]
    ballots = {"vote": (known, 0.3 / truth[train].sum(axis=0).mean()), "guesses": (guessed, 0.5)}
    for column, (signal, (cast, blank)) in enumerate(ballots.items(), start=-2):
        for one in problem.similarities:
            (row,) = one.rows(np.array([node])).toarray()
            shares = row * (cast @ contrast) / (row @ cast.sum(axis=1) + blank)
            terms[:, column] += blend.weights[signal, one.text] * shares
    return terms


def test_every_split_sums_to_the_margin_and_has_the_terms_of_the_formula(explainer):
    inference = explainer.inference
    for node in (0, 77):
        reasons = explainer.why.of_node(node)
        why = reasons.as_dict(3)
        whole = reasons.margin - reasons.constant
        assert why["answer"] in explainer.predictions["prediction"][node]
        for split in ("nodes", "features", "ways"):
            assert sum(row["contribution"] for row in why[split]) == pytest.approx(whole, abs=1e-4)
            assert [row["id"] is None for row in why[split]].index(True) == len(why[split]) - 1
        by_way = reasons.own + reasons.by_later_layers + reasons.structures().sum()
        assert by_way == pytest.approx(whole, abs=1e-4)
        by_middle = reasons.ways(10_000).groupby("structure")["contribution"].sum()
        assert by_middle.sub(reasons.structures(), fill_value=0).abs().sum() < 2e-3
        every = np.sort(reasons.ways(10_000)["contribution"].abs())
        for most in (1, 4, 12):
            strongest = np.sort(reasons.ways(most)["contribution"].abs())
            np.testing.assert_allclose(strongest, every[-most:], rtol=1e-4)
        for split in ("way", "feature", "node"):
            assert node_bars(reasons, split)["contribution"].sum() == pytest.approx(
                reasons.margin, abs=1e-3
            )

        vectors = dict(zip(explainer.classes, inference.readout[0], strict=True))
        direction = vectors[reasons.answer] - vectors.get(reasons.against, 0)
        length = inference.lengths(inference.embeddings[[node]])[0]
        terms = dense_terms(explainer, node, direction / length)
        if inference.blend:
            contrast = [(c == reasons.answer) - (c == reasons.against) for c in explainer.classes]
            terms = np.pad(inference.blend.model_weight * terms, [(0, 0), (0, 2)])
            terms += blended_terms(explainer, node, contrast)
        np.testing.assert_allclose(reasons.attribution.by_node, terms.sum(1), atol=1e-4)
        features = reasons.features(1000)
        np.testing.assert_allclose(
            features["contribution"], terms.sum(0)[features.index], atol=1e-4
        )
        column = features.index[0]
        holders = reasons.holders(column, 5)
        np.testing.assert_allclose(holders["contribution"], terms[holders.index, column], atol=1e-4)

    assert explainer.why.what_if(reasons, []).margin == pytest.approx(reasons.margin, abs=1e-4)
    nothing_left = explainer.why.what_if(reasons, list(range(150)))
    assert nothing_left.margin == pytest.approx(reasons.constant, abs=1e-5)


def test_a_middle_carries_what_its_own_instances_do(tmp_path):
    explainer = explained(graph_recipe(tmp_path, "epochs=15", "layers=['scl']"))
    reasons = explainer.why.of_node(3)
    films = pd.read_csv(tmp_path / "films.csv", dtype=str)
    ways = reasons.ways(100).set_index("structure")
    own = films.iloc[3]
    for place, (text, columns) in enumerate(
        {"FSF": ["studio"], "FWF": ["weekday"], "FS(W)F": ["studio", "weekday"]}.items()
    ):
        others = (films[columns] == own[columns]).all(axis=1) & (films.index != 3)
        channels = [one for one in reasons.attribution.channels if one.place == place]
        expected = sum(
            one.weight * (one.sending[others] @ one.receiving[3]).sum() for one in channels
        )
        assert ways.loc[text, "id"] == " & ".join(own[columns])
        assert ways.loc[text, "contribution"] == pytest.approx(expected, rel=1e-3)
        receiver, senders = reasons.senders(place, ways.loc[text, "middle"], 150)
        assert (receiver, senders["contribution"].sum()) == (3, pytest.approx(expected, rel=1e-2))


def test_a_structure_with_too_many_middles_is_still_a_reason(tmp_path, monkeypatch):
    explainer = explained(graph_recipe(tmp_path))
    monkeypatch.setattr(middles, "ALLOWANCE", 0)
    reasons = explainer.why.of_node(0)
    bars = node_bars(reasons, "way")
    assert reasons.ways(5).empty
    assert "Films that share a studio (FSF)" in set(bars["reason"])


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_club_or_word_is_the_first_reason(tmp_path, seed):
    for planted in ("club", "word"):
        explainer = explained(planted_recipe(tmp_path, planted, seed))
        tested = explainer.predictions.query("part == 'test' and label == prediction").head(20)
        found = []
        for node, label in tested["label"].items():
            why = explainer.why.of_node(node).as_dict(10)
            links = [way for way in why["ways"] if way["structure"]]
            first = (links if planted == "club" else why["features"])[0]["name"]
            found.append(f"{label}{planted}" in first)
        assert (len(found), np.mean(found) >= 0.9) == (20, True)
    assert f"the word '{label}word'" in about_node(explainer.why.of_node(node), tested.loc[node])


def test_each_classs_reasons_are_the_mean_of_its_members(tmp_path):
    explainer = explained(graph_recipe(tmp_path, "epochs=15"))
    mean = explainer.why.of_class("drama")
    members = explainer.predictions.index[explainer.predictions["prediction"] == "drama"]
    each = [explainer.why.of_node(node).attribution.by_node for node in members]
    np.testing.assert_allclose(mean.attribution.by_node, np.mean(each, axis=0), atol=1e-5)


def test_explain_compares_with_any_class_and_switches_nodes_off(command):
    answer(command, "train", "haegnn.toml", "--out", "run", "--set", "epochs=20")
    why = answer(command, "explain", "run", "f7")["why"]
    (third,) = {"comedy", "drama", "horror"} - {why["answer"], why["against"]}
    other = answer(command, "explain", "run", "f7", "--against", third)["why"]
    assert (other["against"], other["margin"] > why["margin"] > 0) == (third, True)
    top = why["nodes"][:3]
    off = [word for node in top for word in ("--without", node["id"])]
    lost = why["margin"] - answer(command, "explain", "run", "f7", *off)["why"]["margin_without"]
    assert lost == pytest.approx(sum(node["contribution"] for node in top), rel=0.3)
    assert "the studio 's" in command("explain", "run", "f7")[1]
    for words, said in (
        (["--against", "darma"], "'drama'"),
        (["--against", why["answer"]], "the answer itself"),
        (["--without", "nobody"], "no such film"),
    ):
        status, _, errors = command("explain", "run", "f7", *words)
        assert (status, said in errors) == (2, True)


def test_why_opens_a_wrong_answer_against_the_true_class_and_explain_keeps_the_runner_up(command):
    answer(
        command, "train", "haegnn.toml", "--out", "run", "--set", "epochs=1", "--set", "blend=false"
    )
    opened = OpenedRun(core.open_run("run"))
    explainer = opened.explainer
    rows = explainer.predictions.iterrows()
    own = next(own for node, own in rows if explainer.why.ranked_classes(node)[2] == own["label"])
    headline = view_of(opened, "why", {"node": own["id"]}).headline
    assert f"rather than “{own['label']}”, its true class." in headline
    compared = answer(command, "explain", "run", own["id"], "--against", own["label"])
    assert compared["sentence"] == headline
    usual = answer(command, "explain", "run", own["id"])
    assert usual["why"]["against"] not in (own["label"], own["prediction"])
    assert f"but its true class is “{own['label']}”" in usual["sentence"]


def test_attention_changes_is_what_a_model_with_even_attention_answers(tmp_path):
    plain = "layers=['cal', 'cal']", "gates=false", "blend=false"
    run = core.train(graph_recipe(tmp_path, "epochs=20", *plain))
    explainer = load.explainer(run)
    inference = explainer.inference
    state = explainer.input(0)
    for layer in inference.model.layers:
        values = state @ layer.weight.numpy()
        means = np.stack([values[explainer.neighbours.of(n)].mean(0) for n in range(150)])
        state = F.elu(torch.tensor(means)).numpy()
    changed = inference.scores_from(state).argmax(1) != inference.scores.argmax(1)
    assert run.results["attention_changes"] == inference.attention_changes() == changed.mean() > 0
    assert core.train(graph_recipe(tmp_path, "layers=['scl']")).results["attention_changes"] is None


def test_a_feature_whose_name_was_not_stored_is_named_by_its_column(tmp_path):
    run = core.train(planted_recipe(tmp_path, "word", 0, 0, "epochs=2"))
    names = load.explainer(run).problem.described.names
    run.table_file("data", "feature-names-0").unlink()
    first = load.explainer(run).why.of_node(0).features(1)
    assert first["name"].iloc[0] == f"column {first.index[0] + 1}"
    assert names[first.index[0]].startswith("the word '")


def test_the_sentence_names_the_longest_bar_and_never_contradicts_the_answer(explainer):
    for node in range(0, 150, 10):
        reasons = explainer.why.of_node(node)
        own = explainer.predictions.iloc[node]
        said = about_node(reasons, own)
        bars = node_bars(reasons, "way")
        longest = bars["source"][bars["contribution"].idxmax()]
        assert f"The strongest reason is {longest}" in said
        assert ("so it gets the closest" in said) == (reasons.margin < 0)


def test_a_middle_that_the_node_does_not_touch_is_called_indirect(tmp_path):
    recipe = graph_recipe(tmp_path, "structures=['FSF', 'FWF']", "gates=false", "neighbours=0")
    bars = node_bars(explained(recipe).why.of_node(0), "way").query("kind == 'way'")["reason"]
    own = pd.read_csv(tmp_path / "films.csv").iloc[0]
    direct = {f"Through the studio '{own['studio']}' (FSF)"}
    direct.add(f"Through the weekday '{own['weekday']}' (FWF)")
    assert {bar for bar in bars if not bar.startswith("Indirectly")} <= direct < direct | set(bars)
