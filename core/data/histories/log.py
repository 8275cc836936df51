"""Events in order, before anything is dropped: read from a table, or restored from histories."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...errors import InputError
from ...fixes import Fix
from ...recipes.data import SequenceData
from ...tables import vocabulary
from ...tables.guessing.histories.events import possible_users
from ...tables.identity.shared_ids import check_guests, check_ids
from ...tables.ids import Codes, encode_ids, is_among
from ...tables.notes import Notes
from ...tables.rules import unless_expected
from ...tables.table import Table
from ...tables.values.numbers import numbers_or_nan
from ...tables.values.times import Times, parse_times
from ...wording import counted, quoted
from .histories import Histories
from .ordering import event_order, runs_backwards

# The first runs stored no baskets' ids. Their steps stand in, and stay below any real digest.
STEPS_BELOW = 2**32
DAY = 86_400
KEEP_ALL = Fix.setting("Keep all users and items", min_count=None)


@dataclass(frozen=True)
class Roles:
    user: str
    item: str
    time: str | None
    basket: str | None


@dataclass(frozen=True)
class Log:
    user_ids: pd.Index
    item_ids: pd.Index
    events: pd.DataFrame  # as in `Histories`, without the steps
    was_backwards: bool = False  # in its file, and with ties whose order that affects
    rows: Codes | None = None  # each event's row in its table, while the log is as it was read

    @property
    def times(self) -> np.ndarray | None:
        """The times or positions that order the events; None if only the file's order does."""
        times = self.events.get("order", self.events["time"]).to_numpy()
        return None if np.isnan(times[:1]).all() else times

    @property
    def has_dates(self) -> bool:
        return "order" not in self.events and self.times is not None

    def only(self, kept: np.ndarray) -> "Log":
        return replace(self, events=self.events[kept].reset_index(drop=True), rows=None)


def read_log(
    table: Table,
    roles: Roles,
    further: Mapping[str, np.ndarray],
    shuffle: np.random.Generator | None,
    notes: Notes,
) -> Log:
    """`further` has more columns for the events, with a value for each row of the table."""
    for column in (roles.user, roles.item):
        check_ids(table[column], table.name, notes)
    check_guests(table[roles.user], table.name, other_users(table, roles), notes)
    with ThreadPoolExecutor() as pool:  # hashing ids mostly waits for memory, and frees the GIL
        encoded = pool.map(encode_ids, (table[roles.user], table[roles.item]))
        times = parse_times(table, roles.time, notes) if roles.time else None
        (users, user_ids), (items, item_ids) = encoded
    if times and roles.time:
        times = _within_days(times, table, roles, notes)
    baskets, basket_ids = encode_ids(table[roles.basket]) if roles.basket else (None, None)
    order = event_order(users, times.order if times else None, baskets, shuffle)
    was_backwards = times is not None and runs_backwards(users, times.order)
    events: dict[str, object] = {"user": users[order], "item": items[order], "time": np.nan}
    if times:
        times = times.of_rows(order)
        if times.seconds is not None:
            events["time"] = times.seconds
        else:
            events["order"] = times.order.astype(np.float64)
    if baskets is not None and basket_ids is not None:
        events["basket"] = basket_digests(basket_ids)[baskets[order]]
    events |= {name: values[order] for name, values in further.items()}
    return Log(user_ids, item_ids, pd.DataFrame(events, copy=False), was_backwards, order)


def basket_digests(ids: pd.Index | pd.Series) -> np.ndarray:
    return pd.util.hash_array(ids.to_numpy(object))


def _within_days(times: Times, table: Table, roles: Roles, notes: Notes) -> Times:
    """Refine times that are whole days, by a column that counts from each history's start."""
    others = [name for name in table.columns if name not in vars(roles).values()]
    counts = [name for name in others if vocabulary.says_only(name, vocabulary.WITHIN_A_DAY)]
    has_sessions = any(vocabulary.says(name, vocabulary.SESSION) for name in others)
    if not counts or has_sessions or times.seconds is None or (times.seconds % DAY).any():
        return times
    offsets = numbers_or_nan(table, counts[0], Notes())
    if not ((offsets >= 0) & (offsets < 1000 * DAY)).all():
        return times
    notes.add(f"{table.name}: within a day, the events were ordered by '{counts[0]}'.")
    return Times((times.seconds * 1000 + offsets), lambda milliseconds: milliseconds / 1000)


def other_users(table: Table, roles: Roles) -> Iterator[Fix]:
    """Columns that could name the user instead. They are looked for only when they are needed."""
    for name in possible_users(table):
        if name not in (roles.user, roles.item):
            yield Fix.setting(f"Take {quoted([name])} as the user", user=name)


