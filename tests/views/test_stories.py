"""What a story says and draws is held against the answers that the other screens give."""

import json

import numpy as np
import pytest

from core.data.histories.sequences import Sequences
from core.models.sasrec.attention import Inside
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.vocabulary import item_noun
from core.views.address import THE_MODEL_ALONE
from core.views.figures.networks import readable
from core.views.sentences.glossary import SIGNALS
from core.views.walkthroughs.story import balance
from core.wording import named
from tests.helpers import finished_run, graph_recipe, habits, link_recipe, sequence_recipe


def content_at(opened, **address):
    return json.loads(view_of(opened, "how_it_works", address).picture.content)


def story_at(opened, **address):
    return {scene["name"]: scene for scene in content_at(opened, **address)["story"]}


def rows_of(scene):
    return scene["picture"]["bars"]["rows"]


def marks_of(scene):
    return scene["picture"]["map"]["marks"]


def test_the_nearest_are_the_models_best_and_the_balance_is_whys(folder):
    opened = OpenedRun(finished_run(sequence_recipe(folder, habits(), "epochs=1")))
    model = opened.explainer
    overruled = 0
    for user in range(12):
        history = model.history(user)
        story = story_at(opened, node=model.histories.users["id"].iloc[user])
        assert list(story) == ["map", "listening", "guess", "nearest", "balance", "answer"]
        own = model.alone.recommend(history, 3)
        *dots, star = marks_of(story["nearest"])
        dots.sort(key=lambda dot: np.hypot(dot["x"] - star["x"], dot["y"] - star["y"]))
        assert [dot["name"].partition(". ")[2] for dot in dots[:3]] == list(own["name"])
        assert f"{named(own['name'].iloc[0])} lies nearest" in story["nearest"]["sentence"]

        winner, runner_up = model.recommend(history, 2).index
        is_overruled = winner != own.index[0]
        overruled += is_overruled
        assert ("tip the balance" in story["balance"]["sentence"]) == is_overruled
        why = model.why(history, winner, own.index[0] if is_overruled else runner_up)
        *parts, whole = rows_of(story["balance"])
        assert whole["value"] == pytest.approx(why.margin, abs=1e-3)
        sizes = {SIGNALS[signal][0]: size for signal, _, size, _ in why.signals.to_numpy()}
        sizes[SIGNALS["model"][0]] = why.of_the_model
        for part in parts:
            assert part["value"] == pytest.approx(sizes[part["label"]], abs=1e-3)
        (scores,) = model.alone.scorer.scores(Sequences.of(history))
        model.problem.exclude_seen(scores[None], Sequences.of(history))
        rank = (scores > scores[winner]).sum() + 1
        assert f"{rank}. {model.histories.label(winner, 60)}" in [dot["label"] for dot in dots]
    assert overruled


@pytest.mark.parametrize(
    ("settings", "scenes"),
    [
        ([], ["map", "listening", "guess", "nearest", "answer"]),
        (["blocks=0", "max_length=3"], ["map", "guess", "nearest", "answer"]),
    ],
)
def test_the_model_alone_has_no_balance_and_listens_as_its_attention_says(folder, settings, scenes):
    opened = OpenedRun(finished_run(sequence_recipe(folder, None, *settings)))
    model = opened.explainer
    history = model.history(model.histories.find_user("u3"))
    story = story_at(opened, node="u3", scorer=THE_MODEL_ALONE, followed="2")
    assert list(story) == scenes
    assert named(model.alone.recommend(history)["name"].iloc[0]) in story["answer"]["sentence"]
    if "listening" in story:
        shares = Inside(model).attention(history).of(0, None)[-1]
        *drawn, others = (row["value"] for row in rows_of(story["listening"]))
        np.testing.assert_allclose(drawn[:2], shares[::-1][:2], atol=1e-6)
        assert sum(drawn) + others * (len(shares) - len(drawn)) == pytest.approx(1)


