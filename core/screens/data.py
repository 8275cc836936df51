"""The pictures of data as it was read. They need no run."""

from ..data.histories import profile as sequences
from ..data.histories.histories import Histories
from ..data.networks import profile as graphs
from ..data.networks.network import Network as Graph
from ..preparation import Prepared
from ..recipes.recipe import NetworkRecipe
from ..views.blocks import Block, Chart, Network, View, heading
from ..views.figures import schemas
from ..views.figures.results import count_bars
from ..views.sentences.sentences import about_data
from ..wording import counted, named, plural

MOST_CLASSES = 40


def data_view(prepared: Prepared) -> View:
    data = prepared.data
    summary = prepared.summary()
    headline = about_data(prepared.model.data.name, summary)
    if isinstance(data, Histories):
        return View(headline, picture=history_lengths(data), blocks=events_over_time(data))
    assert isinstance(prepared.recipe, NetworkRecipe)
    blocks = class_sizes(data, prepared.recipe, summary["target"])
    return View(headline, picture=schema(data), blocks=blocks)


def about_the_picture(prepared: Prepared) -> str:
    """How to read the main picture of `data_view`, with a name from the data."""
    data = prepared.data
    if isinstance(data, Histories):
        top = sequences.top_items(data, 1).iloc[0]
        return (
            "A history is all that one user had, in order; the bars count short and long ones. The "
            f"most popular item is {named(top['name'])}, with {counted(top['events'], 'event')}."
        )
    said = "Each dot is a type of thing, and each line counts the links between two types."
    relations = graphs.relation_table(data)
    if relations.empty:
        return said
    largest = relations.nlargest(1, "edges").iloc[0]
    ends = f"{plural(largest['source'])} and {plural(largest['target'])}"
    return f"{said} The most, {largest['edges']:,}, are between {ends}."


def history_lengths(histories: Histories) -> Chart:
    lengths = sequences.history_lengths(histories)
    return Chart("history-lengths", count_bars(lengths), numbers=lengths)


def events_over_time(histories: Histories) -> list[Block]:
    counts = sequences.events_over_time(histories)
    if counts is None:
        return []
    chart = Chart("events-over-time", count_bars(counts), numbers=counts)
    return [heading("When did the events happen?"), chart]


def schema(graph: Graph) -> Network:
    drawing = schemas.schema(graphs.type_table(graph), graphs.relation_table(graph))
    return Network("schema", drawing, 330)


def class_sizes(graph: Graph, recipe: NetworkRecipe, target: str) -> list[Block]:
    classes = graphs.class_sizes(graph, target, recipe)
    if classes.empty:
        return []
    bars = count_bars(classes.head(MOST_CLASSES), by_class=True)
    return [heading(f"Classes of the {plural(target)}"), Chart("classes", bars, numbers=classes)]
