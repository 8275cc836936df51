"""Where in a run one is: the question that is asked, and the choices of how it is shown.

It is what a URL holds, and what a pin keeps.
"""

from collections.abc import Mapping
from dataclasses import dataclass

Address = Mapping[str, str]
Changes = Mapping[str, str | None]  # None removes a key

THE_MODEL_ALONE = "The model alone"
# These were chosen about one answer, and mean nothing beside another.
ABOUT_AN_ANSWER = ("asked", "label", "against", "without", "reason", "via", "instance")
OF_CLASSES = ("label", "against", "category", "but")  # these may hold names of classes
BETWEEN_NAMES = "|"
ABOUT_A_SUBJECT = (*ABOUT_AN_ANSWER, "other", "history")


@dataclass(frozen=True)
class Question:
    """What is asked of a run. A part that is None is left to the model."""

    subject: str | None = None  # the id of a user, a node or a link's source
    edits: str | None = None  # to a user's history
    other: str | None = None  # the id of a link's other end
    item: str | None = None  # the id of the item that is meant
    label: str | None = None  # the class that is meant, or an item by its name
    against: str | None = None  # what that is compared with
    is_alone: bool = False  # whether the model answers without its blend
    among: str | None = None  # the list that is meant, if not the usual one: "new" or "again"
    without: tuple[str, ...] = ()  # the ids of nodes whose features are blanked

    @classmethod
    def at(cls, address: Address) -> "Question":
        return cls(
            subject=address.get("node"),
            edits=address.get("history"),
            other=address.get("other"),
            item=address.get("asked"),
            label=address.get("label"),
            against=address.get("against"),
            is_alone=address.get("scorer") == THE_MODEL_ALONE,
            among=address.get("list"),
        )


def about(subject: str | None) -> dict[str, str | None]:
    """The changes that ask about another user or node."""
    return dict.fromkeys(ABOUT_A_SUBJECT) | {"node": subject}


def choosing(key: str, value: str | None) -> dict[str, str | None]:
    return about(value) if key == "node" else {key: value}


def changed(address: Address, changes: Changes) -> dict[str, str]:
    return {key: value for key, value in {**address, **changes}.items() if value is not None}


def held(address: Address, *keys: str) -> list[str]:
    return [key for key in keys if key in address]
