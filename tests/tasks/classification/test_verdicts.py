"""Whether a structure is useful, and answers without evidence."""

import numpy as np
import pytest

import core
from core.data.networks.labels import Labels
from core.data.networks.similarity.semsim import Similarity
from core.data.networks.structures.parsing import parse_structure
from core.jobs.samples import open_sample
from core.models.nodes.views.sentences import about_grounds, about_lone_nodes, about_verdicts
from core.preparation import prepare
from core.recipes.recipe import with_overrides
from core.runs.load import explainer
from core.studies.necessity import drops
from core.tasks.classification.baselines import leave_one_out_vote
from core.tasks.classification.calibration import calibrated_losses
from core.tasks.classification.metrics import tally
from core.tasks.classification.results import StructureResults
from core.tasks.classification.verdicts import VERDICTS, judge, shuffled_among_equals
from core.workspace import samples
from tests.helpers import answer, graph_recipe, network_of, planted_recipe


def vote_of(clubs, classes):
    links = np.eye(clubs.max() + 1)[clubs]
    network = network_of(
        {"person": len(clubs), "club": links.shape[1]}, {("in", "person", "club"): links}
    )
    similarity = Similarity.of(parse_structure("PCP", network, None), network)
    labels = Labels(list("abc"), np.eye(3, dtype=bool)[classes])
    return leave_one_out_vote(similarity, labels, np.arange(len(clubs)))


@pytest.mark.parametrize("clubs", [5, 30, 100])
def test_random_clubs_are_hardly_ever_called_useful_and_true_ones_always(clubs):
    rng = np.random.default_rng(0)
    same = tally(*[np.eye(3, dtype=bool)] * 2)
    noise = []
    true = []
    for _ in range(25):
        club = rng.integers(clubs, size=300)
        classes = rng.integers(3, size=300)
        noise.append(judge(vote_of(club, classes), same, same).grounds)
        following = np.where(rng.random(300) < 0.7, club % 3, classes)
        true.append(judge(vote_of(club, following), same, same).grounds)
    assert (noise.count("neither") >= 24, set(true)) == (True, {"vote"})


def test_shuffling_counts_only_beyond_the_noise_and_few_links_are_unclear():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=300)
    truth = np.eye(3, dtype=bool)[classes]
    sparse_vote = vote_of(np.arange(300).clip(9), classes)

    def with_wrong(count):
        return tally(truth, np.vstack([np.roll(truth[:count], 1, axis=1), truth[count:]]))

    assert judge(sparse_vote, with_wrong(0), with_wrong(3)).grounds == "too few"
    assert judge(sparse_vote, with_wrong(0), with_wrong(30)).as_dict()["verdict"] == "useful"


@pytest.mark.parametrize(
    ("errors", "grounds"), [(0.0, "neither"), (1.8, "slight"), (3.0, "shuffle")]
)
def test_a_drop_in_the_score_that_chose_the_epoch_counts_only_if_the_loss_rises(errors, grounds):
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=400)
    truth = np.eye(3, dtype=bool)[classes]
    worse = tally(truth, np.vstack([np.roll(truth[:40], 1, axis=1), truth[40:]]))
    added_losses = np.tile([-1.0, 1.0], 200) + errors / np.sqrt(400)
    vote = vote_of(rng.integers(30, size=400), classes)
    assert judge(vote, tally(truth, truth), worse, added_losses).grounds == grounds


@pytest.mark.parametrize("several", [False, True])
def test_a_calibrated_loss_tells_knowledge_from_confidence(several):
    rng = np.random.default_rng(0)
    truth = np.eye(3, dtype=bool)[rng.integers(3, size=500)]
    scores = truth + rng.normal(size=truth.shape)
    loss = calibrated_losses(scores, truth, several).mean()
    assert calibrated_losses(3 * scores, truth, several).mean() == pytest.approx(loss, rel=0.01)
    assert calibrated_losses(rng.permutation(scores), truth, several).mean() > 1.1 * loss


def test_a_shuffle_moves_the_links_but_leaves_each_node_as_many():
    rng = np.random.default_rng(0)
    links = rng.permuted(np.arange(20) < rng.integers(5, size=(200, 1)), axis=1)
    network = network_of({"person": 200, "club": 20}, {("in", "person", "club"): links})
    similarity = Similarity.of(parse_structure("PCP", network, None), network)
    shuffled = shuffled_among_equals(similarity, rng).counts.left.toarray()
    assert (shuffled.sum(axis=1) == links.sum(axis=1)).all()
    assert (shuffled != links).any(axis=1).mean() > 0.6


