"""Sentences about what happens inside a model, computed from the numbers."""

import numpy as np
import pandas as pd

from ...analysis.results import TaskName
from ...tasks.next_item.blend.grounds import THE_MODEL
from ...wording import counted, listed, named, plural, shortened

# Below this share of a layer's output, its attention explains next to nothing.
CLOSED_BELOW = 0.02
NOTABLE_RATIO = 1.2
LITTLE_CHANGE = 0.1


def about_history(past: pd.DataFrame, drawn: int, guess: str | None, block: int) -> str:
    """`past` has name, attention, and the effect on the score of `guess`. Its end is drawn."""
    shown = past.tail(drawn)
    top = shown.iloc[place := int(shown["attention"].argmax())]
    back = len(shown) - 1 - place
    when = f"{counted(back, 'step')} before the last" if back else "the last one"
    scope = f"Of the last {drawn} items" if len(past) > drawn else "To guess what comes next"
    said = (
        f"{scope}, block {block + 1} looks most at {named(top['name'])} ({when}), "
        f"which gets {top['attention']:.0%} of its attention among {counted(len(past), 'item')}."
    )
    if guess is None or not shown["effect"].abs().max() > 0:
        return said
    cause = int(shown["effect"].abs().argmax())
    which = "that item too" if cause == place else named(shown["name"].iloc[cause])
    if shown["effect"].iloc[cause] < 0:
        which += ", which counts against it"
    among = "Among them, the" if len(past) > drawn else "The"
    return f"{said} {among} neural network's first guess, {named(guess)}, depends most on {which}."


def about_even_attention(changes: float) -> str:
    count = round(100 * changes)
    how_many = f"{counted(count, 'answer')} in 100" if count else "fewer than 1 answer in 100"
    said = (
        f"If the model spread its attention evenly, {how_many if changes else 'no answer'} would "
        f"change."
    )
    little = " So where the model looks says little about why it answers as it does."
    return said + little * (changes < LITTLE_CHANGE)


def about_distances(by_distance: pd.DataFrame, block: int, users: int) -> str:
    learned, even = by_distance.iloc[:3, block].sum(), by_distance.iloc[:3, -1].sum()
    return (
        f"Over {counted(users, 'user')}, block {block + 1} gives the last three items "
        f"{learned:.0%} of its attention. An even split would give them {even:.0%}."
    )


def about_categories(ratios: pd.DataFrame) -> str:
    values = np.nan_to_num(ratios.to_numpy())
    row, column = np.unravel_index(values.argmax(), values.shape)
    if values.max() < NOTABLE_RATIO:
        return "No category draws much more attention from another than an even split would give."
    later, earlier = (named(str(ratios.index[int(place)])) for place in (row, column))
    return (
        f"After an item of {later}, earlier ones of {earlier} get {values.max():.1f} times their "
        "even share of attention."
    )


