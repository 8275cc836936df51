"""A command's answer on the terminal: JSON, or lines for people."""

import json
from typing import Any


def print_answer(answer: dict[str, Any], as_json: bool, hidden: list[str] | None = None) -> None:
    if as_json:
        print(json.dumps(answer, indent=2))
        return
    for key, value in answer.items():
        if value is None or value == [] or key in (hidden or []):
            continue
        if isinstance(value, dict) and any(isinstance(part, dict) for part in value.values()):
            value = [f"{name}: {_inline(part)}" for name, part in value.items()]
        if isinstance(value, list) and key not in ("history", "span", "totals", "chosen"):
            print(f"{key}:", *(f"  {_inline(part)}" for part in value), sep="\n")
        else:
            print(f"{key}: {_inline(value)}")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{k} {_inline(part)}" for k, part in value.items() if part is not None)
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
