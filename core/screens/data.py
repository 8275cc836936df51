"""The pictures of data as it was read. They need no run."""

from typing import Any

from ..data.histories import profile as sequences
from ..data.histories.histories import Histories
from ..data.networks import profile as graphs
from ..data.networks.keys.filters import LOOKED_UP
from ..data.networks.network import Network as Graph
from ..data.networks.schema.measuring import measure_schema
from ..data.networks.schema.parts import Schema, SchemaTable, address_of
from ..preparation import Prepared
from ..recipes.recipe import NetworkRecipe
from ..views.blocks import Block, Chart, Folded, Network, View, heading
from ..views.figures import schemas
from ..views.figures.drawing import Drawing
from ..views.figures.results import count_bars
from ..views.figures.tables import places_for, tables_drawing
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
    recipe = prepared.recipe
    if recipe.origin:  # a run's own copy of the data has no files
        blocks.append(Folded("How the tables are linked", lambda: [_as_read(recipe, summary)]))
    return View(headline, picture=schema(data), blocks=blocks)


def about_the_question(summary: dict[str, Any], schema: Schema) -> str:
    """What will be predicted, and from how many tables."""
    tables = {address_of(table.entry) for table in schema.tables.values()}
    start = f"From {counted(len(tables), 'table')}, the model will"
    if "predicted" in summary:
        asked = summary["predicted"]
        if not asked:
            return f"{start} predict missing links. Which ones is yet to be chosen."
        ends = f"from {plural(asked['source'])} to {plural(asked['target'])}"
        return f"{start} predict missing links {ends}."
    targets = counted(summary["nodes"][summary["target"]], summary["target"])
    if not summary["classes"]:
        return f"{start} learn which of the {targets} are alike, as they have no label."
    table = labelled_table(schema, summary["target"])
    column = table.entry["label"] if table else ""
    label = named(column) if column and not column.isdecimal() else "a label"
    classes = counted(len(summary["classes"]), "class")
    return f"{start} predict {label} for {targets}: one of {classes}."


def labelled_table(schema: Schema, target: str | None) -> SchemaTable | None:
    """The one that has the target's label. Without a target, the first that has any."""
    labelled = [table for table in schema.tables.values() if table.entry.get("label")]
    for table in labelled:
        if target is None or table.entry.get("nodes", {}).get(table.subject) == target:
            return table
    return next((table for table in labelled if table.kind in (None, LOOKED_UP)), None)


def tables_picture(drawing: Drawing) -> Network:
    caption = "An arrow is a link, with the share of its column's distinct values that match."
    has_shares = any("%" in label for edge in drawing.edges for label in edge["labels"])
    return Network("tables", drawing, caption=caption if has_shares else None)


def _as_read(recipe: NetworkRecipe, summary: dict[str, Any]) -> Network:
    data = recipe.as_dict()["data"]
    found = measure_schema(recipe.origin, data["tables"], data.get("types", {}))
    return tables_picture(tables_drawing(found, places_for(found), summary["nodes"]))


def about_the_picture(prepared: Prepared) -> str:
    """How to read the main picture of `data_view`, with a name from the data."""
    data = prepared.data
    if isinstance(data, Histories):
        top = sequences.top_items(data, 1).iloc[0]
        return (
            "A history is all that one user had, in order; the bars count short and long ones. The "
            f"most popular item is {named(top['name'])}, with {counted(top['events'], 'event')}."
        )
    said = (
        "Each dot is a type of thing, with a letter that stands for it later, and each line counts "
        "the links between two types."
    )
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
