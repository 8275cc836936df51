"""What the questions about the events' meaning share."""

import pandas as pd

from ....fixes import Fix
from ....recipes.data import Doubt, Rule
from ....tables.table import Table

SAMPLE_EVENTS = 30_000
STRETCHES = 10


def intended(label: str, doubt: Doubt) -> Fix:
    return Fix.of(label, "intended", value=doubt, how="add")


def has_rule_on(column: str, rules: list[Rule], table: Table) -> bool:
    return any(table.has(rule[0]) and table.find(rule[0]) == table.find(column) for rule in rules)


def some_histories(events: pd.DataFrame) -> pd.DataFrame:
    """Stretches from all over a long log, each with its users' events in order."""
    if len(events) <= SAMPLE_EVENTS:
        return events
    stride = len(events) // STRETCHES
    length = SAMPLE_EVENTS // STRETCHES
    return pd.concat(events[part * stride :][:length] for part in range(STRETCHES))
