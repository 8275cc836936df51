"""The parts of the Results screen that depend on the task."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from core.analysis.results import ClassificationResults, EmbeddingResults, NextItemResults, Results
from core.runs.load import explainer
from core.runs.run import Run, UpdateRecord
from core.views.figures.results import (
    axis_title,
    basket_table,
    breakdown_table,
    confusion_matrix,
    grouped_bars,
    signal_bars,
    signal_table,
)
from core.views.sentences.blending import HOW_MEASURED, about_baskets, about_blend, signal_meanings
from core.views.sentences.glossary import about_metric, method_names
from core.views.sentences.updates import about_backtest, about_reliability, backtest_table
from core.wording import counted, listed, named

from ..shared import selection
from ..shared.components import chart, csv_button
from ..shared.pickers import choose_row, rows_to_open, switch
from ..shared.text import bullets, plain
from .feature_gain import feature_gain
from .link_views import about_links
from .nodes import why_button
from .opened_run import problem_of

CLASS_SCORES = {
    "precision": "Of those given this class, the share that have it.",
    "recall": "Of those that have this class, the share found.",
    "f1": "Precision and recall in one number.",
}
BASKET_PARTS = {"All items": "all", "Repeats": "repeats", "New items": "new"}
Tables = dict[str, pd.DataFrame]


def about_the_update(update: UpdateRecord) -> None:
    st.subheader("What the update brought")
    st.markdown(plain(f"{update.sentence} {about_backtest(update.before)}"))
    if update.before:
        table = backtest_table(update.before)
        st.dataframe(table, hide_index=True, column_config=score_columns(table.columns[1:]))


def score_columns(metrics: Iterable[str]) -> dict[str, Any]:
    meanings = {key: about_metric(key) for key in metrics}
    return {"method": "Method"} | {
        key: st.column_config.NumberColumn(name, help=meaning, format="%.3f")
        for key, (name, meaning) in meanings.items()
    }


def about_the_blend(results: Results) -> None:
    st.subheader("What each part of the blend adds")
    st.markdown(plain(about_blend(results)))
    if any(one.low or one.high for one in results.blend):
        chart(signal_bars(signals := signal_table(results), results.metric), "signals", signals)
        st.caption(HOW_MEASURED)
    with st.expander("What the parts are"):
        bullets(signal_meanings(results))


def _baskets(results: NextItemResults, baskets: pd.DataFrame) -> None:
    assert results.baskets is not None
    st.subheader("Customer by customer")
    st.markdown(plain(about_baskets(results.baskets, baskets)))
    items = BASKET_PARTS[switch("Items", list(BASKET_PARTS), "basket")]
    metrics = {"with_a_hit": "hit", "recall": "recall", "precision": "precision"}
    meanings = {key: about_metric(f"basket_{name}@10") for key, name in metrics.items()}
    columns: dict[str, Any] = {
        key: st.column_config.NumberColumn(name, help=meaning, format="%.1f%%")
        for key, (name, meaning) in meanings.items()
    }
    table = (100 * basket_table(baskets, results, items).set_index("method")).reset_index()
    st.dataframe(
        table, hide_index=True, column_config=columns | {"method": "Method"}, placeholder=""
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "Hits and recall count the customers whose next basket held such an item, and "
            "precision those to whom one was recommended.",
            width="stretch",
        )
        csv_button("The numbers", baskets, "baskets")


def about_next_items(run: Run, tables: Tables) -> None:
    results, breakdown, left_out = run.evaluation, tables["breakdown"], tables["not_evaluated"]
    assert isinstance(results, NextItemResults)
    if results.baskets:
        _baskets(results, tables["baskets"])
    feature_gain(run, breakdown)
    st.subheader("Where it does well")
    way = switch("By", list(breakdown["by"].unique()), "view", format_func=str.capitalize)
    table = breakdown_table(breakdown, way, results.metric, method_names(results))
    bars = grouped_bars(table, axis_title(results.metric), ".2f")
    chart(bars, "breakdown", breakdown)
    st.subheader("Where each user's true next item was ranked")
    rows_to_open(
        tables["predictions"].rename(columns={"user": "id"}), "ranks", column_config={"id": "user"}
    )
    if len(left_out):
        reasons = (
            f"{n:,} with {reason}" for reason, n in left_out["reason"].value_counts().items()
        )
        st.caption(f"{counted(len(left_out), 'user')} could not be tested: {listed(reasons)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        csv_button("The ranks", tables["predictions"], "ranks")
        csv_button(
            "Recommendations for all users",
            lambda: explainer(run).answers(),
            "all-recommendations",
        )
        if len(left_out):
            csv_button("Who was not tested", left_out, "not-tested")


def about_classes(run: Run, tables: Tables) -> None:
    results = run.evaluation
    assert isinstance(results, ClassificationResults)
    problem = problem_of(run)
    predictions = problem.predictions(tables)
    predictions = predictions.assign(
        confidence=predictions["confidence"].where(predictions["evidence"])
    )
    _classes(tables | {"predictions": predictions}, several=results.is_multilabel)
    if not results.is_multilabel:
        st.caption(
            "If the test cases are grouped by their embeddings alone, the groups match the real "
            f"classes with a score of {results.test['nmi']:.2f} (NMI). On that scale, 0 is no "
            f"match "
            "and 1 is a perfect one."
        )
    if len(tables.get("reliability", [])):
        _reliability(tables["reliability"])
    _predictions(predictions)


def _reliability(table: pd.DataFrame) -> None:
    st.subheader("Is it right as often as it says?")
    st.markdown(about_reliability(table))
    bars = table.set_axis(table["sure"] + table["cases"].map(" ({:,})".format))[["stated", "right"]]
    bars = bars.rename(
        columns={"stated": "How sure it says it is", "right": "How often it is right"}
    )
    chart(grouped_bars(bars, "How sure, and how often right", ".0%"), "reliability", table)


def about_groups(run: Run, tables: Tables) -> None:
    results = run.evaluation
    assert isinstance(results, EmbeddingResults)
    if results.scored != "embeddings":
        st.info("This older run scored a projection of its embeddings. Run it again to score them.")
    st.subheader("The groups that it found")
    st.dataframe(tables["groups"], hide_index=True)
    _predictions(problem_of(run).predictions(tables))


def _predictions(predictions: pd.DataFrame) -> None:
    st.subheader("Predictions")
    formats: dict[str, Any] = {"confidence": st.column_config.NumberColumn(format="percent")}
    shown = predictions.drop(columns="evidence")
    if guesses := int((~predictions["evidence"]).sum()):
        st.caption(f"Marked as a guess: {guesses:,} with no feature and no neighbour to go on.")
        shown["prediction"] = shown["prediction"].mask(
            ~predictions["evidence"], shown["prediction"] + " (a guess)"
        )
    rows_to_open(shown, "predictions", column_config=formats, placeholder="")
    with st.container(horizontal=True, vertical_alignment="center"):
        why_button(predictions, "predictions")
        csv_button(f"All {len(predictions):,} rows", predictions, "predictions")


def _classes(tables: Tables, several: bool) -> None:
    confusion, predictions = tables["confusion"], tables["predictions"]

    def members(row: int, column: int) -> pd.DataFrame:
        tested = predictions[predictions["part"] == "test"]
        for part, wanted in (
            ("label", confusion.columns[row]),
            ("prediction", confusion.columns[column]),
        ):
            padded = " + " + tested[part] + " + "
            tested = tested[
                padded.str.contains(f" + {wanted} + ", regex=False)
                if several
                else tested[part] == wanted
            ]
        return tested.sort_values("confidence", ascending=False)

    def open_cell(click: dict[str, Any]) -> None:
        place = divmod(click["rows"][0], len(confusion)) if click["rows"] else click["place"]
        selection.choose("cell", "-".join(map(str, place)))
        found = members(*place)
        choose_row("node", found, 0 if len(found) else None)

    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("What is mistaken for what")
        numbers = confusion.set_axis(confusion.columns).reset_index(
            names="true class", allow_duplicates=True
        )
        chart(confusion_matrix(confusion), "confusion", numbers, open_cell)
        st.caption("Click on a count to see who is behind it.")
    with right:
        st.subheader("Each class")
        formats = {
            k: st.column_config.NumberColumn(help=m, format="%.2f") for k, m in CLASS_SCORES.items()
        }
        st.dataframe(tables["classes"], hide_index=True, column_config=formats)
    cell = re.fullmatch(r"(\d{1,4})-(\d{1,4})", selection.chosen("cell") or "")
    if cell and max(place := [int(number) for number in cell.groups()]) < len(confusion):
        found, (true, said) = members(*place), confusion.columns[place]
        st.markdown(plain(f"{len(found):,} of {named(true)} were taken for {named(said)}."))
        if len(found):
            rows_to_open(found[["id", "name", "confidence"]], "cell", height=180, placeholder="")
            why_button(found, "cell")


DETAILS = {
    "next item": about_next_items,
    "classification": about_classes,
    "embedding": about_groups,
    "links": about_links,
}
