"""A list whose lines each have words and buttons, as one element.

Streamlit would make some five elements of each line, and all of them anew after every click.
"""

from typing import Any

from core.views.blocks import Block, Group, Link, Text, flattened

from ..shared import selection
from ..shared.components import lines


def is_of_lines(group: Group) -> bool:
    are_lines = all(isinstance(one, Group) and one.layout == "line" for one in group.blocks)
    return group.layout == "list" and bool(group.blocks) and are_lines


def show_lines(group: Group) -> None:
    """Each link needs a key, and stays on its screen."""
    links = {one.key: one for one in flattened(group.blocks) if isinstance(one, Link)}

    def press(key: str) -> None:
        if key in links:  # a browser that lags behind may show other lines
            selection.change(links[key].pressed())

    name = "-".join(dict.fromkeys(link.label for link in links.values()))
    lines([_as_data(line) for line in group.blocks], name, press)


def _as_data(line: Block) -> dict[str, Any]:
    parts = list(flattened([line]))
    texts = [one for one in parts if isinstance(one, Text)]
    links = [one for one in parts if isinstance(one, Link)]
    return {
        "texts": [{"text": one.text, "style": one.style} for one in texts],
        "buttons": [
            {"label": one.label, "key": one.key, "isDisabled": one.is_disabled} for one in links
        ],
    }
