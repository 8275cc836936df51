"""From a recipe's files to histories."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...fixes import Fix
from ...recipes.data import ROW, SequenceData, each_file, name_parts
from ...recipes.recipe import HistoriesRecipe
from ...tables import effects, rules
from ...tables.guessing.histories.events import (
    ask_about,
    guess_descriptions,
    guess_item_id,
    guess_roles,
)
from ...tables.histories import as_events
from ...tables.joins import check_fetched, with_joins
from ...tables.later.readings import Slot
from ...tables.notes import Notes
from ...tables.read import read_table
from ...tables.several import read_files
from ...tables.table import Table
from ...tables.values.times import is_missing_time
from ...tables.values.written_dates import span
from ...wording import counted, quoted
from . import pitfalls
from .histories import Histories
from .items import Source, describe, described
from .log import Log, Roles, as_histories, frequent, other_users, read_log
from .lookups import SIDES, Lookups, first_lookups, unmatched, with_joined_slots, without_unjoined
from .meaning.amounts import amounts_in, check_amounts, read_amounts
from .meaning.doubts import ask_about_meaning
from .meaning.duplicates import without_duplicates
from .meaning.kinds import check_goal, meets_goal, read_kinds


def prepare_histories(recipe: HistoriesRecipe, notes: Notes) -> tuple[Histories, HistoriesRecipe]:
    """The histories, and the recipe with every guess written out."""
    with notes.about_table("data"):
        return _prepare(recipe, notes)


def _prepare(recipe: HistoriesRecipe, notes: Notes) -> tuple[Histories, HistoriesRecipe]:
    given = recipe.data
    read = [read_files(recipe.origin, given.events, given.read, notes, given.layout == "histories")]
    whole, fetched = with_joins(recipe.origin, read[0], given, "events", notes)
    check_fetched(whole, fetched, notes)
    whole, is_waiting = without_unjoined(whole, fetched, given, notes)
    waiting = [is_waiting]
    table, data, roles = event_table(whole, given, notes)
    if data.layout != "histories":
        used = [*vars(roles).values(), *_describing(data), *(rule[0] for rule in data.goal)]
        effects.check_options(whole, data, used, notes)
    log, kinds = _first_log(table, roles, data, shuffler(recipe), notes)
    if log.was_backwards and "ties" not in given.model_fields_set and not data.separators:
        notes.add(f"{table.name} runs from the newest event to the oldest, so it is read upwards.")
        data = data.model_copy(update={"ties": "reverse"})
        table = _upwards(table)
        log, kinds = _first_log(table, roles, data, None, notes)
    as_read = log
    log = without_duplicates(log, data, table.name, notes)
    is_kept = frequent(log, data, table.name, notes)
    histories = replace(as_histories(log, is_kept), kinds=kinds)
    if histories.kind_of is not None:
        notes.add(check_goal(kinds, histories.kind_of, table.name, data.goal))
    items = None
    _note_roles(table.name, roles, histories, notes)
    if data.items:
        with notes.about_table("data", prefix="items_"):
            read.append(read_table(recipe.origin, data.items, data.items_read, notes))
            done = [one.place for one in fetched]
            about_items, more = with_joins(recipe.origin, read[1], data, "items", notes, done)
            check_fetched(about_items, more, notes)
            waiting.append(unmatched(about_items, more, notes))
            fetched = sorted([*fetched, *more], key=lambda one: one.place)
            used = [data.item_id, *_describing(data)]
            effects.check_options(about_items, data.options_of("items"), used, notes)
        key = data.item_id or guess_item_id(about_items, table, roles.item)[0]
        data = data.model_copy(update={"item_id": key})
        items = Source(about_items, key, data.items_separators)
        pitfalls.check_match(pd.Index(histories.items["id"]), about_items, data, notes)
    data = guess_descriptions(data, table, items.table if items else None)
    for role in ("name", "category"):
        column = getattr(data, role)
        if column != getattr(given, role):
            notes.add(f"'{column}' was taken as the items' {role}.")
    check_amounts(table, items.table if items else None, data, notes)
    about = describe(data, Source(table, roles.item, {}), items, notes)
    if fetched:
        data = data.model_copy(update={"joins": [one.join for one in fetched]})
    lookups = first_lookups(fetched, _own_slots(data)[0], data)
    slots = slots_of(data, lookups)
    for side, slot, own, is_waiting in zip(SIDES, slots, read, waiting, strict=False):
        lookups = lookups.after(side, own, is_waiting, slot)
    read += [one.source for one in fetched if one.source]
    readings = [slot.first_reading(one) for slot, one in zip(slots, read, strict=True)]
    histories = replace(described(histories, about, notes), readings=[*readings], lookups=lookups)
    ask_about_meaning(table, as_read, histories, data, notes)
    pitfalls.check_gaps(whole, roles.user, roles.time, notes)
    # The items of one cell share its time, yet their order is real.
    if not roles.basket and roles.item not in data.separators:
        times = Log(log.user_ids, log.item_ids, histories.events).times
        pitfalls.check_order(histories, times, data, table, notes)
    return histories, recipe.model_copy(update={"data": data})


def _first_log(
    table: Table,
    roles: Roles,
    data: SequenceData,
    shuffle: np.random.Generator | None,
    notes: Notes,
) -> tuple[Log, pd.DataFrame]:
    """The log, and its kinds of event."""
    amounts = read_amounts(table, data, amounts_in(table, data), notes)
    if not data.goal:
        return read_log(table, roles, amounts, shuffle, notes), pd.DataFrame()
    kinds = read_kinds(table, data, pd.DataFrame(), notes)
    log = read_log(table, roles, amounts | {"kind": kinds.of_rows}, shuffle, notes)
    return log, kinds.settled(log.events)


def _describing(data: SequenceData) -> list[str]:
    """The columns that a later file can do without."""
    columns = *name_parts(data.name), data.category, *data.features, data.quantity, data.price
    return list(filter(None, columns))


def _note_roles(table: str, roles: Roles, histories: Histories, notes: Notes) -> None:
    if roles.user != ROW:
        effects.note_holding(table, roles.user, "user", histories.users["id"], notes)
    effects.note_holding(table, roles.item, "item", histories.items["id"], notes)
    times = histories.events["time"]
    if not np.isnan(times.iloc[0]):
        notes.add(f"{table}: '{roles.time}' runs {span(times.to_numpy())}.")


def slots_of(data: SequenceData, lookups: Lookups) -> list[Slot]:
    """The events, then the table about items if there is one, and then the joined tables."""
    return with_joined_slots(_own_slots(data), data, lookups)


def _own_slots(data: SequenceData) -> list[Slot]:
    file = each_file(data.events)[0]
    if data.layout == "histories":
        events = Slot(file, data.read, [], as_lists=True, is_by_row=data.user == ROW)
    else:
        ruled = (rule[0] for rule in data.where + data.goal)
        needed = data.user, data.item, data.time, data.basket, *ruled
        events = Slot.of(file, data.read, data.derive, needed, list(data.separators))
    slots = [events]
    if data.items:
        listed = list(data.items_separators)
        slots.append(
            Slot.of(data.items, data.items_read, data.items_derive, [data.item_id], listed)
        )
    return [replace(slot, describing=_describing(data)) for slot in slots]


def shuffler(recipe: HistoriesRecipe) -> np.random.Generator | None:
    return np.random.default_rng(recipe.settings.seed) if recipe.data.ties == "shuffle" else None


def event_table(
    table: Table,
    given: SequenceData,
    notes: Notes,
    respell: Callable[[Table, Roles], Table] | None = None,
) -> tuple[Table, SequenceData, Roles]:
    """One event a row, after the recipe's rules. The table has its new columns already."""
    data, ambiguous = guess_roles(table, given)
    if data.layout == "histories":
        table = as_events(table, data.user)
        roles = Roles("user", "item", None, None)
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
    table = rules.explode(table, data.separators)
    if respell:
        table = respell(table, roles)
    table = rules.filtered(table, data.where, notes, expected=data.expect_dropped)
    if roles.basket:
        table = _filled_within_baskets(table, roles, notes)
        if data.goal:
            table = _with_own_baskets(table, roles, ~meets_goal(table, data, notes))
    for column in filter(None, vars(roles).values()):
        if (table[column] == "").all():
            raise InputError(table.name, f"The column '{column}' is empty.", "Choose another.")
    for column, fixes in (
        (roles.user, other_users(table, roles)),
        (roles.item, []),
        (roles.basket, [Fix.setting("Do without baskets", basket="")]),
    ):
        if column:
            reason = f"with nothing in '{column}'"
            table = table.keep(
                table[column] != "",
                reason,
                notes,
                fixes=rules.unless_expected(column, data.expect_dropped, fixes),
            )
    if roles.time:
        has_time = ~is_missing_time(table[roles.time])
        reason = f"with no time in '{roles.time}'"
        untimed = Fix.setting("Order the events as the file does", time="")
        table = table.keep(
            has_time,
            reason,
            notes,
            fixes=rules.unless_expected(roles.time, data.expect_dropped, [untimed]),
        )
    if table.cells.empty:
        needed = quoted(column for column in (roles.user, roles.item, roles.time) if column)
        raise InputError(table.name, f"No row has a value in each of {needed}.", "Check the roles.")
    return _upwards(table) if data.ties == "reverse" else table, data, roles


