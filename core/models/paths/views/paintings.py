"""The reasons for a node's likeliest new link, to be painted on the network in Explore."""

from ....data.exploring.adjacency import Node
from ....data.exploring.examples import paths_of
from ....views.explore.explored import Influence, Painting
from ....views.sentences.reasons import signed
from ....wording import named
from ..explanations import PathExplainer

MOST_STRUCTURES = 3
PATHS_OF_EACH = 3
HOW_TO_READ = (
    "These are the strongest real paths between the two. Each has its share of what its structure "
    "adds to the score, and a link is as wide as all the drawn paths through it together."
)


def painted_reasons(explainer: PathExplainer, node: Node) -> Painting:
    name = f"the {node.kind} {named(explainer.sources['name'].iat[node.row])}"
    likeliest = explainer.likeliest(node.row, 1)
    if likeliest.empty:
        return Painting(f"No link is left for {name}.", "", [])
    target = int(likeliest.index[0])
    reasons = explainer.reasons(node.row, target)
    parts = reasons.parts.iloc[:-1].query("count > 0")
    influences = []
    for place in parts["contribution"].abs().nlargest(MOST_STRUCTURES).index:
        text, count, contribution = parts.loc[place, ["reason", "count", "contribution"]]
        instances, table = explainer.paths(reasons, place, PATHS_OF_EACH)
        for rows, (*names, weight) in zip(instances, table.to_numpy(), strict=True):
            share = contribution * weight / count
            title = f"Through {', '.join(names[1:-1]) or 'a direct link'} ({text}): {signed(share)}"
            influences.append(
                Influence(share, title, paths_of(explainer.terms.structures[place], rows))
            )
    said = f"The likeliest new link of {name} is to {named(likeliest['name'].iat[0])}."
    if not influences:
        return Painting(
            f"{said} No path speaks for it, only the links that it has already.", "", []
        )
    return Painting(said, HOW_TO_READ, influences, is_signed=True)
