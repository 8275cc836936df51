"""The pictures of one structure, before any training."""

from contextlib import suppress
from dataclasses import dataclass

from ..data.networks.network import Network as Graph
from ..data.networks.similarity.pairs import most_alike
from ..data.networks.similarity.semsim import Similarity
from ..data.networks.structures.parsing import parse_path
from ..data.networks.structures.structure import Structure, as_text
from ..errors import InputError
from ..models.model import Appraises
from ..models.workbench import SimilarityWorkbench
from ..preparation import Prepared
from ..views.address import Address
from ..views.blocks import Block, Column, Steps, Table, View, heading
from ..views.controls import Pick, pick
from ..views.structures import diagram, real_instances
from ..views.walkthroughs.counting import Counting
from ..views.walkthroughs.steps import as_json
from ..wording import named, plural

MOST_ALIKE = 10


@dataclass(frozen=True)
class Likeness:
    """Who is most like one node, and what connects it to another."""

    who: Pick
    table: Table
    other: Pick
    instances: list[Block]


def structure_view(prepared: Prepared, address: Address) -> View:
    graph = prepared.data
    model = prepared.model
    if not isinstance(graph, Graph) or not isinstance(model, Appraises):
        raise InputError("Structures", "This data no longer has structures.")
    bench = model.workbench(graph, prepared.recipe)
    structure = parse_path(address.get("structure", ""), graph, None)
    blocks: list[Block] = []
    ends = structure[0].source, structure[-1].target
    if isinstance(bench, SimilarityWorkbench) and ends == (bench.start, bench.end):
        with suppress(InputError):  # one that is too large to count can still be drawn
            blocks = _counted(address, structure, bench.similarity(structure), bench.graph)
    sentence = model.structure_in_words(structure, graph)
    headline = f"{sentence}. In short, this structure is written {as_text(structure, graph)}."
    return View(headline, picture=diagram(structure, graph, "structure"), blocks=blocks)


def likeness(
    address: Address, structure: Structure, similarity: Similarity, graph: Graph
) -> Likeness:
    kind = structure[0].source
    nodes = graph.nodes[kind]
    who = pick(address, "node", f"One {kind}", nodes, int(similarity.connected.argmax()))
    alike = most_alike(similarity, nodes, who.place, MOST_ALIKE)
    rows = alike[["name", "similarity", "instances"]]
    columns = {"similarity": Column(form=".2f"), "instances": Column(form=".10g")}
    usual = int(alike.index[0]) if len(alike) else who.place
    other = pick(address, "other", "And another", nodes, usual, is_of_the_question=False)
    instances = real_instances(address, structure, graph, (who.place, other.place), "pair")
    return Likeness(who, Table("alike", rows, columns), other, instances)


def counting(
    address: Address, structure: Structure, similarity: Similarity, graph: Graph
) -> tuple[Pick, Steps]:
    kind = structure[0].source
    usual = int(similarity.connected.argmax())
    label = f"Start from this {kind}"
    start = pick(address, "followed", label, graph.nodes[kind], usual, is_of_the_question=False)
    node = start.place
    counted = Counting(structure, graph, similarity.counts, node, similarity.handful(node))
    return start, Steps("counting", as_json(list(counted.steps())), key=None)


def _counted(
    address: Address, structure: Structure, similarity: Similarity, graph: Graph
) -> list[Block]:
    text = as_text(structure, graph)
    kind = structure[0].source
    found = likeness(address, structure, similarity, graph)
    names = graph.nodes[kind]["name"]
    first = named(names.iloc[found.who.place])
    second = named(names.iloc[found.other.place])
    return [
        heading(f"The {plural(kind)} that are most like {first}, by {text}"),
        found.table,
        heading(f"How {text} connects {first} and {second}"),
        *found.instances,
        heading(f"How the paths of {text} are counted"),
        counting(address, structure, similarity, graph)[1],
    ]
