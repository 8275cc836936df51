"""Sentences about a blend."""

from ...analysis.results import Results
from ...wording import listed
from .glossary import METRICS, SIGNALS

HOW_MEASURED = (
    "Each bar shows how much of the test score is lost when the blend has to do without that part. "
    "One part can often make up for another, so the bars do not add up to the whole score."
)


def about_blend(results: Results) -> str:
    assert results.alone is not None
    assert results.blend_lead is not None
    (low, high) = results.blend_lead
    metric = results.metric
    standing = "clearly better" if low > 0 else "worse" if high < 0 else "not clearly different"
    said = (
        "This run answers with a blend: the model's score plus a few simpler signals, weighted on "
        f"the validation cases. The blend scores {results.test[metric]:.3f} ({METRICS[metric][0]}) "
        f"and the model alone {results.alone[metric]:.3f}, so the blend is {standing}."
    )
    needed = [one for one in sorted(results.blend, key=lambda one: -one.adds) if one.low > 0]
    if not needed:
        return f"{said} Without any one part, the score does not clearly fall."
    names = listed(SIGNALS[one.signal][0].lower() for one in needed)
    return f"{said} It gains more than chance could explain from {names}."


def what_mattered(results: Results) -> str:
    needed = [one for one in sorted(results.blend, key=lambda one: -one.adds) if one.low > 0]
    said = "The answers blend the model with simple counts."
    if not needed:
        return f"{said} No single part is clearly needed, since the others can make up for it."
    first, *others = (SIGNALS[one.signal][0].lower() for one in needed)
    said += f" The part that matters most is {first}."
    if others:
        said += f" It also gains from {listed(others)}."
    return said


def signal_meanings(results: Results) -> list[str]:
    return [f"{': '.join(SIGNALS[one.signal])}." for one in results.blend]
