"""Sentences about a map of embeddings."""

import pandas as pd

from ...wording import counted, named, plural

HOW_CONTRASTS_ARE_FOUND = (
    "Of all classes, columns, features and links, these are the ones whose shares differ most. A "
    "gap under 10 points is left out, and so is one that chance could explain."
)
SAID_EACH_WAY = 2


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
        f"Around {named(example, 44)}, {share:.0%} of the {plural(kind)} {phrase}, "
        f"against {overall:.0%} on the whole map."
        for phrase, share, overall, example in distinct[
            ["phrase", "share", "overall", "example"]
        ].to_numpy()
    ] or ["Nothing that the data says about them is typical of one part of this map."]


def about_contrasts(found: pd.DataFrame, names: tuple[str, str]) -> list[str]:
    """The widest gaps each way. `names` are those of the two groups, with a capital."""
    first, second = (name[0].lower() + name[1:] for name in names)
    shown = found.groupby(found["first"] > found["second"]).head(SAID_EACH_WAY)
    said = []
    for phrase, in_first, in_second in shown.to_numpy():
        (more, here), (fewer, there) = sorted(
            [(in_first, first), (in_second, second)], reverse=True
        )
        said.append(f"In {here}, {more:.0%} {phrase}, against {fewer:.0%} in {there}.")
    nothing = f"Nothing that the data says about them clearly sets {first} apart from {second}."
    return said or [nothing]
