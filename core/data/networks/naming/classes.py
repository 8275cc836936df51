"""What the values of a label are called. Values with one name are one class."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ....wording import first_quoted, quoted


def about_merged(labels: Iterable[str], names: Mapping[str, str]) -> list[str]:
    """A sentence for each class that has several of these labels."""
    by_name = defaultdict(list)
    for label in sorted(labels):
        by_name[names.get(label, label)].append(label)
    return [
        f"The labels {first_quoted(own, 5)} have one name, {quoted([name])}, and so are one class."
        for name, own in by_name.items()
        if len(own) > 1
    ]