def frequent(log: Log, data: SequenceData, name: str, notes: Notes) -> np.ndarray:
    """Which events stay once users and items with fewer are dropped, again and again."""
    users, items = (log.events[column].to_numpy() for column in ("user", "item"))
    is_kept = np.ones(len(users), bool)
    least = data.min_count
    while least > 1:
        user = users[is_kept]
        item = items[is_kept]
        stays = (np.bincount(user)[user] >= least) & (np.bincount(item)[item] >= least)
        if not stays.any():
            what = f"No events are left once users and items with fewer than {least} are dropped."
            raise InputError(name, what, "Lower min_count.").offering(KEEP_ALL)
        if stays.all():
            break
        is_kept[is_kept] = stays
    lost = int((~is_kept).sum())
    if lost:
        lost_users, lost_items = (
            np.count_nonzero(np.bincount(codes)) - np.count_nonzero(np.bincount(codes[is_kept]))
            for codes in (users, items)
        )
        said = (
            f"{name}: asking for {least} events of each user and item dropped "
            f"{counted(lost, 'event')}, {counted(int(lost_users), 'user')} and "
            f"{counted(int(lost_items), 'item')}."
        )
        notes.loss(
            said, lost / len(users), unless_expected("min_count", data.expect_dropped, [KEEP_ALL])
        )
    return is_kept


def as_histories(log: Log, is_kept: np.ndarray) -> Histories:
    """Histories of the kept events. The other events are stored apart, and items get only ids."""
    events = log.events if is_kept.all() else log.only(is_kept).events
    users, user_ids = _renumbered(events["user"].to_numpy(), log.user_ids)
    items, item_ids = _renumbered(events["item"].to_numpy(), log.item_ids)
    events = with_steps(events.assign(user=users, item=items))
    ids = pd.DataFrame({"id": user_ids}), pd.DataFrame({"id": item_ids})
    return Histories(*ids, events, dropped=dropped_events(log, is_kept))


def dropped_events(log: Log, is_kept: np.ndarray) -> pd.DataFrame:
    """The others, by ids, each with the place among the kept events that it came `before`."""
    if is_kept.all():
        return pd.DataFrame()
    rest = log.events[~is_kept]
    return rest.assign(
        user=log.user_ids[rest["user"].to_numpy()],
        item=log.item_ids[rest["item"].to_numpy()],
        before=np.cumsum(is_kept)[~is_kept],
    ).reset_index(drop=True)


def with_steps(events: pd.DataFrame) -> pd.DataFrame:
    opens_step = np.ones(len(events), dtype=bool)
    if "basket" in events:
        opens_step[1:] = (np.diff(events["basket"]) != 0) | (np.diff(events["user"]) != 0)
    return events.assign(step=np.cumsum(opens_step, dtype=np.int32))


def restored(histories: Histories, has_baskets: bool) -> tuple[Log, np.ndarray]:
    """The log as it was read, and which of its events the histories hold.

    Users and known items keep their numbers.
    """
    events = histories.events.drop(columns="step")
    dropped = histories.dropped
    if has_baskets and "basket" not in events:
        events["basket"] = histories.steps.astype(np.uint64)
    log = Log(pd.Index(histories.users["id"]), pd.Index(histories.known_items["id"]), events)
    if dropped.empty:
        return log, np.ones(len(events), bool)
    user_ids, users = appended(log.user_ids, pd.Index(dropped["user"]))
    item_ids, items = appended(log.item_ids, pd.Index(dropped["item"]))
    rest = dropped.assign(user=users, item=items)
    places = dropped["before"].to_numpy()
    whole = {
        name: np.insert(events[name].to_numpy(), places, rest[name]) for name in events.columns
    }
    is_kept = np.insert(np.ones(len(events), bool), places, False)
    return Log(user_ids, item_ids, pd.DataFrame(whole, copy=False)), is_kept


def appended(known: pd.Index, ids: pd.Index) -> tuple[pd.Index, Codes]:
    """The known ids followed by the new ones, and each id's place among those."""
    known = known.append(ids[~is_among(ids, known)].unique())
    return known, known.get_indexer(ids).astype(np.int32)


def _renumbered(codes: Codes, ids: pd.Index) -> tuple[Codes, pd.Index]:
    """Codes without gaps, and the ids that are left."""
    present = np.zeros(len(ids), dtype=bool)
    present[codes] = True
    if present.all():
        return codes, ids
    return (np.cumsum(present, dtype=np.int32) - 1)[codes], ids[present]
