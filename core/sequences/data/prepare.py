"""From a recipe's files to histories."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...errors import InputError
from ...recipes.data import ROW, SequenceData
from ...recipes.recipe import SequenceRecipe
from ...tables import rules
from ...tables.guessing.events import ask_about, guess_descriptions, guess_item_id, guess_roles
from ...tables.histories import as_events
from ...tables.ids import Codes, check_ids, encode_ids
from ...tables.notes import Notes
from ...tables.read import read_table
from ...tables.table import Table
from ...tables.values.times import is_missing_time, parse_times
from ...wording import counted, quoted
from . import pitfalls
from .histories import Histories
from .items import Descriptions, Source, describe, described, with_item_options
from .ordering import event_order


@dataclass(frozen=True)
class _Roles:
    user: str
    item: str
    time: str | None
    basket: str | None


def prepare_histories(recipe: SequenceRecipe, notes: Notes) -> tuple[Histories, SequenceRecipe]:
    """The histories, and the recipe with every guess written out."""
    table, data, roles = _event_table(recipe, notes)
    for column in (roles.user, roles.item):
        check_ids(table[column], table.name, notes)
    with ThreadPoolExecutor() as pool:  # hashing ids mostly waits for memory, and frees the GIL
        encoded = pool.map(encode_ids, (table[roles.user], table[roles.item]))
        times = parse_times(table, roles.time, notes) if roles.time else None
        (users, user_ids), (items, item_ids) = encoded
    baskets = encode_ids(table[roles.basket])[0] if roles.basket else None
    shuffle = np.random.default_rng(recipe.settings.seed) if data.ties == "shuffle" else None
    order = event_order(users, times.order if times else None, baskets, shuffle)
    order = _frequent(order, users, items, data.min_count, table.name, notes)
    users, user_ids = _renumbered(users[order], user_ids)
    items, item_ids = _renumbered(items[order], item_ids)
    times = times.of_rows(order) if times else None
    opens_step = np.ones(len(order), dtype=bool)
    if baskets is not None:
        opens_step[1:] = (np.diff(baskets[order]) != 0) | (np.diff(users) != 0)
    events = {
        "user": users,
        "item": items,
        "time": np.nan if times is None or times.seconds is None else times.seconds,
        "step": np.cumsum(opens_step, dtype=np.int32),
    }
    about, data = _describe_items(recipe, data, Source(table, roles.item, {}), item_ids, notes)
    ids = pd.DataFrame({"id": user_ids}), pd.DataFrame({"id": item_ids})
    histories = described(Histories(*ids, pd.DataFrame(events, copy=False)), about, notes)
    # The items of one cell share its time, yet their order is real.
    if baskets is None and roles.item not in data.separators:
        pitfalls.check_order(histories, times.order if times else None, data, table, notes)
    return histories, recipe.model_copy(update={"data": data})


def _event_table(recipe: SequenceRecipe, notes: Notes) -> tuple[Table, SequenceData, _Roles]:
    given = recipe.data
    table = read_table(recipe.origin, given.events, given.read, notes, given.layout == "histories")
    table = rules.with_new_columns(table, given, notes)
    data, ambiguous = guess_roles(table, given)
    if data.layout == "histories":
        table, roles = as_events(table, data.user), _Roles("user", "item", None, None)
        first = "with no user named" if data.user == ROW else "with the user first"
        notes.add(f"{table.name}: each row was read as one history, {first}.")
    else:
        roles = _roles(table, data, ambiguous)
        guessed = [r for r in ("user", "item", "time") if getattr(given, r) != getattr(data, r)]
        for role in guessed:
            notes.add(f"{table.name}: '{getattr(data, role)}' was taken as the {role}.")
        if roles.user == ROW:
            table = table.with_row_numbers()
        if not roles.time:
            notes.add(f"{table.name}: without a time column, events keep the file's order.")
    table = rules.filtered(rules.explode(table, data.separators), data.where, notes)
    for column in filter(None, vars(roles).values()):
        if (table[column] == "").all():
            raise InputError(table.name, f"The column '{column}' is empty.", "Choose another.")
    for column in (roles.user, roles.item, roles.basket):
        if column:
            table = table.keep(table[column] != "", f"with nothing in '{column}'", notes)
    if roles.time:
        table = table.keep(
            ~is_missing_time(table[roles.time]), f"with no time in '{roles.time}'", notes
        )
    if table.cells.empty:
        needed = quoted(column for column in (roles.user, roles.item, roles.time) if column)
        raise InputError(table.name, f"No row has a value in each of {needed}.", "Check the roles.")
    return table, data, roles


def _roles(table: Table, data: SequenceData, ambiguous: dict[str, list[str]]) -> _Roles:
    user, item, time, basket = (
        table.find(name) if name and name != ROW else name or None
        for name in (data.user, data.item, data.time, data.basket)
    )
    if ambiguous or not user or not item:
        raise ask_about(table, ambiguous or {"item" if user else "user": []})
    if user == item:
        raise InputError(table.name, f"'{user}' is both the user and the item.", "Change one.")
    return _Roles(user, item, time, basket)


def _frequent(
    rows: Codes,
    users: Codes,
    items: Codes,
    least: int,
    name: str,
    notes: Notes,
) -> Codes:
    total = len(rows)
    while least > 1:
        user, item = users[rows], items[rows]
        kept = (np.bincount(user)[user] >= least) & (np.bincount(item)[item] >= least)
        if not kept.any():
            what = f"No events are left once users and items with fewer than {least} are dropped."
            raise InputError(name, what, "Lower min_count.")
        if kept.all():
            break
        rows = rows[kept]
    if len(rows) < total:
        lost_users, lost_items = (
            int((np.bincount(c[rows], minlength=c.max() + 1) == 0).sum()) for c in (users, items)
        )
        notes.add(
            f"{name}: min_count = {least} dropped {counted(total - len(rows), 'event')}, "
            f"{counted(lost_users, 'user')} and {counted(lost_items, 'item')}."
        )
    return rows


def _renumbered(codes: Codes, ids: pd.Index) -> tuple[Codes, pd.Index]:
    """Codes without gaps, and the ids that are left."""
    present = np.zeros(len(ids), dtype=bool)
    present[codes] = True
    if present.all():
        return codes, ids
    return (np.cumsum(present, dtype=np.int32) - 1)[codes], ids[present]


def _describe_items(
    recipe: SequenceRecipe, data: SequenceData, events: Source, ids: pd.Index, notes: Notes
) -> tuple[Descriptions, SequenceData]:
    items = source = None
    if data.items:
        items = read_table(recipe.origin, data.items, data.items_read, notes)
        items = with_item_options(items, data, notes)
        key = data.item_id or guess_item_id(items, events.table, events.key)[0]
        data = data.model_copy(update={"item_id": key})
        source = Source(items, key, data.items_separators)
        pitfalls.check_match(ids, items, key, notes)
    data = guess_descriptions(data, events.table, items)
    return describe(data, events, source, notes), data
