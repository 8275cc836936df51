from dataclasses import replace

import numpy as np
import pytest

from core.data.networks.labels import Labels, labelled_split
from core.data.networks.similarity.instances import instances
from core.data.networks.similarity.pairs import measure_pair, most_alike
from core.data.networks.similarity.semsim import Similarity
from core.data.networks.structures.parsing import parse_structure
from core.models.nodes.suggestions import appraisal, candidates
from core.models.nodes.suggestions.appraisal import Testbed as Bed
from core.models.nodes.suggestions.ranking import suggest
from core.preparation import define_problem, prepare
from core.recipes.recipe import load_recipe
from core.tables.notes import Notes
from core.tasks.classification import baselines
from tests.helpers import SAMPLES, graph_recipe, network_of, random_bibliography

CLASSES = np.arange(400) % 4


def bed_of(**members):
    """Nodes of four classes, each linked to one node of every other type."""
    links = {(kind, "node", kind): np.eye(of.max() + 1)[of] for kind, of in members.items()}
    sizes = {"node": 400} | {kind: of.max() + 1 for kind, of in members.items()}
    labels = Labels(list("abcd"), np.eye(4, dtype=bool)[CLASSES])
    return Bed.of(network_of(sizes, links), "node", labels, {"train": np.arange(300)})


def test_on_the_synthetic_sample_the_planted_structures_lead_and_the_noise_is_last():
    prepared = prepare(load_recipe(SAMPLES / "bibliography" / "haegnn.toml"))
    found = suggest(appraisal.testbed_of(prepared.data, prepared.recipe)).set_index("structure")
    assert ("C" in found.index[0], found.index[-1]) == (True, "APYPA")
    assert {"APCPA", "APA", "APA(C)PA"} < set(found.index)
    assert found["score"].is_monotonic_decreasing
    assert not found["chosen"]["APYPA"]


def test_a_copy_is_dropped_and_the_set_takes_what_adds_to_the_best():
    rng = np.random.default_rng(0)
    noisy = np.where(rng.random(400) < 0.8, CLASSES, rng.integers(4, size=400))
    halves = np.where(rng.random(400) < 0.9, CLASSES % 2, rng.integers(2, size=400))
    bed = bed_of(area=noisy, copy=noisy, half=halves, dice=rng.integers(5, size=400))
    found = suggest(bed).set_index("structure")
    assert len({"NAN", "NCN", "NA(C)N"} & set(found.index)) == 1
    chosen = "".join(found.query("chosen").index)
    assert ("H" in chosen, "NDN" in chosen, found["leak"].any()) == (True, False, False)


def test_a_structure_that_spells_out_the_label_is_flagged():
    found = suggest(bed_of(country=np.arange(400) % 8, dice=np.arange(400) // 50))
    assert found[["structure", "leak"]].iloc[0].tolist() == ["NCN", True]


def test_held_out_labels_change_no_suggestion(tmp_path):
    prepared = prepare(graph_recipe(tmp_path))
    target, labels, split = labelled_split(prepared.data, prepared.recipe, Notes())
    others = np.roll(labels.truth, 1, axis=1)
    others[split["train"]] = labels.truth[split["train"]]
    found = [
        suggest(Bed(prepared.data, target, Labels(labels.classes, truth), split["train"]))
        for truth in (labels.truth, others)
    ]
    assert found[0].equals(found[1])


def test_without_labels_wide_and_selective_structures_lead():
    bed = bed_of(
        crowd=np.zeros(400, int), pair=np.arange(400) // 4, few=np.maximum(np.arange(400), 9)
    )
    found = suggest(replace(bed, train=None))
    assert (found["structure"].iloc[0], found["vote"].iloc[0]) == ("NPN", None)


def test_a_recipe_without_structures_trains_on_the_suggested_set(tmp_path):
    prepared = prepare(graph_recipe(tmp_path, "structures=[]"))
    chosen = suggest(appraisal.testbed_of(prepared.data, prepared.recipe)).query("chosen")
    assert define_problem(prepared, Notes()).settings.structures == list(chosen["structure"])
    assert chosen["structure"].iloc[0] == "FSF"


def test_the_search_ends_with_its_budget_and_short_structures_come_first(monkeypatch):
    monkeypatch.setattr(candidates, "BUDGET", 3 * candidates.WORK_A_CANDIDATE)
    found = candidates.search(bed_of(**dict.fromkeys(("a", "b", "c", "d", "e"), CLASSES)))
    assert [len(candidate.structure) for candidate in found] == [2, 2, 2]


def test_a_part_of_many_voters_gives_nearly_the_same_vote(monkeypatch):
    rng = np.random.default_rng(0)
    bed = bed_of(area=np.where(rng.random(400) < 0.8, CLASSES, rng.integers(4, size=400)))
    similarity = Similarity.of(parse_structure("NAN", bed.network, None), bed.network)
    everyone = baselines.leave_one_out_vote(similarity, bed.labels, bed.train)
    monkeypatch.setattr(baselines, "MOST_VOTE_PRODUCTS", 5000)
    monkeypatch.setattr(baselines, "FEWEST_VOTERS", 1)
    some = baselines.leave_one_out_vote(similarity, bed.labels, bed.train)
    assert some.products <= 5000 < everyone.products
    assert (some.score, some.chance_score) == pytest.approx((everyone.score, 0.25), abs=0.01)


@pytest.mark.parametrize(
    "text", ["APA", "APCPA", "APA(C)PA", "A{PAP & P[cites>]P}A", "AP{C & TP{A & T}PT}PA"]
)
def test_the_instances_between_a_pair_add_up_to_its_count(text):
    network = random_bibliography(0, authors=3, papers=4, density=0.7)
    structure = parse_structure(text, network, None)
    similarity = Similarity.of(structure, network)
    other = int(most_alike(similarity, network.nodes["author"], 0, 1).index[0])
    found = instances(structure, network, 0, other, 10**6)
    pair = measure_pair(similarity, 0, other)
    assert found["weight"].sum() == pytest.approx(pair["count"])
    assert 2 * pair["count"] / sum(pair["totals"]) == pytest.approx(pair["similarity"])
    assert not found.duplicated().any()
    for column in found.columns[:-1]:
        assert found[column].str[0].eq(column.split()[1][0]).all()
    assert len(instances(structure, network, 0, other, 1)) == 1
