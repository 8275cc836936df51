"""Sentences about structures: what they mean, and which are needed."""

from collections.abc import Mapping

import pandas as pd


def about_necessity(drops: pd.DataFrame) -> str:
    """`drops` has structure, drop and needed."""
    needed = drops[drops["needed"]]
    if needed.empty:
        return (
            "No structure is shown to be needed: without any one, the score does not clearly fall. "
            "They may stand in for one another, or the features alone may do as well."
        )
    said = [
        f"{name} is needed: a model trained without it scores {drop:.2f} less on validation."
        for name, drop in needed[["structure", "drop"]].to_numpy()
    ]
    rest = (
        " Without any other one, the score does not clearly fall."
        if len(needed) < len(drops)
        else ""
    )
    return " ".join(said) + rest


def meanings(sentences: Mapping[str, str]) -> list[str]:
    return [f"{text}: {sentence}." for text, sentence in sentences.items() if sentence]
