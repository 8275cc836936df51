"""Saying that a run ended while it was still getting better."""

from ...analysis.results import Results


def about_more_to_gain(results: Results, can_go_on: bool) -> str:
    said = f"The best epoch was the last of {results.epochs:,}, so a longer run may score higher."
    if can_go_on:
        return said
    return (
        f"{said} This run has no checkpoint to go on from, since earlier releases of PathLens "
        "kept none, so training has to start again."
    )
