"""Answers for every node, also of a network that has grown since the training."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from ...errors import InputError, offer
from ...learning.cores import CPU
from ...learning.predict_options import PredictOptions
from ...learning.trained import Trained
from ...tasks.classification.metrics import f1_scores
from .inference import Inference
from .problem import GraphProblem
from .training import GraphTraining

OWN_COLUMNS = ["id", "name", "prediction", "confidence"]


def run_on(inference: Inference, problem: GraphProblem) -> Trained:
    """What the trained model gives on another problem, as if training had stored it."""
    trained = inference.trained
    task = GraphTraining(problem, CPU)
    task.module.eval().load_state_dict(trained.weights)
    with torch.no_grad():
        arrays = task.layer_arrays()
    tables = {name: table for name, table in inference.tables.items() if name != "without"}
    if problem.task == "embedding":
        tables["centres"] = pd.DataFrame(inference.readout[0])
    return replace(
        trained,
        array=lambda name: arrays[name] if name in arrays else trained.array(name),
        tables=lambda: tables,
        is_as_tested=False,
    )


def for_nodes(
    inference: Inference, predictions: pd.DataFrame, options: PredictOptions
) -> pd.DataFrame:
    """The table that `predict` writes. A node without evidence gets no confidence."""
    options.refuse_those_of_histories()
    problem = inference.problem
    table = predictions.reindex(columns=OWN_COLUMNS)
    classes = problem.classes(inference.tables)
    table["confidence"] = table["confidence"].where(predictions["evidence"])
    if problem.task == "classification":
        names = [f"{name} (class)" if name in OWN_COLUMNS else name for name in classes]
        table = pd.concat([table, pd.DataFrame(inference.probabilities, columns=names)], axis=1)
    is_wanted = options.allows(table)
    if options.new_only:
        if problem.trained is None:
            what = "No node is new, since no files were given."
            raise InputError("--new-only", what, "Give the files with the new nodes.")
        is_wanted &= np.arange(len(table)) >= len(problem.trained.nodes)
    if options.kept:
        is_wanted &= _is_put_in(inference, classes, "--category", options.kept)
    if options.left_out:
        is_wanted &= ~_is_put_in(inference, classes, "--not-category", options.left_out)
    return table[is_wanted].reset_index(drop=True)


def _is_put_in(
    inference: Inference, classes: list[str], flag: str, wanted: tuple[str, ...]
) -> np.ndarray:
    for name in wanted:
        if name not in classes:
            raise InputError(flag, f"No class is '{name}'.", offer(name, classes))
    decided = inference.decide(inference.scores)
    return np.asarray(decided[:, [classes.index(name) for name in wanted]].any(axis=1))


def backtest(inference: Inference, outcomes: pd.DataFrame) -> dict[str, dict[str, float]]:
    """The scores on newly labelled nodes. A label that the run never saw counts as a miss."""
    problem = inference.problem
    classes = pd.Index(problem.labels.classes)
    known = outcomes[outcomes["answer"].isin(classes)] if problem.settings.classes else outcomes
    if problem.settings.first_label:
        known = known.drop_duplicates("id")
    rows = pd.Index(problem.nodes["id"]).get_indexer(pd.Index(known["id"]))
    nodes, places = np.unique(rows, return_inverse=True)
    if not len(nodes):
        return {}
    labels = classes.append(pd.Index(known["answer"])).unique()
    truth, given = np.zeros((2, len(nodes), len(labels)), bool)
    truth[places, labels.get_indexer(pd.Index(known["answer"]))] = True
    given[:, : len(classes)] = inference.decide(inference.scores)[nodes]
    scores = f1_scores(truth, given)
    return {"model": {"cases": len(nodes)} | scores}
