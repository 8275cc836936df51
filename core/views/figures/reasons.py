"""Reasons that add up to an answer."""

import numpy as np
import pandas as pd

from ...wording import decimals_for, with_sign
from ..sentences.reasons import SMALLER
from .figure import Figure
from .style import MUTED, labelled_above, safe

# No class has these colours.
FOR = "#1F7A6D"
AGAINST = "#B3382C"
MOST_ON_A_SLIDE = 6
PALE = 0.35
ROW = 36  # pixels
TWO_LINE_ROW = 52


def waterfall(bars: pd.DataFrame, total: str, opened: int | None = None) -> Figure:
    """`bars` has reason and contribution. Beside the `opened` one, the others are pale."""
    sizes = bars["contribution"].to_numpy()
    ends = np.cumsum(sizes)
    lengths = np.append(sizes, ends[-1])
    starts = np.append(ends - sizes, 0)
    labels = [*(safe(reason, 140) for reason in bars["reason"]), f"<b>{safe(total, 80)}</b>"]
    decimals = decimals_for(lengths)
    written = [with_sign(size, decimals) for size in lengths]
    colours = [*(FOR if size >= 0 else AGAINST for size in sizes), MUTED]
    marker: dict[str, object] = {"color": colours}
    if opened is not None:
        marker["opacity"] = [1 if place == opened else PALE for place in range(len(colours))]
    steps = {"x": lengths.tolist(), "base": starts.tolist(), "marker": marker}
    texts = [f"<b>{size}</b> {label}" for label, size in zip(labels, written, strict=True)]
    return labelled_above(steps, texts, {"visible": False}).with_layout(
        height=14 + ROW * len(texts),
        margin={"b": 4},
        meta={"narrow": {"height": 14 + TWO_LINE_ROW * len(texts)}, "narrowBelow": 480},
    )


def brief_waterfall(bars: pd.DataFrame, total: str) -> Figure:
    """The longest bars in their order, and one for all the others, so the total stays."""
    if len(bars) <= MOST_ON_A_SLIDE:
        return waterfall(bars, total)
    bars = bars.reset_index(drop=True)
    sizes = bars["contribution"][bars["reason"] != SMALLER].abs()
    longest = sizes.nlargest(MOST_ON_A_SLIDE - 1).index.sort_values()
    others = bars["contribution"].drop(longest)
    rest = {"reason": [SMALLER], "contribution": [others.sum()]}
    return waterfall(pd.concat([bars.loc[longest], pd.DataFrame(rest)]), total)
