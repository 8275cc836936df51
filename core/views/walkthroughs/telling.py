"""A story and its numbers, opened where an address says.

`step=story-2` is the second scene, and `step=numbers-2` the first of the numbers under it. Any
other value is the key of one step of the numbers. Those can be far larger than the story, so they
are neither computed nor sent until an address asks for them.
"""

import json
import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from ..address import Address
from ..blocks import Steps
from ..trained_run import TrainedRun
from .steps import Step, as_content, compact
from .story import Scene

SCENE = re.compile(r"(story|numbers)-([1-9])")
KEY = re.compile(r"(again-)?[1-9][0-9]{0,2}|scores")


@dataclass(frozen=True)
class _Numbers:
    members: str  # of a JSON object
    steps: list[dict[str, Any]]

    def with_key(self, key: str) -> int:
        """The last, if none has it."""
        found = (place for place, step in enumerate(self.steps) if step["key"] == key)
        return next(found, len(self.steps) - 1)

    def first_under(self, scene: int) -> int:
        """A scene that adds no numbers shows the last ones before it."""
        found = (place for place, step in enumerate(self.steps) if step["under"] == scene)
        return next(found, max(sum(step["under"] < scene for step in self.steps) - 1, 0))


def told(
    run: TrainedRun[Any, Any],
    address: Address,
    example: Hashable,
    story: Callable[[], Sequence[Scene]],
    steps: Callable[[], Sequence[Step]],
) -> Steps:
    """`example` is all that the story and the steps depend on."""

    def write_story() -> tuple[list[str], str]:
        scenes = story()
        return [one.name for one in scenes], compact([one.as_dict() for one in scenes])

    def write_numbers() -> _Numbers:
        content = as_content(steps(), names)
        return _Numbers(compact(content)[1:-1], content["steps"])

    names, scenes = run.remembered(("story", example), write_story)
    wanted = address.get("step", "")
    by_scene = SCENE.fullmatch(wanted)
    scene = min(int(by_scene[2]), len(names)) - 1 if by_scene else 0
    if not (by_scene[1] == "numbers" if by_scene else KEY.fullmatch(wanted)):
        return Steps("steps", f'{{"story":{scenes}}}', scene)
    numbers = run.remembered(("steps", example), write_numbers)
    if by_scene:
        step = numbers.first_under(scene)
    else:
        step = numbers.with_key(wanted)
        scene = numbers.steps[step]["under"]
    opened = json.dumps({"under": scene, "step": step})
    return Steps("steps", f'{{"story":{scenes},"opened":{opened},{numbers.members}}}')
