"""Write docs/settings.md from the settings' own declarations: `python -m docs.make_settings`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.models.fpmc.settings import FPMCSettings, fpmc_settings
from core.models.gat import settings as gat
from core.models.gcn import settings as gcn
from core.models.gru4rec.settings import GRU4RecSettings, gru4rec_settings
from core.models.haegnn.settings import PRESETS, GraphSettings
from core.models.han import settings as han
from core.models.paths.settings import PathSettings
from core.models.sasrec.settings import SASRecSettings, sasrec_settings
from core.recipes.settings import Settings, fields_of

PAGE = Path(__file__).with_name("settings.md")
OPENING = """# Settings

The keys of `[settings]`. Any of them overrides the preset, and a run stores all that it used.
A blank cell under a preset has the value of the first column.

The presets for histories are [fitted to the data](models.md#presets). The tables show what they
choose for data of the sizes of Beauty (sparse) and of MovieLens-1M (dense).
"""
SIZES = {"sparse": (198_502, 22_363, 12_101), "dense": (987_531, 6_040, 3_416)}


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


def of_sequences(kind: type[Any], resolve: Callable[..., Settings], sizes: list[str]) -> str:
    chosen = {
        f"{preset}, {name}": resolve(kind(preset=preset), *SIZES[name]).model_dump()
        for preset in ("default", "paper")
        for name in sizes
    }
    return table(kind, chosen)


def page() -> str:
    models = {
        "SASRec": of_sequences(SASRecSettings, sasrec_settings, list(SIZES)),
        "GRU4Rec": of_sequences(GRU4RecSettings, gru4rec_settings, ["sparse"]),
        "FPMC": of_sequences(FPMCSettings, fpmc_settings, ["sparse"]),
        "HAEGNN": table(GraphSettings, PRESETS),
        "GCN": table(gcn.GCNSettings, gcn.PRESETS),
        "GAT": table(gat.GATSettings, gat.PRESETS),
        "HAN": table(han.HANSettings, han.PRESETS),
        "Paths": table(PathSettings, {"either preset": {}}),
    }
    return OPENING + "".join(f"\n## {name}\n\n{rows}" for name, rows in models.items())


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
