"""The slides that someone has chosen for a talk, in their order."""

import hashlib
import json
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ..errors import InputError
from .storage import exclusively, read_json, reading, remove, workspace, write_json

# In the first, a pin was a whole view, and had no id. A file beside the list held its pictures.
PIN_FORMATS = (1, 2)
PIN_FORMAT = 2
MOST_PINS = 100
LONGEST_HEADLINE = 200
LONGEST_LINE = 400
LONGEST_TEXT = 1200
# In place of a screen, for the slides that have only words.
TITLE = "title"
TEXT = "text"
# The keys of an address that name something in this workspace.
SUBJECT_KEYS = ("run", "data", "compared", "study")


class Pin(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(6), pattern=r"^[0-9a-z]+$")
    screen: str = Field(pattern=r"^[a-z_]+$")
    view: dict[str, str] = {}  # what the address held, the run or data set among it
    picture: str = ""  # its `picture_key`; without one, the view's main picture
    headline: str = Field("", max_length=LONGEST_HEADLINE)  # without one, the view's own
    line: str = Field("", max_length=LONGEST_LINE)
    text: str = Field("", max_length=LONGEST_TEXT)  # below a title, or a text slide's points

    @property
    def run(self) -> str:
        return self.view.get("run", "")

    @property
    def has_only_words(self) -> bool:
        return self.screen in (TITLE, TEXT)

    @property
    def folders(self) -> list[Path]:
        """Of the runs, the data set or the study that it shows."""
        places = {"run": "runs", "compared": "runs", "data": "datasets", "study": "studies"}
        return [
            workspace(places[key]) / Path(identity).name
            for key in SUBJECT_KEYS
            for identity in self.view.get(key, "").split()
        ]

    def once(self) -> "Pin":
        """With an id that follows from what it shows, so that adding it again does nothing."""
        shown = self.model_dump_json(include={"screen", "view", "picture"})
        return self.model_copy(update={"id": _id_from(shown)})


def list_pins() -> list[Pin]:
    path = workspace("pins") / "order.json"
    return read_pins(path) if path.exists() else []


def read_pins(path: Path) -> list[Pin]:
    content = read_json(path)
    if content.get("format") not in PIN_FORMATS:
        what = f"The talk has format {content.get('format')}, which this PathLens does not know."
        raise InputError(str(path), what, "Upgrade PathLens.")
    with reading(path):
        pins = [Pin.model_validate(one) for one in content.get("pins", [])]
    if content["format"] == 1:
        return [pin.model_copy(update={"id": _first_id(pin)}) for pin in pins]
    return pins


def as_stored(pins: Sequence[Pin]) -> dict[str, Any]:
    return {"format": PIN_FORMAT, "pins": [pin.model_dump() for pin in pins]}


def add_pins(new: Sequence[Pin], place: int | None = None, may_exceed: bool = False) -> None:
    """One that is there already stays as it is, so a second click adds nothing."""

    def with_them(pins: list[Pin]) -> list[Pin]:
        known = {pin.id for pin in pins}
        added = [pin for pin in new if pin.id not in known]
        if len(pins) + len(added) > MOST_PINS and not may_exceed:
            what = f"It would have more than {MOST_PINS} slides."
            raise InputError("The talk", what, "Remove some.")
        at = len(pins) if place is None else place
        return [*pins[:at], *added, *pins[at:]]

    _change(with_them)


def add_pin(pin: Pin) -> None:
    add_pins([pin])


def order_pins(identities: Sequence[str]) -> None:
    """Any other pin keeps its place: it may be of a deleted run, or come from another tab."""

    def ordered(pins: list[Pin]) -> list[Pin]:
        meant = [pin for pin in pins if pin.id in identities]
        in_turn = iter(sorted(meant, key=lambda pin: identities.index(pin.id)))
        return [next(in_turn) if pin.id in identities else pin for pin in pins]

    _change(ordered)


def reword_pin(identity: str, **words: str) -> None:
    def reworded(pins: list[Pin]) -> list[Pin]:
        if all(pin.id != identity for pin in pins):
            raise InputError("The slide", "It has been removed, perhaps in another tab.")
        return [pin.model_copy(update=words) if pin.id == identity else pin for pin in pins]

    _change(reworded)


def readdress_pins(run: str, change: Callable[[dict[str, str]], dict[str, str]]) -> None:
    def readdressed(pins: list[Pin]) -> list[Pin]:
        return [
            pin.model_copy(update={"view": change(pin.view)}) if pin.run == run else pin
            for pin in pins
        ]

    if readdressed(list_pins()) != list_pins():
        _change(readdressed)


def remove_pins(is_meant: Callable[[Pin], bool]) -> None:
    gone = list(filter(is_meant, list_pins()))
    if gone:
        _change(lambda pins: [one for one in pins if not is_meant(one)])
    for pin in gone:
        remove(workspace("pins") / f"{_first_id(pin)}.json")


def pins_about(pins: Sequence[Pin], run: str, dataset: str | None) -> list[Pin]:
    """Those of a run and of its data set, each with the title and text slides that lead to it.

    Words at the end of a talk belong to the slide before them.
    """
    owner = next((pin for pin in reversed(pins) if pin.folders), None)
    found = []
    for pin in reversed(pins):
        if pin.folders:
            owner = pin
        if owner and (owner.run == run or (dataset and owner.view.get("data") == dataset)):
            found.append(pin)
    return found[::-1]


def moved_to(run: str, pins: Sequence[Pin]) -> list[Pin]:
    """New pins of an imported run. It has no data set, so all show its own copy of the data."""
    moved = []
    for pin in pins:
        view = {key: value for key, value in pin.view.items() if key not in SUBJECT_KEYS}
        moved.append(Pin(**pin.model_dump(exclude={"id", "view"}), view=view | {"run": run}))
    return moved


def _first_id(pin: Pin) -> str:
    return _id_from(json.dumps([pin.screen, sorted(pin.view.items())]))


def _id_from(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _change(edit: Callable[[list[Pin]], list[Pin]]) -> None:
    with exclusively("pins"):
        write_json(workspace("pins") / "order.json", as_stored(edit(list_pins())))
