"""Whether HAEGNN's reasons are the true ones: `python -m benchmarks.reasons DATA`.

For test nodes, the features of five other nodes are blanked, and the model is run again.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import core
from core.models.nodes.explanations import GraphExplainer
from core.recipes.recipe import load_recipe, with_overrides
from core.runs.load import explainer
from core.workspace.samples import FOLDER

from .graphs import public_recipe
from .harness import Targets

NODES = 100
BLANKED = 5


def margins_lost(opened: GraphExplainer, node: int, rng: np.random.Generator) -> dict[str, float]:
    reasons = opened.why.of_node(node)
    terms = pd.Series(reasons.attribution.by_node).drop(node)
    attended = opened.attention(node, max(opened.layers)).drop(node).index
    chosen = {
        "its top five": terms.nlargest(BLANKED).index,
        "the most attended": attended[:BLANKED],
        "neighbours at random": attended[rng.permutation(len(attended))][:BLANKED],
    }
    return {"claimed": terms.nlargest(BLANKED).sum()} | {
        name: reasons.margin - opened.why.what_if(reasons, list(nodes)).margin
        for name, nodes in chosen.items()
    }


def main(data: Path) -> None:
    targets = Targets()
    recipes = {
        name: load_recipe(FOLDER / name / "haegnn.toml") for name in ("bibliography", "movies")
    }
    recipes |= {name: public_recipe(data, name) for name in ("DBLP", "IMDB")}
    for name, recipe in recipes.items():
        with TemporaryDirectory() as folder:
            alone = with_overrides(recipe, ["blend=false"])
            opened = explainer(core.train(alone, folder, "cpu"))
            rng = np.random.default_rng(0)
            assert isinstance(opened, GraphExplainer)
            nodes = rng.permutation(opened.problem.split["test"])[:NODES]
            lost = pd.DataFrame([margins_lost(opened, node, rng) for node in nodes]).mean()
            print(name, lost.round(3).to_dict(), "attention_changes", opened.attention_changes)
        error = abs(lost["its top five"] / lost["claimed"] - 1)
        targets.at_most(f"{name}, measured against claimed, relative error", error, 0.2)
    targets.finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
