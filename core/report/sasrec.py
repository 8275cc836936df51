"""What a report says of a SASRec run: what mattered, and named examples."""

import numpy as np

from ..analysis.results import NextItemResults
from ..models.sasrec.explanations import SequenceExplainer
from ..models.sasrec.patterns import patterns
from ..models.sasrec.views.steps import USUAL_ITEMS, sequence_steps
from ..runs.run import Run
from ..tasks.next_item.problem import CUTOFF
from ..views.figures import results
from ..views.figures.attention import distance_curves, history_heatmap
from ..views.sentences import insights
from ..views.sentences.blending import about_baskets, about_features
from ..views.sentences.glossary import method_names
from ..views.sentences.reasons import about_recommendation
from ..wording import listed, named
from .findings import CHOSEN, draw_examples, how_it_works, map_section
from .page import Section

DRAWN_STEPS = 12


def findings(run: Run, explainer: SequenceExplainer) -> list[Section]:
    histories, cases = explainer.histories, explainer.problem.cases("test")
    ranks, names = (
        run.table("results", "predictions")["rank"],
        histories.known_items["name"].to_numpy(),
    )
    examples, shown = [], []
    came = (
        "Its best guess of the next basket was" if histories.has_baskets else "What came next was"
    )
    # Of a basket, the item that was ranked highest stands for it.
    of_each_user = ranks.groupby(cases.users).idxmin()
    for case in draw_examples(ranks[of_each_user] <= CUTOFF):
        shown.append(history := histories.item_of[cases.starts[case] : cases.ends[case]])
        place = (
            f"in place {ranks[case]:,.0f}"
            if np.isfinite(ranks[case])
            else "nowhere, as it was not new"
        )
        examples.append(
            f"User {named(histories.users['id'].iloc[cases.users[case]])} last had "
            f"{listed(map(named, names[history[-3:]]))}. "
            f"{_first_guess(explainer, history)} "
            f"{came} {named(names[cases.targets[case]])}, which it had {place}."
        )
    breakdown, methods = run.table("results", "breakdown"), method_names(run.evaluation)
    table = results.breakdown_table(breakdown, "item popularity", "hit@10", methods)
    bars = results.grouped_bars(table, "Right within ten guesses", ".0%")
    mattered = Section(
        "What mattered",
        ["The bars divide the test cases by how popular the true next item is."],
        figures=[bars],
    )
    if histories.features:
        mattered.paragraphs.append(about_features(breakdown, None))
    inside = []
    if explainer.settings.blocks:
        found, attention = patterns(explainer), explainer.attention(shown[0])
        mattered.paragraphs.insert(0, insights.about_distances(found.by_distance, 0, found.users))
        mattered.paragraphs.insert(
            1, insights.about_even_attention(explainer.attention_changes or 0)
        )
        mattered.figures.insert(0, distance_curves(found.by_distance))
        weights = attention.of(-1, None)[-DRAWN_STEPS:, -DRAWN_STEPS:]
        heatmap = history_heatmap(weights, attention.items["name"].tail(DRAWN_STEPS))
        inside.append(
            Section("Where the last block looks, in the first example", figures=[heatmap])
        )
    return [
        *_baskets(run),
        Section("Examples", [CHOSEN], examples),
        mattered,
        map_section(run, explainer.problem.embedded({})),
        how_it_works(
            sequence_steps(explainer, shown[0][-USUAL_ITEMS:]),
            "the last items of the first example",
        ),
        *inside,
    ]


def _baskets(run: Run) -> list[Section]:
    evaluation = run.evaluation
    if not isinstance(evaluation, NextItemResults) or not evaluation.baskets:
        return []
    table = results.basket_table(baskets := run.table("results", "baskets"), evaluation, "all")
    table = table.rename(columns={"with_a_hit": "customers with a hit"})
    return [
        Section("Customer by customer", [about_baskets(evaluation.baskets, baskets)], table=table)
    ]


def _first_guess(explainer: SequenceExplainer, history: np.ndarray) -> str:
    found = explainer.recommend(history, 1)
    if found.empty:
        return insights.about_recommendations(found)
    name, parts = found["name"].iloc[0], explainer.why(history, found.index[0])
    return f"The first guess is {named(name)}. {about_recommendation(parts, name, None)}"
