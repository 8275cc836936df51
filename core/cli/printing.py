"""A command's answer on the terminal: JSON, or lines for people."""

import json
import re
import sys
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

# Control characters, line separators, and the marks that reverse the direction of text.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def printable(text: object) -> str:
    """One line that cannot steer a terminal. The escapes are TOML's, so a recipe stays valid."""
    return UNPRINTABLE.sub(lambda m: ESCAPES.get(m[0], f"\\u{ord(m[0]):04x}"), str(text))


def print_remark(*lines: object) -> None:
    print(*map(printable, lines), sep="\n", file=sys.stderr)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_remark(f"Warning: {warning}")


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
        return ", ".join(
            f"{printable(key)} {_inline(part)}" for key, part in value.items() if part is not None
        )
    if isinstance(value, list):
        return ", ".join(map(_inline, value))
    return f"{value:.4g}" if isinstance(value, float) else printable(value)


def progress_bar() -> Progress:
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"))
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True))
