"""One source through a model of paths, from real paths to the ranking of some targets."""

import numpy as np

from ....data.networks.structures.structure import inner_types
from ....views.figures.networks import MOST_STACKED, instance_drawing
from ....views.walkthroughs.matrices import applied, given, product, quotient, side_by_side, total
from ....views.walkthroughs.steps import Step, labels
from ....wording import named, plural
from ..explanations import PathExplainer

SHOWN_TARGETS = 4


def link_steps(explainer: PathExplainer, source: int, target: int | None = None) -> list[Step]:
    """The source must have a candidate. Without a `target`, the likeliest is followed."""
    likeliest = explainer.likeliest(source, SHOWN_TARGETS)
    target = int(likeliest.index[0]) if target is None else target
    also = ""
    if target not in likeliest.index:
        likeliest = explainer.choices.take([*likeliest.index, target])
        also = " The last row is the one that was asked about."
        if explainer.reasons(source, target).is_known:
            also += " It is linked already, and so is no candidate."
    each = [explainer.reasons(source, other) for other in likeliest.index]
    targets = labels(likeliest["name"])
    texts = labels(explainer.problem.settings.structures)
    name = named(explainer.sources["name"].iloc[source])
    kind = explainer.links.question.target
    all_counts = np.array([one.parts["count"] for one in each])
    counts = given(all_counts[:, :-1], "Damped counts", targets, texts)
    means = given(explainer.terms.means, "Each structure's mean", ["Mean"], texts)
    relative = quotient(counts, means).called("Compared with the mean")
    terms = applied("arcsinh", relative).called("Evened out")
    degrees = given(np.log1p(all_counts[:, -1:]), "Links so far", targets, ["log(1 + degree)"])
    joined = side_by_side(terms, degrees).called("All terms")
    weights = given(explainer.weights[:, None], "Learned weights", [*texts, "Degree"], ["Weight"])
    scores = product(joined, weights).called("Scores", columns=["Score"])
    return [
        *_following(explainer, source, target),
        Step(
            "score",
            "Every structure is counted",
            f"Each row is one of the {plural(kind)} that the model likes best for {name}, and each "
            "column a structure, or kind of path. A number adds up the weights of all such paths "
            f"between the two.{also}",
            [counts],
        ),
        Step(
            "score",
            "The counts are made comparable",
            "Each count is divided by what is usual for its structure. A curve then flattens the "
            "large ones, so that a hundred paths do not count a hundred times as much as one.",
            [counts, "÷", means, "=", relative, "→", terms],
            "x = arcsinh(count / mean)",
        ),
        Step(
            "score",
            "The terms are weighed and added",
            f"Each column is called a term. One more says how many links the {kind} has already, "
            "its degree. Each term is multiplied by a weight that training has learned. "
            f"The highest score of a new link is the model's "
            f"answer: {named(targets[0])}.{also}",
            [joined, "×", weights, "=", scores],
            "score = Σ weight × x + weight × log(1 + degree)",
        ),
    ]


def _following(explainer: PathExplainer, source: int, target: int) -> list[Step]:
    """The paths of the structure that adds most, if any joins the two."""
    reasons = explainer.reasons(source, target)
    parts = reasons.parts.iloc[:-1].query("count > 0")
    if parts.empty:
        return []
    place = int(parts.index[int(parts["contribution"].argmax())])
    structure = explainer.terms.structures[place]
    text = parts["reason"][place]
    nodes, table = explainer.paths(reasons, place, MOST_STACKED)
    inside = table.iloc[:, 1 : 1 + len(inner_types(structure))].to_numpy()
    rows = labels((", ".join(names) or "The direct link" for names in inside), 44)
    shown = given(table["weight"].to_numpy()[:, None], "The strongest paths", rows, ["Weight"])
    ones = given(np.ones(len(rows)))
    rest = max(parts["count"][place] - table["weight"].sum(), 0)
    others = given(
        rest * (rest > 1e-5 * parts["count"][place]), "All other paths", ["Together"], ["Weight"]
    )
    count = total(product(ones, shown), others).called("Damped count", rows=[text])
    sentence = explainer.results.structures[place].sentence
    return [
        Step(
            "paths",
            "A structure is followed",
            f"A kind of path is called a structure, and is written by the letters of its stops. "
            f"{text} leads {sentence[0].lower()}{sentence[1:]}. These are its "
            f"strongest paths to {named(explainer.choices['name'].iloc[target])}.",
            [instance_drawing(structure, explainer.network, nodes)],
        ),
        Step(
            "hubs",
            "Paths through hubs count for less",
            "A link says less if its two ends are hubs, which have many other links. So it is "
            "damped: divided by a number that grows with those. A path's "
            "weight is the product of its damped links, and the weights add up to the count.",
            [shown, "+", others, "=", count],
            f"damped link = link / (degree × degree)^{explainer.problem.settings.damping:g}",
        ),
    ]
