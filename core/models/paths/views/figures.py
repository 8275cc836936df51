"""The weights of a model of paths, and the reasons for one pair."""

import pandas as pd

from ....tasks.links.results import LinkResults
from ....views.figures.figure import Figure
from ....views.figures.reasons import AGAINST, FOR
from ....views.figures.style import labelled_above, safe, titled
from ....views.sentences.reasons import Bar, adding_up
from ....views.sentences.structures import finding_of
from ....wording import with_sign
from ..explanations import PathExplainer, Reasons
from .sentences import about_degree, way_of


def weight_table(results: LinkResults) -> pd.DataFrame:
    return pd.DataFrame([one.model_dump() for one in results.structures])


def weight_bars(results: LinkResults, with_findings: bool = False) -> Figure:
    named = []
    for one in results.structures:
        finding = f": {finding_of(one.verdict, one.is_needed)}" if with_findings else ""
        named.append((one.weight, f"Paths {way_of(one)} ({one.structure}){finding}"))
    named.append((results.degree_weight, "Having many links already"))
    weights = [weight for weight, _ in named]
    colours = [FOR if weight >= 0 else AGAINST for weight in weights]
    bars = {"x": weights, "marker": {"color": colours}}
    labels = [f"<b>{with_sign(weight, 2)}</b> {safe(label, 160)}" for weight, label in named]
    return labelled_above(bars, labels, titled("The weight that the model learned"))


def reason_rows(explainer: PathExplainer, reasons: Reasons) -> pd.DataFrame:
    """A structure without a path adds nothing, and has no bar."""
    parts = reasons.parts
    bars = [
        Bar(f"Paths {way_of(one)} ({one.structure})", parts["contribution"][place], "paths", place)
        for place, one in enumerate(explainer.results.structures)
        if parts["count"][place] > 0
    ]
    degree = Bar(about_degree(explainer, reasons), parts["contribution"].iloc[-1], "degree")
    if degree.contribution or not bars:
        bars.append(degree)
    return adding_up([], bars, reasons.score)
