import pandas as pd
import streamlit as st

from core.figures import networks, sentences
from core.figures.attention import head_heatmap, history_heatmap
from core.figures.style import MUTED, colours
from core.graphs.explanations import GraphExplainer
from core.runs.run import Run
from core.sequences.explanations import SequenceExplainer
from pages.widgets import selection
from pages.widgets.components import chart, csv_button, legend, network
from pages.widgets.runs import explainer_of, pick, trained_run
from pages.widgets.text import dead_end, lead, plain

HEADS = "Each head is one way of looking; the model has several side by side."
NO_ATTENTION = "This model has no attention layer. Train one that has."


def head_choice(heads: int) -> int | None:
    options = [None, *range(heads)]
    return (
        st.selectbox(
            "Head", options, format_func=lambda h: "All" if h is None else str(h + 1), help=HEADS
        )
        if heads > 1
        else None
    )


def show_history(explainer: SequenceExplainer) -> None:
    histories, settings = explainer.histories, explainer.task.settings
    if not settings.blocks:
        dead_end(NO_ATTENTION, "Go to Train", "train")
    opening = st.container()
    who, which_block, which_head, how_many = st.columns([3, 2, 2, 3])
    with who:
        history = histories.history(pick("User", histories.users) or 0)
    block = which_block.selectbox(
        "Block",
        range(settings.blocks),
        format_func=lambda b: str(b + 1),
        help="Blocks are stacked: each reads the one before.",
    )
    with which_head:
        head = head_choice(settings.heads)
    count = how_many.slider("Latest items to draw", 5, 200, 20)
    attention = explainer.attention(history)
    weights, names = attention.of(block, head), attention.items["name"]
    with opening:
        lead(sentences.about_history(names, pd.Series(weights[-1])))
    drawn = weights[-count:, -count:]
    numbers = pd.DataFrame(drawn, names.tail(count), names.tail(count)).reset_index(
        allow_duplicates=True
    )
    chart(history_heatmap(drawn, names.tail(count)), "attention", numbers)
    st.caption(
        "Stronger colour is more attention: where the model looks, which is not proof of cause."
    )
    st.subheader("What it recommends after this history")
    st.dataframe(explainer.recommend(history)[["name", "category", "score"]], hide_index=True)


def show_neighbours(explainer: GraphExplainer, run: Run) -> None:
    problem, predictions = explainer.task.problem, run.tables("results")["predictions"]
    if not explainer.layers:
        dead_end(NO_ATTENTION, "Go to Train", "train")
    opening = st.container()
    who, which_layer, which_head = st.columns([2, 1, 1])
    with who:
        node = pick(plain(problem.target.capitalize()), problem.nodes) or 0
    layer = which_layer.selectbox(
        "Layer", list(explainer.layers), format_func=lambda n: f"{n + 1} (CAL)"
    )
    with which_head:
        head = head_choice(problem.settings.heads)
    column = "attention" if head is None else f"head {head + 1}"
    neighbours = explainer.attention(node, layer).sort_values(column, ascending=False)
    neighbours.insert(2, "prediction", predictions["prediction"])
    own = predictions.iloc[node]
    with opening:
        lead(sentences.about_neighbours(own["name"], neighbours, column))
    colour = colours(problem.labels.classes or sorted(predictions["prediction"].unique()))
    spokes = neighbours.drop(node).rename(columns={"prediction": "group", column: "strength"})
    drawing = networks.star(own["name"], colour.get(own["prediction"], MUTED), spokes, colour)
    clicked = network(drawing, "attention", 500)
    if clicked and clicked.isdigit():
        selection.choose("node", problem.nodes["id"].iloc[int(clicked)])
        st.rerun()
    legend(colour)
    st.caption(
        f"The {min(len(spokes), networks.MOST_SPOKES)} most attended, coloured by prediction; a "
        "thicker line is more attention. Click one to move on. What this layer adds is "
        f"{explainer.openness(layer):.0%} of the size of its output: the smaller that is, the less "
        "its attention explains."
    )
    st.subheader("Head by head")
    chart(head_heatmap(neighbours.head(40)), "heads")
    shown = neighbours[["name", "prediction", column, "via"]].rename(
        columns={"via": "connected by"}
    )
    formats = {column: st.column_config.NumberColumn(format="percent")}
    st.dataframe(shown.head(1000), hide_index=True, height=280, column_config=formats)
    csv_button("All neighbours", neighbours, "attention")


st.title("Attention")
run = trained_run()
explainer = explainer_of(run)
if isinstance(explainer, GraphExplainer):
    show_neighbours(explainer, run)
else:
    show_history(explainer)
