"""Each step is computed again from the numbers that a browser gets, up to the model's answer."""

import json

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from core.data.networks.similarity.counts import count_instances
from core.data.networks.structures.parsing import parse_path
from core.models.haegnn.views.steps.walk import graph_steps
from core.models.paths.views.steps import link_steps
from core.models.sasrec.attention import Inside
from core.models.sasrec.views.steps.walk import sequence_steps
from core.runs.load import explainer
from core.views.walkthroughs.counting import Counting
from core.views.walkthroughs.steps import as_content
from tests.helpers import (
    finished_run,
    graph_recipe,
    link_recipe,
    random_bibliography,
    sequence_recipe,
    with_brands,
)

OPERATIONS = {
    "product": lambda f, a, b: f[0] * a @ b,
    "sum": lambda f, *terms: sum(factor * term for factor, term in zip(f, terms, strict=True)),
    "times": lambda f, a, b: a * b,
    "quotient": lambda f, a, b: (a / b).nan_to_num(0, 0, 0),
    "transpose": lambda f, a: a.T,
    "part": lambda f, a: a[int(f[0]) :, int(f[1]) :],
    "join": lambda f, *parts: torch.cat(parts, dim=1),
    "relu": lambda f, a: a.relu(),
    "elu": lambda f, a: F.elu(a),
    "leaky": lambda f, a: F.leaky_relu(a, 0.2),
    "sigmoid": lambda f, a: a.sigmoid(),
    "arcsinh": lambda f, a: a.asinh(),
    "rsqrt": lambda f, a: a.rsqrt(),
    "mask": lambda f, a: a.masked_fill(torch.ones_like(a).triu(1) > 0, -torch.inf),
    "softmax": lambda f, a: a.softmax(dim=1),
    "standardise": lambda f, a: F.layer_norm(a, a.shape[1:]),
    "unit": lambda f, a: F.normalize(a),
}


def recomputed(steps):
    """By step, its last matrix, from nothing but the given numbers. All others are checked too."""
    content = json.loads(json.dumps(as_content(steps), allow_nan=False))
    found = []
    for matrix in content["matrices"]:
        shown = matrix["values"]
        if shown is not None:
            cells = [-np.inf if x is None else x for row in shown for x in row]
            shown = torch.tensor(cells, dtype=torch.float64).reshape(matrix["shape"])
        if matrix["operation"] == "given":
            found.append(shown)
            continue
        inputs = (found[place] for place in matrix["inputs"])
        values = OPERATIONS[matrix["operation"]](matrix["factors"], *inputs)
        found.append(values[: matrix["shape"][0], : matrix["shape"][1]])
        if shown is not None:
            torch.testing.assert_close(found[-1], shown, atol=1e-3, rtol=1e-3)
    lasts = (step["pictures"][-1].get("matrix") for step in content["steps"])
    return [None if place is None else found[place].numpy() for place in lasts]


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["blend=false", "heads=2", "positions=sinusoidal", "shared_embedding=false"],
        ["blend=false", "residuals=false", "blocks=1"],
        ["blocks=0", "max_length=3"],
    ],
)
def test_sasrecs_steps_end_at_its_recommendations(folder, settings):
    model = explainer(finished_run(sequence_recipe(folder, None, *settings)))
    history = model.history(3)[-5:]
    steps = sequence_steps(model, history)
    found = model.recommend(history, 5)
    results = recomputed(steps)
    np.testing.assert_allclose(results[-1].ravel()[:5], found["score"], atol=2e-3)
    assert list(steps[-1].pictures[-1].rows[:5]) == list(found["name"])
    assert [step.title for step in steps].index("The final scores") == len(steps) - 1
    shares = [one for one, s in zip(results, steps, strict=True) if "become attention" in s.title]
    for block, last_head in enumerate(shares):
        np.testing.assert_allclose(
            last_head, Inside(model).attention(history).weights[block, -1], atol=1e-3
        )