def test_a_stored_address_opens_the_step_that_it_meant_and_the_story_comes_alone(folder):
    opened = OpenedRun(finished_run(sequence_recipe(folder, None)))

    def opened_at(step):
        content = content_at(opened, step=step)
        scene = content["story"][content["opened"]["under"]]["name"]
        return scene, content["steps"][content["opened"]["step"]]["title"]

    assert opened_at("1") == ("map", "Items become numbers")
    assert opened_at("5") == ("listening", "Matches become attention")
    assert opened_at("9") == ("guess", "Block 2: Each item asks the others")
    assert opened_at("15") == ("nearest", "The neural network's scores")
    assert opened_at("16") == opened_at("99") == ("balance", "The final scores")
    assert opened_at("numbers-3") == ("guess", "Each item gathers")
    assert opened_at("numbers-6") == ("answer", "The final scores")
    listed = [step for step in content_at(opened, step="1")["steps"] if not step["is_repeat"]]
    assert [step["key"] for step in listed if "Block 2" in step["title"]] == ["again-2"]
    for step, first in (("", 0), ("story-4", 3), ("story-9", 5), ("nonsense", 0)):
        steps = view_of(opened, "how_it_works", {"step": step}).picture
        assert (list(json.loads(steps.content)), steps.first) == (["story"], first)


@pytest.mark.parametrize("settings", [[], ['layers=["cal", "scl", "scl"]', "neighbours=3"]])
def test_a_node_lands_where_the_model_puts_it_and_the_balance_is_whys(folder, settings):
    opened = OpenedRun(finished_run(graph_recipe(folder, *settings)))
    model = opened.explainer
    inference = model.inference
    for node in (0, 31, 77):
        own = model.predictions.iloc[node]
        story = story_at(opened, node=own["id"])
        assert list(story) == ["features", "neighbours", "listening", "map", "balance", "answer"]
        assert not story["features"]["picture"]["drawing"]["legend"]
        favourite = model.classes[inference.own_scores(inference.embeddings)[node].argmax()]
        rival, winner = story["balance"]["picture"]["bars"]["sides"]
        assert story["map"]["picture"]["map"]["sides"] == [rival, winner]
        assert (winner if marks_of(story["map"])[0]["x"] > 0 else rival) == favourite
        assert f"lands in that of {named(favourite)}" in story["map"]["sentence"]
        assert winner == own["prediction"]
        margin = model.why.of_node(node, rival).margin
        assert rows_of(story["balance"])[-1]["value"] == pytest.approx(margin, abs=1e-3)
        assert f"is {named(own['prediction'])}" in story["answer"]["sentence"]
        assert rows_of(story["answer"])[0]["value"] == pytest.approx(own["confidence"], abs=1e-4)
    content = content_at(opened, step="1")
    assert content["steps"][content["opened"]["step"]]["title"] == "A few real nodes"


def test_without_labels_the_story_ends_on_the_nodes_group(folder):
    opened = OpenedRun(finished_run(graph_recipe(folder, labelled=False)))
    own = opened.explainer.predictions.iloc[5]
    answer = story_at(opened, node=own["id"])["answer"]
    assert answer["sentence"].endswith(f"is {named(own['prediction'])}.")
    assert rows_of(answer)[0]["label"] == own["prediction"]


def test_the_story_of_a_link_ends_on_the_likeliest_whichever_is_followed(folder):
    recipe = link_recipe(folder, 'structures=["DGDI", "D{G & SD}I"]')
    opened = OpenedRun(finished_run(recipe))
    model = opened.explainer
    ranking = model.likeliest(3, len(model.choices))
    for target in (ranking.index[0], ranking.index[-1], model.linked(3)[0]):
        ends = {"node": model.sources["id"].iloc[3], "other": model.choices["id"].iloc[target]}
        story = story_at(opened, **ends)
        reasons = model.reasons(3, target)
        assert ("hubs" in story) == reasons.parts["count"].iloc[:-1].any()
        assert rows_of(story["score"])[-1]["value"] == pytest.approx(reasons.score)
        said = story["answer"]["sentence"]
        assert f"is {named(ranking['name'].iloc[0])}." in said
        assert ("linked already" in said) == reasons.is_known


@pytest.mark.parametrize(
    ("column", "noun"), [("movieId", "movie"), ("Product IDs", "product"), ("StockCode", "item")]
)
def test_items_are_called_what_their_column_calls_them(column, noun):
    assert item_noun(column) == noun


def test_the_balance_says_so_if_the_model_itself_has_no_bar():
    def note(own):
        return balance("", "A", "B", {"model": (own, ""), "lately": (0.3, "")}, False).note

    assert "too little here" in note(0.0001)
    assert "too little here" not in note(0.2)


def test_a_node_that_is_named_by_a_number_is_drawn_with_its_type():
    assert [readable(name, "user") for name in ("408", "2000s")] == ["user 408", "2000s"]
