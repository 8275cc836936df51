"""Write docs/settings.md from the settings' own declarations: `python -m docs.make_settings`."""

import json
from pathlib import Path
from typing import Any

from core.recipes import presets
from core.recipes.settings import GraphSettings, SequenceSettings, Settings, fields_of

PAGE = Path(__file__).with_name("settings.md")
OPENING = f"""# Settings

The keys of `[settings]`. Any of them overrides the preset, and a run stores all that it used. For
SASRec, data is dense if its histories have {presets.DENSE_FROM} events or more on average.
"""


def table(kind: type[Settings], columns: dict[str, dict[str, Any]]) -> str:
    """`columns` has each preset's changes. Only values that differ from the first are shown."""
    defaults = kind.model_validate({}).model_dump(exclude_none=True)
    rows = [["Key", *columns, "Range", "Meaning"], ["---"] * (len(columns) + 3)]
    for name, field in fields_of(kind).items():
        first, *others = (changes.get(name, defaults.get(name)) for changes in columns.values())
        values = [first, *(None if value == first else value for value in others)]
        shown = ["" if value in (None, []) else f"`{json.dumps(value)}`" for value in values]
        rows.append([f"`{name}`", *shown, _range(field), field["description"]])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def page() -> str:
    sasrec = table(SequenceSettings, {", ".join(key): v for key, v in presets.SASREC.items()})
    haegnn = table(GraphSettings, presets.HAEGNN)
    blank = "A blank cell under a preset has the value of the first column."
    return f"{OPENING}{blank}\n\n## SASRec\n\n{sasrec}\n## HAEGNN\n\n{haegnn}"


def _range(field: dict[str, Any]) -> str:
    if "enum" in field:
        return ", ".join(field["enum"])
    if field.get("type") not in ("integer", "number"):
        return ""
    low = f"{field['minimum']:g}" if "minimum" in field else f"over {field['exclusiveMinimum']:g}"
    high = f"{field['maximum']:,}" if "maximum" in field else f"under {field['exclusiveMaximum']:,}"
    return f"{low} to {high}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
