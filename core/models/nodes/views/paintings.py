"""A node's reasons and its attention, to be painted on the network in Explore."""

from ....data.exploring.adjacency import Node, Path, nodes_on
from ....data.exploring.examples import paths_of
from ....data.networks.similarity.instances import instance_nodes
from ....views.explore.explored import Influence, Painting
from ....views.sentences.reasons import capitalised, signed
from ....wording import named
from ..explanations import GraphExplainer
from ..reasons.reasons import Reasons
from . import sentences

MOST_WAYS = 8
MOST_ATTENDED = 12
READING_REASONS = (
    "The wider a link, the more the nodes at its far end count for or against the answer. One path "
    "to each is drawn. A dashed line stands for a way through further nodes."
)
READING_ATTENTION = (
    "The wider a line, the more attention the last layer gives to that neighbour. The lines are "
    "dashed, since the two are linked by a structure and not directly."
)


def painted_reasons(explainer: GraphExplainer, node: Node) -> Painting:
    reasons = explainer.why.of_node(node.row)
    ways = reasons.ways(MOST_WAYS).sort_values("contribution", key=abs, ascending=False)
    name = named(explainer.problem.nodes["name"].iat[node.row])
    said = f"{name} is put in {named(reasons.answer)}"
    if reasons.against:
        said += f" rather than {named(reasons.against)}"
    if ways.empty:
        return Painting(f"{said}. No link counts for or against that.", "", [])
    influences = []
    for way in ways.to_dict("records"):
        title = f"{capitalised(way['phrase'])} ({way['structure']}): {signed(way['contribution'])}"
        receiver, paths = _paths_to_middle(explainer, reasons, way["place"], way["middle"])
        beyond = None if receiver == node.row else Node(node.kind, receiver)
        influences.append(Influence(way["contribution"], title, paths, beyond))
    strongest = ways.iloc[0]
    said += (
        f". Its own features add {signed(reasons.own)} to that. Of its links, those through "
        f"{strongest['phrase']} count most ({signed(strongest['contribution'])})."
    )
    return Painting(said, READING_REASONS, influences, is_signed=True)


def painted_attention(explainer: GraphExplainer, node: Node) -> Painting:
    layer = max(explainer.layers)
    others = explainer.attention(node.row, layer).drop(node.row)
    name = explainer.problem.nodes["name"].iat[node.row]
    said = sentences.about_neighbours(
        name, others, "attention", explainer.layer_contribution(layer)
    )
    first = others.head(MOST_ATTENDED)[["name", "attention", "via"]]
    influences = [
        Influence(share, f"{other} ({via}): {share:.1%}", beyond=Node(node.kind, row))
        for row, other, share, via in first.itertuples()
    ]
    return Painting(said, READING_ATTENTION, influences)


def _paths_to_middle(
    explainer: GraphExplainer, reasons: Reasons, place: int, middle: int
) -> tuple[int, list[Path]]:
    """The node that receives through a middle, and the first half of one instance through it."""
    problem = explainer.problem
    structure = problem.structures[place]
    middles = reasons.middles(place)
    assert middles is not None
    receiver, senders = reasons.senders(place, middle, 1)
    if senders.empty:
        return receiver, []
    rows = middles.nodes[middle].tolist()
    fixed = dict(zip(middles.places, rows, strict=True))
    sender = int(senders.index[0])
    instances, _ = instance_nodes(structure, problem.network, receiver, sender, 1, fixed)
    stops = set(map(Node, middles.kinds, rows))
    halves = []
    for path in (path for instance in instances for path in paths_of(structure, instance)):
        reached = (length for length, one in enumerate(nodes_on(path)) if length and one in stops)
        halves.append(path[: next(reached, len(path))])
    return receiver, halves