@pytest.mark.parametrize("settings", [[], ["seed=2"], ["structures=['APA', 'APYPA']"]])
def test_the_samples_planted_noise_is_named_as_noise(settings):
    (sample,) = (one for one in samples.SAMPLES if one.path == "bibliography/haegnn.toml")
    run = core.train(with_overrides(sample.recipe, settings)) if settings else open_sample(sample)
    structures = run.evaluation.structures
    assert [one.verdict for one in structures] == ["useful"] * (len(structures) - 1) + ["noise"]
    assert "and 1 is no better than noise. By the vote" in about_verdicts(structures, "author")
    assert structures[-1].sentence == "Two authors whose papers share a year"


@pytest.mark.parametrize("layers", ["['scl']", "['cal']"])
def test_shuffling_the_one_structure_that_a_model_relies_on_hurts(tmp_path, layers):
    recipe = planted_recipe(tmp_path, "club", 0, 0, f"layers={layers}", "neighbours=0")
    assert [one.grounds for one in core.train(recipe).evaluation.structures] == ["both", "neither"]


def test_a_structure_is_needed_only_if_the_seeds_agree():
    scores = {"As given": [0.9, 0.7, 0.8], "Without A": [0.8, 0.62, 0.71]}
    scores |= {"Without B": [0.6, 0.8, 0.75], "Without C": [0.899, 0.699, 0.799]}
    outcomes = [
        {"seed": seed, "variant": name, "metric": "m", "validation": {"m": score}}
        for name, values in scores.items()
        for seed, score in enumerate(values)
    ]
    table = drops(outcomes).set_index("structure")
    assert table["needed"].to_dict() == {"A": True, "B": False, "C": False}
    assert table["drop"]["A"] == pytest.approx(0.09)


def test_nodes_without_evidence_are_warned_of_marked_and_scored_apart(command, folder):
    recipe = planted_recipe(folder, "word", 0, 200)
    assert "200 of the 450 people have no link and no feature" in prepare(recipe).notes.warnings[-1]
    (folder / "people.toml").write_text(recipe.as_toml())
    assert "nothing to go on" in command("train", "people.toml", "--out", "run")[2]
    run = core.open_run("run")
    predictions = run.table("results", "predictions")
    lack = run.evaluation.without_evidence
    assert predictions["evidence"].tolist() == [True] * 250 + [False] * 200
    rest = predictions.query("part == 'test' and evidence")
    assert lack.tested == run.evaluation.cases - len(rest)
    right = (rest["label"] == rest["prediction"]).mean()
    assert lack.test_of_the_rest["micro_f1"] == pytest.approx(right)
    assert f"on the other {len(rest)}" in run.evaluation.caveat
    assert answer(command, "explain", "run", "449")["evidence"] is False
    assert "a guess" in command("explain", "run", "449")[2]


def test_without_labels_the_auc_is_that_of_the_exported_embeddings(tmp_path):
    run = core.train(graph_recipe(tmp_path, "epochs=10", labelled=False))
    vectors = run.array("embeddings")
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    node, neighbour, negative = (unit[rows] for rows in explainer(run).problem.split["test"].T)
    wins = (np.sign((node * (neighbour - negative)).sum(axis=1)) + 1) / 2
    assert run.results["test"]["auc"] == pytest.approx(wins.mean(), abs=0.005)


def test_each_finding_has_an_explanation_of_its_own():
    figures = {"weight": 0.5, "share": 0.5, "validation_drop": 0, "vote": 0.5, "coverage": 1}
    one = StructureResults(structure="PCP", vote_by_chance=0.3, shuffle_drop=0.1, **figures)
    said = {about_grounds(one.model_copy(update={"grounds": why}), "person") for why in VERDICTS}
    assert len(said) == len(VERDICTS)


def useful(structure, vote, weight=0.5, coverage=1.0):
    figures = {"vote": vote, "weight": weight, "coverage": coverage, "share": None}
    return StructureResults(structure=structure, verdict="useful", validation_drop=0, **figures)


@pytest.mark.parametrize(("second", "is_level"), [(0.43, True), (0.3, False)])
def test_the_most_telling_structure_is_said_to_be_level_with_a_close_one(second, is_level):
    said = about_verdicts([useful("WRW", second), useful("WPW", 0.44)], "wine")
    assert "(WPW)" in said
    assert said.endswith("about level.") == is_level


def test_a_large_weight_is_put_in_its_place_if_few_nodes_have_such_a_link():
    dense = useful("WPW", 0.4, 0.2)
    assert "links only 44% of the wines" in about_lone_nodes(
        [dense, useful("WEW", 0.2, 0.8, 0.44)], "wine"
    )
    assert about_lone_nodes([dense, useful("WEW", 0.2, 0.1, 0.44)], "wine") is None
