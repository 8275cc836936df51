"""How each model works, in steps that are drawn with one of the run's own examples."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..wording import one, plural

if TYPE_CHECKING:
    from ..graphs.haegnn.explanations import GraphExplainer
    from ..sequences.sasrec.explanations import SequenceExplainer

# A title, what happens, and examples that each have a bar from 0 to 1.
Step = tuple[str, str, list[tuple[str, float]]]
SHOWN = 4


def sequence_steps(explainer: "SequenceExplainer", history: np.ndarray) -> list[Step]:
    attention = explainer.attention(history)
    names = attention.items["name"].tolist()
    about = "Each item becomes a list of numbers, together with its place in the history."
    steps: list[Step] = [("Read", about, [(name, 0.0) for name in names[-SHOWN:]])]
    if explainer.settings.blocks:
        last = attention.of(-1, None)[-1]
        looks = [(f"{last[n]:.0%} {names[n]}", float(last[n])) for n in np.argsort(-last)[:SHOWN]]
        about = "The last step gathers from those before it. These are the last block's shares."
        steps.append(("Attend", about, looks))
    about = "The items whose numbers fit the result best come first."
    steps.append(("Guess", about, _leading(explainer.alone.recommend(history, SHOWN))))
    if explainer.scorer.blend:
        about = "Counts, such as what has followed what, are added to the model's scores."
        steps.append(("Blend", about, _leading(explainer.recommend(history, SHOWN))))
    return steps


def _leading(guesses: pd.DataFrame) -> list[tuple[str, float]]:
    return list(
        zip(guesses["name"], np.exp(guesses["score"] - guesses["score"].max()), strict=True)
    )


def graph_steps(explainer: "GraphExplainer", node: int) -> list[Step]:
    problem, own = explainer.problem, explainer.predictions.iloc[node]
    kind, layers = problem.target, problem.settings.layers
    counts = {s.text: s.rows(np.array([node])).nnz for s in problem.similarities[:SHOWN]}
    found = [(f"{n:,} by {text}", n / max(*counts.values(), 1)) for text, n in counts.items()]
    mixed = " An SCL averages their features." if "scl" in layers else ""
    steps: list[Step] = [
        (
            "Start",
            f"{one(kind).capitalize()} is a list of numbers, its features.",
            [(own["name"], 0)],
        ),
        ("Link", f"Each structure finds {plural(kind)} like it.{mixed}", found),
    ]
    if explainer.layers:
        top = explainer.attention(node, max(explainer.layers)).head(SHOWN)
        looks = [
            (f"{share:.0%} {name}", share) for name, share in top[["name", "attention"]].to_numpy()
        ]
        steps.append(("Attend", "A CAL listens more to some neighbours than to others.", looks))
    if problem.task == "embedding":
        return [*steps, ("Decide", "Like numbers form a group.", [(own["prediction"], 0)])]
    answer = [(own["prediction"], own["confidence"])]
    blended = ", blended with the simple methods," * bool(explainer.inference.blend)
    return [*steps, ("Decide", f"The numbers that come out{blended} give the class.", answer)]


def as_html(steps: list[Step]) -> str:
    """For the style sheet steps.css."""
    sections = (
        f"<section><b>{number}. {title}</b><p>{escape(about)}</p>"
        + "".join(
            f'<div class="example" style="--share:{share:.0%}">{escape(text)}</div>'
            for text, share in examples
        )
        + "</section>"
        for number, (title, about, examples) in enumerate(steps, start=1)
    )
    return f'<div class="steps">{"".join(sections)}</div>'
