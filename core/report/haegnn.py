"""What a report says of a HAEGNN run: what mattered, and named examples."""

import pandas as pd

from ..figures import results
from ..graphs.haegnn.explanations import GraphExplainer
from ..graphs.structures.description import in_words
from ..graphs.structures.parsing import parse_structure
from ..narration import insights, sentences, walkthrough
from ..runs.run import Run
from .findings import CHOSEN, draw_examples, how_it_works, map_section
from .page import Section


def findings(run: Run, explainer: GraphExplainer) -> list[Section]:
    problem, predictions = explainer.problem, explainer.predictions
    structures = results.structure_table(run.evaluation)
    meanings = [
        f"{text}: {in_words(parse_structure(text, problem.network, None), problem.network)}."
        for text in structures["structure"]
    ]
    mattered = [
        sentences.about_structures(structures, problem.target),
        sentences.about_small_weights(structures) if "scl" in problem.settings.layers else None,
    ]
    if problem.task == "classification":
        tested = predictions[predictions["part"] == "test"]
        nodes, opening = draw_examples(tested["label"] == tested["prediction"]), CHOSEN
        matrix = results.confusion_matrix(explainer.tables["confusion"].iloc[:30, :30])
        detail = Section("What is mistaken for what", figures=[matrix])
    else:
        nodes = draw_examples(pd.Series(True, predictions.index))
        opening = "They were drawn at random. Without labels, no answer can be called wrong."
        detail = Section("The groups that it found", table=explainer.tables["groups"])
    examples = [
        insights.about_prediction(
            predictions.iloc[node], explainer.without_each_structure(node), problem.task
        )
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
        how_it_works(walkthrough.graph_steps(explainer, nodes[0])),
        detail,
        map_section(run, problem.embedded(explainer.tables)),
    ]
