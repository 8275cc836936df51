"""What a report says of a HAEGNN run: what mattered, and named examples."""

import pandas as pd

from ..models.haegnn.explanations import GraphExplainer
from ..models.haegnn.views.steps.walk import graph_steps
from ..runs.run import Run
from ..views.figures import results
from ..views.figures.reasons import waterfall
from ..views.sentences import insights
from ..views.sentences.reasons import about_node, node_bars
from ..views.sentences.structures import about_grounds, about_small_weights, about_verdicts
from ..wording import named
from .findings import CHOSEN, draw_examples, how_it_works, map_section
from .page import Section


def findings(run: Run, explainer: GraphExplainer) -> list[Section]:
    problem, predictions = explainer.problem, explainer.predictions
    judged = explainer.structures
    structures = results.structure_table(judged)
    verdicts = [
        f"{one.structure} ({one.verdict}): {one.sentence}. {about_grounds(one, problem.target)}"
        for one in judged
    ]
    mattered = [
        about_verdicts(judged, problem.target),
        about_small_weights(judged) if "scl" in problem.settings.layers else None,
    ]
    if (changes := explainer.attention_changes) is not None:
        mattered.append(insights.about_even_attention(changes))
    figures = [results.structure_bars(structures)]
    if problem.task == "classification":
        figures.insert(0, results.vote_bars(structures))
        tested = predictions[predictions["part"] == "test"]
        nodes, opening = draw_examples(tested["label"] == tested["prediction"]), CHOSEN
        matrix = results.confusion_matrix(explainer.tables["confusion"])
        detail = Section("What is mistaken for what", figures=[matrix])
    else:
        nodes = draw_examples(pd.Series(True, predictions.index))
        opening = "They were drawn at random. Without labels, no answer can be called wrong."
        detail = Section("The groups that it found", table=explainer.tables["groups"])
    examples = [_example(explainer, node) for node in nodes]
    first = explainer.why.of_node(nodes[0])
    reasons = waterfall(
        node_bars(first, "way"), f"The first example's lead for {named(first.answer)}"
    )
    return [
        Section("Examples", [opening], examples, [reasons]),
        Section("What mattered", [*filter(None, mattered)], verdicts, figures),
        map_section(run, problem.embedded(explainer.tables)),
        how_it_works(graph_steps(explainer, nodes[0]), "the first example"),
        detail,
    ]


def _example(explainer: GraphExplainer, node: int) -> str:
    own = explainer.predictions.iloc[node]
    why = about_node(explainer.why.of_node(node), own)
    if not own["evidence"]:
        return why
    return f"{why} {insights.about_prediction(own, pd.DataFrame(), explainer.problem.task)}"
