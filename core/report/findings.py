"""The part of a report that only one model has: what mattered, and named examples."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis.projection import principal_components
from ..figures import results
from ..figures.attention import distance_curves, history_heatmap
from ..figures.colourings import colouring
from ..figures.embeddings import point_cloud
from ..graphs.haegnn.explanations import GraphExplainer
from ..graphs.structures.description import in_words
from ..graphs.structures.parsing import parse_structure
from ..narration import insights, sentences, walkthrough
from ..runs.run import Run
from ..sequences.evaluation.problem import CUTOFF
from ..sequences.sasrec.explanations import SequenceExplainer
from ..sequences.sasrec.patterns import patterns
from ..wording import counted, listed, named
from .page import Section

MAP_POINTS, DRAWN_STEPS = 4000, 12
CHOSEN = (
    "They were drawn at random from the test: up to three that went well, and one that did not."
)


def about_nodes(run: Run, explainer: GraphExplainer) -> list[Section]:
    problem, predictions = explainer.problem, explainer.predictions
    structures = pd.DataFrame(run.results["structures"])
    meanings = [
        f"{text}: {in_words(parse_structure(text, problem.network, None), problem.network)}."
        for text in structures["structure"]
    ]
    mattered = [
        sentences.about_structures(structures, problem.target),
        sentences.about_small_weights(structures) if "scl" in problem.settings.layers else None,
    ]
    if "label" in predictions:
        tested = predictions[predictions["part"] == "test"]
        nodes, opening = _examples(tested["label"] == tested["prediction"]), CHOSEN
        matrix = results.confusion_matrix(explainer.tables["confusion"].iloc[:30, :30])
        detail = Section("What is mistaken for what", figures=[matrix])
    else:
        nodes = _examples(pd.Series(True, predictions.index))
        opening = "They were drawn at random. Without labels, no answer can be called wrong."
        detail = Section("The groups that it found", table=explainer.tables["groups"])
    examples = [
        insights.about_prediction(predictions.iloc[node], explainer.without_each_structure(node))
        for node in nodes
    ]
    return [
        Section(
            "What mattered",
            [*filter(None, mattered)],
            meanings,
            [results.structure_bars(structures)],
        ),
        Section("Examples", [opening], examples),
        _how_it_works(walkthrough.graph_steps(explainer, nodes[0])),
        detail,
        _map(run, predictions, predictions["prediction"], explainer.classes, problem.target),
    ]


def about_histories(run: Run, explainer: SequenceExplainer) -> list[Section]:
    histories, cases = explainer.histories, explainer.problem.cases("test")
    ranks, names = run.table("results", "predictions")["rank"], histories.items["name"].to_numpy()
    examples, shown = [], []
    for case in _examples(ranks <= CUTOFF):
        shown.append(history := histories.item_of[cases.starts[case] : cases.ends[case]])
        place = (
            f"in place {ranks[case]:,.0f}"
            if np.isfinite(ranks[case])
            else "nowhere, as it was not new"
        )
        examples.append(
            f"User {named(histories.users['id'].iloc[cases.users[case]])} last had "
            f"{listed(map(named, names[history[-3:]]))}. "
            f"{insights.about_recommendations(explainer.with_reasons(history))} "
            f"What came next was {named(names[cases.targets[case]])}, which it had {place}."
        )
    table = results.breakdown_table(run.table("results", "breakdown"), "item popularity", "hit@10")
    bars = results.grouped_bars(table, "Right within ten guesses", ".0%")
    mattered = Section(
        "What mattered",
        ["The bars part the test by how popular the true next item is."],
        figures=[bars],
    )
    inside = []
    if explainer.settings.blocks:
        found, attention = patterns(explainer), explainer.attention(shown[0])
        mattered.paragraphs.insert(0, insights.about_distances(found.by_distance, 0, found.users))
        mattered.figures.insert(0, distance_curves(found.by_distance))
        weights = attention.of(-1, None)[-DRAWN_STEPS:, -DRAWN_STEPS:]
        heatmap = history_heatmap(weights, attention.items["name"].tail(DRAWN_STEPS))
        inside.append(
            Section("Where the last block looks, in the first example", figures=[heatmap])
        )
    return [
        mattered,
        Section("Examples", [CHOSEN], examples),
        _how_it_works(walkthrough.sequence_steps(explainer, shown[0])),
        *inside,
        _map(run, histories.items, histories.items["category"], [], "item"),
    ]


def _examples(went_well: pd.Series) -> list[int]:
    shuffled = went_well.sample(frac=1, random_state=0)
    return [*shuffled.index[shuffled][:3], *shuffled.index[~shuffled][:1]]


def _how_it_works(steps: list[walkthrough.Step]) -> Section:
    return Section("How it works, on the first example", drawing=Markup(walkthrough.as_html(steps)))


def _map(
    run: Run, things: pd.DataFrame, values: pd.Series, classes: list[str], kind: str
) -> Section:
    flat, (groups, order) = (
        principal_components(run.array("embeddings"), 2, MAP_POINTS),
        colouring(values, classes),
    )
    points = (
        things.assign(group=groups).take(flat.rows).assign(x=flat.points[:, 0], y=flat.points[:, 1])
    )
    sampled = f", a random sample of {len(things):,}" if len(points) < len(things) else ""
    said = f"The dots are {counted(len(points), kind)}{sampled}. Like ones lie close."
    return Section(
        "A map", [said], figures=[point_cloud(points, order, None).update_layout(dragmode="zoom")]
    )
