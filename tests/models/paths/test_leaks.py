"""Random links must score at chance, whatever their degrees and whatever copies of them exist."""

import numpy as np
import pandas as pd
import pytest

import core
from core.models.paths.problem import parse_beside, split_links
from core.models.paths.scoring import Terms
from core.models.paths.settings import PathSettings
from core.models.paths.views.sentences import about_pair
from core.preparation import define_problem, prepare
from core.recipes.recipe import check_recipe
from core.runs.load import explainer
from core.screens.opened import OpenedRun
from core.screens.screens import view_of
from core.tables.notes import Notes
from core.tasks.links.task import WORSE_THAN_CHANCE
from core.views.blocks import Text
from tests.helpers import random_bibliography


def recipe_of(folder, relations, **settings):
    """`relations` maps (name, source, target) to the links' two ends. The first is predicted."""
    tables = []
    for (name, source, target), ends in relations.items():
        pd.DataFrame({"from": ends[0], "to": ends[1]}).to_csv(folder / f"{name}.csv", index=False)
        nodes = {"from": source, "to": target}
        tables.append({"file": f"{name}.csv", "nodes": nodes, "relation": name})
    settings = {"relation": tables[0]["relation"], "epochs": 5} | settings
    content = {"model": "paths", "data": {"tables": tables}, "settings": settings}
    return check_recipe(content).located(folder)


def random_authors(team_sizes, authors=300, seed=0):
    rng = np.random.default_rng(seed)
    teams = [rng.choice(authors, size, replace=False) for size in team_sizes]
    papers = np.repeat(np.arange(len(teams)), team_sizes)
    return {("writes", "author", "paper"): (np.concatenate(teams), papers)}


@pytest.mark.parametrize(
    ("team_sizes", "settings"),
    [
        ([3] * 600, {}),
        ([3] * 600, {"structures": ["APAP", "APAPAP"], "damping": 1.0}),
        ([1, 2, 3] * 200, {"structures": ["APAP", "APAPAP"], "damping": 0.0}),
    ],
)
def test_a_target_that_lacks_a_link_does_not_give_it_away(tmp_path, team_sizes, settings):
    run = core.train(recipe_of(tmp_path, random_authors(team_sizes), **settings))
    results = run.evaluation
    assert results.test == pytest.approx(results.baselines["chance"])
    assert {one.verdict for one in results.structures} == {"noise"}
    assert Text(WORSE_THAN_CHANCE, "info") in view_of(OpenedRun(run), "results", {}).blocks


def test_one_to_one_links_score_at_chance_and_all_candidates_tie(tmp_path):
    relations = {("owns", "person", "car"): (np.arange(40), np.arange(40))}
    run = core.train(recipe_of(tmp_path, relations))
    assert run.evaluation.test["hit@10"] == pytest.approx(10 / 40)
    model = explainer(run)
    said = about_pair(model, model.reasons(0, 1))
    assert said.endswith("It shares that place with 38 other cars. No path joins the two.")


def test_a_real_pattern_is_still_found_where_all_degrees_are_equal(tmp_path):
    ((key, (authors, papers)),) = random_authors([3] * 600, authors=10).items()
    in_teams = authors + 10 * (papers % 30)
    results = core.train(recipe_of(tmp_path, {key: (in_teams, papers)})).evaluation
    assert results.test["mrr"] > 5 * results.baselines["chance"]["mrr"]
    assert "useful" in [one.verdict for one in results.structures]


def test_a_count_that_only_mirrors_the_degree_is_not_useful(tmp_path):
    links = random_authors([3] * 590 + [100] * 10)
    results = core.train(recipe_of(tmp_path, links, structures=["APAP", "APAPAP"])).evaluation
    assert results.degree_weight > 0
    assert "useful" not in [one.verdict for one in results.structures]


def test_only_terms_that_grow_with_the_targets_degree_are_bounded():
    network = random_bibliography(0, authors=12, papers=20, density=0.3)
    links = split_links(network, PathSettings(relation="writes")).links
    texts = ["PAPA", "PCPA", "P{AP & TP}A"]
    terms = Terms([parse_beside(text, links) for text in texts], np.ones(3))
    assert terms.lowest_weights(links).tolist() == [0, 0, 0, 0]
    turned = PathSettings(relation="writes", source="author")
    links = split_links(network, turned).links
    terms = Terms([parse_beside(text, links) for text in ["APCP", "APAP"]], np.ones(2))
    assert terms.lowest_weights(links).tolist() == [-np.inf, 0, 0]


def notes_on(folder, relations, **settings):
    notes = Notes()
    problem = define_problem(prepare(recipe_of(folder, relations, **settings)), notes)
    return problem.settings.structures, notes


def random_pairs(count, seed, nodes=120):
    return np.random.default_rng(seed).integers(nodes, size=(2, count))


@pytest.mark.parametrize("target", ["item", "client"])
@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(("copied", "others"), [(400, 0), (400, 100), (50, 0)])
def test_a_partial_copy_is_flagged_with_a_remedy_and_never_suggested(
    tmp_path, target, is_reversed, copied, others
):
    links = random_pairs(500, 0)
    copy = np.hstack([links[:, :copied], random_pairs(others, 1)])
    relations = {("pays", "client", target): links}
    if is_reversed:
        relations["billed", target, "client"] = copy[::-1]
    else:
        relations["billed", "client", target] = copy
    directed = target == "client"
    suggested, notes = notes_on(tmp_path, relations, directed=directed)
    assert not any("billed" in text for text in suggested)
    assert any("leave out 'billed'" in remark for remark in notes.remarks)
    text = f"C[billed]{target[0].upper()}"
    _, notes = notes_on(tmp_path, relations, directed=directed, structures=[text])
    (warning,) = notes.warnings
    assert warning.startswith(f"{text} all but repeats")
    assert notes.fixes[warning][0].label == "Leave it out"


def test_a_partial_copy_through_another_type_is_flagged_also_within_a_structure(tmp_path):
    clients, items = random_pairs(500, 0)
    relations = {
        ("pays", "client", "item"): (clients, items),
        ("gets", "client", "receipt"): (clients[:300], np.arange(300)),
        ("lists", "receipt", "item"): (np.arange(300), items[:300]),
    }
    texts = ["CRI", "CIRCI", "CICI"]
    _, notes = notes_on(tmp_path, relations, structures=texts)
    assert [warning.split()[0] for warning in notes.warnings] == texts[:2]
    assert not any("CRI" in text or "IRC" in text for text in notes_on(tmp_path, relations)[0])


@pytest.mark.parametrize("nodes", [120, 20])
def test_a_wider_relation_is_no_copy_and_neither_is_a_dense_one(tmp_path, nodes):
    links = random_pairs(500, 0, nodes)
    views = np.hstack([links, random_pairs(2000, 1, nodes)])
    relations = {("pays", "client", "item"): links, ("views", "client", "item"): views}
    assert not notes_on(tmp_path, relations, structures=["C[views]I"])[1].warnings
