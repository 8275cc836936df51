"""What a presentation shows: the pinned views, or else a tour that tells a run's story."""

from ..runs.run import Run, list_runs
from ..workspace.pins import Pin, list_pins


def pinned_talk() -> list[Pin]:
    """The pins of a deleted run wait for its return."""
    runs = {run.id for run in list_runs()[0]}
    return [pin for pin in list_pins() if pin.run in runs]


def tour_of(run: Run) -> list[Pin]:
    return [pin for pin in list_pins() if pin.run == run.id] or usual_tour(run)


def usual_tour(run: Run) -> list[Pin]:
    mattered: tuple[str, dict[str, str]] = "weights", {}
    if "weights" not in run.model.screens:
        is_blended = bool(run.evaluation.blend)
        mattered = (
            ("results", {"part": "signals"})
            if is_blended
            else ("attention", {"view": "By distance"})
        )
    stops = {
        "The question": ("question", {}),
        "How well it does": ("results", {"part": "score"}),
        "One example, and why": ("why", {}),
        "What mattered": mattered,
        "The map": ("embeddings", {}),
    }
    return [
        Pin(screen=screen, view=view | {"run": run.id}, line=line)
        for line, (screen, view) in stops.items()
        if screen in ("question", "results", *run.model.screens)
    ]