def about_positions(likeness: pd.DataFrame) -> str:
    values = likeness.to_numpy()
    near, far = np.diagonal(values, 1).mean(), np.diagonal(values, len(values) // 2).mean()
    return (
        f"On a scale from -1 to 1, positions next to each other are {near:.2f} alike, and those "
        f"{len(values) // 2} apart {far:.2f}."
    )


def about_recommendations(found: pd.DataFrame) -> str:
    if found.empty:
        return "This history holds every item, so none is left to recommend."
    first = found.iloc[0]
    if "parts" in found:
        largest = first["parts"][0][0]
        why = "comes from the model" if largest == THE_MODEL else f"is this: {largest}"
        expected = f"After this history the blend expects {named(first['name'])}."
        return f"{expected} The largest part in its favour {why}."
    why = "".join(
        f" Its score falls most without {named(name)}." for name, _ in first["reasons"][:1]
    )
    return f"After this history the model expects {named(first['name'])}.{why}"


def reasons_in_words(found: pd.DataFrame) -> list[str]:
    """For each recommendation: its score's parts, or without a blend the items that drive it."""
    if "parts" in found:
        lines = (
            (f"{words} ({size:+.2f})" for words, size in row if round(size, 2))
            for row in found["parts"]
        )
    else:
        lines = (
            (f"{shortened(name, 20)} (+{size:.2f})" for name, size in row)
            for row in found["reasons"]
        )
    return [" · ".join(line) for line in lines]


def about_earlier_items(unlisted: int, length: int, reads: int, may_repeat: bool) -> str:
    read = f"the last {reads:,} of the {length:,}" if reads < length else f"all {length:,}"
    said = f"The list leaves out {counted(unlisted, 'earlier item')}. The model reads {read}."
    return said if may_repeat else f"{said} Nothing in the history is recommended again."


def about_neighbours(name: str, others: pd.DataFrame, column: str, openness: float) -> str:
    if others.empty:
        return f"No structure connects {named(name)} to another node, so it attends only to itself."
    top = others.nlargest(1, column).iloc[0]
    closed = " But this layer adds almost nothing to the result, so its attention explains little."
    return (
        f"Among {counted(len(others), 'close neighbour')}, {named(name)} attends most to "
        f"{named(top['name'])} ({top[column]:.1%}; an even split would give "
        f"{1 / (len(others) + 1):.1%}).{closed if openness < CLOSED_BELOW else ''}"
    )


def about_prediction(own: pd.Series, without: pd.DataFrame, task: TaskName) -> str:
    if not own["evidence"]:
        return f"The model has no evidence about {named(own['name'])}, and can only guess."
    said = f"The model puts {named(own['name'])} in {named(own['prediction'])}"
    if task == "classification":
        truth = {"": "", own["prediction"]: ", which is right"}
        wrong = f", but the label is {named(own['label'])}"
        said += f" ({own['confidence']:.0%} sure){truth.get(own['label'], wrong)}"
        said += "; it was trained on this one" if own["part"] == "train" else ""
    if without.empty:
        return f"{said}."
    changed = without[without["prediction"] != own["prediction"]]
    if changed.empty:
        return f"{said}. Leaving out any one structure does not change that."
    changed = changed.nlargest(3, "confidence lost")[["structure", "prediction"]].to_numpy()
    others = listed(f"{named(answer)} without {text}" for text, answer in changed)
    return f"{said}. It would say {others}."


def about_reach(name: str, reached: pd.DataFrame) -> str:
    if reached.empty:
        return f"No other node reaches {named(name)}."
    hidden = reached[~reached["direct"]]
    layers = counted(int(reached["layers"].max()), "attention layer")
    said = f"Within {layers}, {named(name)} is reached by {counted(len(reached), 'node')}"
    if hidden.empty:
        return f"{said}, and a structure links it to each of them directly."
    said += f". No structure links it directly to {len(hidden):,} of them"
    top = hidden.nlargest(1, "influence").iloc[0]
    if top["influence"] < 1e-6:
        return f"{said}, and none of those has any influence to speak of."
    share = f"{100 * top['influence']:.2g}%"
    return f"{said}; of those, {named(top['name'])} has most influence ({share})."


def about_dots(drawn: int, total: int, kind: str) -> str:
    """The start of a sentence about a map."""
    sampled = f", drawn at random from all {total:,}" if drawn < total else ""
    return f"The dots are {counted(drawn, kind)}{sampled}"


def about_map(drawn: int, total: int, kind: str, method: str, explained: float | None) -> str:
    said = f"{about_dots(drawn, total, kind)}. Those that the model finds alike lie close together."
    if explained is None:
        return (
            f"{said} How far one cluster is from another means little in this picture ({method})."
        )
    return (
        f"{said} This flat picture ({method}) keeps {explained:.0%} of the differences between "
        f"them."
    )


def about_regions(regions: pd.DataFrame, kind: str) -> list[str]:
    distinct = regions.query("name != '' and not again")
    return [
        f"Around {named(example, 44)}, {share:.0%} of the {plural(kind)} have {named(name)}, "
        f"against {overall:.0%} on the whole map."
        for name, share, overall, example in distinct[
            ["name", "share", "overall", "example"]
        ].to_numpy()
    ] or ["Nothing that the data says about them is typical of one part of this map."]


def about_classes(flows: pd.DataFrame, even: pd.DataFrame) -> str:
    own, evenly = (pd.Series(np.diagonal(table)).dropna() for table in (flows, even))
    if own.empty:
        return "No node attends to another."
    return (
        f"On average over the classes, nodes give {own.mean():.0%} of their attention to their own "
        f"predicted class. An even split among the same neighbours would give {evenly.mean():.0%}."
    )


def about_switching_off(structure: str, changed: pd.DataFrame, total: int, task: TaskName) -> str:
    said = f"Without {structure}, {len(changed):,} of {counted(total, 'prediction')} change."
    if task != "classification" or (tested := changed[changed["part"] == "test"]).empty:
        return said
    lost, won = (
        int((tested[column] == tested["label"]).sum()) for column in ("prediction", "without it")
    )
    return f"{said} In the test, {lost:,} right ones turn wrong and {won:,} wrong ones turn right."
