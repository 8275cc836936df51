"""The views that someone has pinned for a talk, in their order."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from ..errors import InputError
from .storage import exclusively, read_json, reading, remove, workspace, write_json

MOST_PINS = 100
LONGEST_LINE = 300
Parts = list[dict[str, Any]]


class Pin(BaseModel):
    screen: str = Field(pattern=r"^[a-z_]+$")
    view: dict[str, str]  # what the address held, the run among it
    line: str = ""

    @property
    def id(self) -> str:
        return hashlib.sha256(
            json.dumps([self.screen, sorted(self.view.items())]).encode()
        ).hexdigest()[:12]

    @property
    def run(self) -> str:
        return self.view.get("run", "")

    def parts(self) -> Parts:
        """Its headline, and from earlier releases its pictures too. Empty if they are lost."""
        with suppress(InputError):
            return list(read_json(self.parts_file).get("parts", []))
        return []

    @property
    def headline(self) -> str:
        sentences = (part["content"] for part in self.parts() if part["kind"] == "sentence")
        return str(next(sentences, ""))

    @property
    def parts_file(self) -> Path:
        return workspace("pins") / f"{self.id}.json"


def list_pins() -> list[Pin]:
    path = workspace("pins") / "order.json"
    if not path.exists():
        return []
    content = read_json(path)
    with reading(path):
        return [Pin.model_validate(one) for one in content["pins"]]


def add_pin(pin: Pin, parts: Parts, place: int | None = None) -> None:
    """A view that is pinned already keeps its place, and gets the new line."""

    def with_it(pins: list[Pin]) -> list[Pin]:
        if any(one.id == pin.id for one in pins):
            pins = [pin if one.id == pin.id else one for one in pins]
        elif len(pins) >= MOST_PINS:
            raise InputError("The talk", f"It has {MOST_PINS} pins already.", "Remove some.")
        else:
            pins.insert(len(pins) if place is None else place, pin)
        write_json(pin.parts_file, {"parts": parts})
        return pins

    _change(with_it)


def move_pin(identity: str, place: int) -> None:
    def moved(pins: list[Pin]) -> list[Pin]:
        others = [one for one in pins if one.id != identity]
        return [*others[:place], *(one for one in pins if one.id == identity), *others[place:]]

    _change(moved)


def reword_pin(identity: str, line: str) -> None:
    _change(
        lambda pins: [p.model_copy(update={"line": line}) if p.id == identity else p for p in pins]
    )


def remove_pins(is_meant: Callable[[Pin], bool]) -> None:
    gone = list(filter(is_meant, list_pins()))
    if gone:
        _change(lambda pins: [one for one in pins if not is_meant(one)])
    for pin in gone:
        remove(pin.parts_file)


def _change(edit: Callable[[list[Pin]], list[Pin]]) -> None:
    with exclusively("pins"):
        pins = [one.model_dump() for one in edit(list_pins())]
        write_json(workspace("pins") / "order.json", {"format": 1, "pins": pins})