def _filled_within_baskets(table: Table, roles: Roles, notes: Notes) -> Table:
    """A shop's export may name the customer and the time on an order's first line only."""
    baskets = table[str(roles.basket)]
    for column in filter(None, (roles.user, roles.time)):
        is_blank = (table[column] == "") & (baskets != "")
        if is_blank.any():
            known = table[column].mask(table[column] == "").groupby(baskets.to_numpy())
            is_filled = is_blank & (known.transform("nunique") == 1)
            # Where receipts' numbers come again for other customers, a blank is a guest.
            if is_filled.any() and (known.nunique() <= 1).mean() > 0.99:
                filled = table[column].mask(is_filled, known.transform("first"))
                table = table.with_cells(table.cells.assign(**{column: filled}))
                rows = counted(int(is_filled.sum()), "row")
                notes.add(f"{table.name}: {rows} took '{column}' from another row of their basket.")
    return table


def _with_own_baskets(table: Table, roles: Roles, is_aside: np.ndarray) -> Table:
    """A view has no order number, and is a step by itself. A later file gives it the same id."""
    baskets = table[str(roles.basket)]
    moments = table[roles.time] if roles.time else table.cells.index.astype("str").to_numpy()
    own = "#" + table[roles.item] + "#" + moments
    filled = np.where(is_aside & (baskets == ""), own, baskets)
    return table.with_cells(table.cells.assign(**{str(roles.basket): pd.array(filled, "str")}))


def _upwards(table: Table) -> Table:
    """The values of one row keep their order."""
    return table.with_cells(table.cells.take(np.argsort(-table.cells.index, kind="stable")))


def _roles(table: Table, data: SequenceData, ambiguous: dict[str, list[str]]) -> Roles:
    user, item, time, basket = (
        table.find(name) if name and name != ROW else name or None
        for name in (data.user, data.item, data.time, data.basket)
    )
    if ambiguous or not user or not item:
        raise ask_about(table, ambiguous or {"item" if user else "user": []})
    if user == item:
        raise InputError(table.name, f"'{user}' is both the user and the item.", "Change one.")
    return Roles(user, item, time, basket)