def test_the_earlier_items_are_computed_and_drawn_as_one_row(folder):
    model = explainer(finished_run(sequence_recipe(folder, None)))
    history = model.history(3)
    steps = sequence_steps(model, history, drawn=2)
    earlier = f"{len(model.window(history)) - 2} earlier items"
    items = steps[0].pictures[0]
    (gathering,) = (step for step in steps if step.title == "Each item gathers")
    shares, _, contents = gathering.pictures[:3]
    assert items.rows[0] == earlier
    assert items.rows == contents.rows == shares.columns
    gathered = next(one for one in gathering.pictures[3:] if "gathers" in str(one.title))
    width = model.settings.dim // model.settings.heads
    mixed = shares.values[-1] @ contents.values[:, :width]
    np.testing.assert_allclose(mixed, gathered.values[-1, :width], atol=1e-6)
    scores = recomputed(steps)[-1].ravel()[:5]
    np.testing.assert_allclose(scores, model.recommend(history, 5)["score"], atol=2e-3)


def test_with_features_and_a_single_item(folder):
    model = explainer(finished_run(with_brands(folder, "epochs=1")))
    history = model.history(0)[:1]
    scores = recomputed(sequence_steps(model, history))[-1].ravel()[:5]
    np.testing.assert_allclose(scores, model.recommend(history, 5)["score"], atol=2e-3)


@pytest.mark.parametrize(
    "settings",
    [[], ["preset=paper", "blend=false"], ['layers=["cal", "scl", "scl"]', "neighbours=3"]],
)
def test_haegnns_steps_end_at_its_probabilities(folder, settings):
    model = explainer(finished_run(graph_recipe(folder, *settings)))
    for node, structure in ((0, 0), (77, 1)):
        steps = graph_steps(model, node, structure)
        results = recomputed(steps)
        expected = np.sort(model.inference.probabilities[node])[::-1]
        np.testing.assert_allclose(results[-1].ravel(), expected, atol=2e-3)
        assert steps[-1].pictures[-1].rows[0] == model.predictions["prediction"][node]
        outputs = [results[n - 1] for n, step in enumerate(steps) if "answer so far" in step.title]
        assert len(outputs) == len(model.problem.settings.layers)
        for layer, output in enumerate(outputs):
            np.testing.assert_allclose(output[0], model.output(layer)[node], atol=2e-3)


def test_without_labels_the_steps_end_at_the_nodes_group(folder):
    model = explainer(finished_run(graph_recipe(folder, labelled=False)))
    steps = graph_steps(model, 5)
    likeness = recomputed(steps)[-1].ravel()
    np.testing.assert_allclose(likeness, np.sort(model.inference.scores[5])[::-1][:8], atol=2e-3)
    assert model.predictions["prediction"][5] in steps[-1].sentence


@pytest.mark.parametrize("text", ["APA", "APCPA", "APA(C)PA", "A{PAP & PCP}A", "APC"])
def test_the_tables_of_links_multiply_into_the_commuting_matrix(text):
    network = random_bibliography(0)
    structure = parse_path(text, network, None)
    counts = count_instances(structure, network)
    source = int(counts.row_work.argmax())
    row = counts.rows(np.array([source]))
    counting = Counting(structure, network, counts, source, row.indices[:3])
    np.testing.assert_allclose(recomputed(list(counting.steps()))[-1][0], row.data[:3], rtol=1e-5)
    assert (counting.among_these.values <= row.data[:3] + 1e-6).all()
    assert counting.among_these.values.sum() >= len(counting.instances) > 0


def test_the_steps_of_paths_end_at_the_likeliest_links(folder):
    model = explainer(finished_run(link_recipe(folder, 'structures=["DGDI", "D{G & SD}I"]')))
    results = recomputed(link_steps(model, 3))
    likeliest = model.likeliest(3, 4)
    np.testing.assert_allclose(results[-1].ravel(), likeliest["score"], atol=2e-3)
    assert np.isclose(results[1][0, 0], results[2][0], rtol=1e-3).any()
