"""The two questions on Predict: whom to tell, and whether it is worth it."""

from typing import Any

import numpy as np
import pandas as pd

from ....analysis.results import MODEL
from ....tables.notes import Notes
from ....views.address import Address
from ....views.blocks import Block, Chart, Column, Command, Download, Table, Text, View, caption
from ....views.controls import Choice, Pick, choice, pick
from ....views.figures.chances import reliability_chart
from ....views.figures.figure import Figure, Part
from ....views.figures.results import BASELINE
from ....views.figures.style import ACCENT, MUTED, PALETTE, Panel, in_panels, labelled_above, titled
from ....views.hit_rates import BETTER
from ....views.questions import REASON_PIXELS, Tested, question_view
from ....views.trained_run import TrainedRun
from ....wording import counted, named
from .audiences import Audiences
from .backtest import RANDOM, RULES
from .horizon import horizon_of
from .worth import COUNTS, NO_EFFECT, Worth, usual_count

Run = TrainedRun[Any, Any]
ITEM = "item"
OWN = "The audience"
AT_RANDOM = "Users at random"
WHO = ("Anyone", "Only those who have not had it")
SHOWN_BEYOND = 10  # the curve goes on to so many times the chosen number


def audiences_of(run: Run) -> Audiences:
    def make() -> Audiences:
        problem = run.explainer.problem
        return Audiences(problem.histories, problem.allows_repeats)

    return run.remembered("audiences", make)


def whom_to_tell(run: Run, address: Address) -> View:
    audiences = audiences_of(run)
    item = _item(run, address, "Item", int(audiences.now.popularity_lately.argmax()))
    count, who = _count_and_who(audiences, address)
    new_only = who.place == 1
    notes = Notes()
    table = audiences.table(item.place, int(count.value), new_only, notes)
    name = named(audiences.histories.label(item.place, 60))
    controls: list[Choice | Pick] = [item, count, *([who] if audiences.allows_repeats else [])]
    said: list[Block] = [Text(warning, "warning") for warning in table.attrs["warnings"]]
    said += [*map(caption, notes.remarks), *about_another_horizon(run)]
    if table.empty:
        return question_view(f"Nobody is left to tell about {name}.", controls=controls, notes=said)
    expected = table.attrs["expected"]
    outcome = "About one is expected to" if expected >= 0.5 else "Probably none of them will"
    if expected >= 1.5:
        outcome = f"About {expected:,.0f} of them are expected to"
    worth = audiences.tested(None, int(count.value), new_only)
    said += map(caption, worth.about_far_off_chances)
    return question_view(
        f"Here {'is the user' if len(table) == 1 else f'are the {len(table):,} users'} likeliest "
        f"to have {name} {audiences.horizon.soon}. {outcome} have it.",
        controls=controls,
        notes=said,
        picture=audience_table(table),
        tested=audience_as_tested(worth),
        download=Download(f"All {counted(len(table), 'user')}", "audience", table),
        command=_command("audience", item, count, new_only),
    )


def about_another_horizon(run: Run) -> list[Block]:
    """Later files can make another period the one that the data can test."""
    if not run.has_later_files:
        return []
    own = run.remembered("own horizon", lambda: horizon_of(run.problem.histories).soon)
    now = audiences_of(run).horizon.soon
    if own == now:
        return []
    said = (
        f"With the later files, a chance is that of having the item {now}, and no longer {own}. "
        "So these chances cannot be compared with the earlier ones."
    )
    return [Text(said, "info")]


def audience_table(table: pd.DataFrame) -> Table:
    columns = {
        "user": Column("User"),
        "chance": Column("Chance", ".1%"),
        "reason": Column("Why", width=REASON_PIXELS),
    }
    return Table("audience", table[list(columns)], columns, table.attrs["horizon"])


def is_it_worth_it(run: Run, address: Address) -> View:
    audiences = audiences_of(run)
    item = _item(run, address, "One item, in place of the popular ones", None)
    count, who = _count_and_who(audiences, address)
    new_only = who.place == 1
    worth = audiences.tested(item.row, int(count.value), new_only)
    controls: list[Choice | Pick] = [item, count, *([who] if audiences.allows_repeats else [])]
    if worth.test.is_empty:
        return question_view(worth.sentence, controls=controls)
    blocks: list[Block] = [Text(worth.method)]
    if not worth.test.has_revenue:
        blocks.append(caption("With a column of prices, named on Data, this also counts revenue."))
    return question_view(
        worth.sentence,
        controls=controls,
        notes=[Text(warning, "warning") for warning in worth.warnings],
        picture=Chart("worth", _curves(worth), NO_EFFECT),
        blocks=blocks,
        download=Download("The curve", "worth", worth.table),
        command=_command("worth", item, count, new_only),
    )


def _item(run: Run, address: Address, label: str, usual: int | None) -> Pick:
    def make() -> pd.DataFrame:
        audiences = audiences_of(run)
        items = audiences.histories.known_items[["id", "name"]]
        return items.assign(weight=audiences.now.popularity_lately)

    return pick(address, ITEM, label, run.remembered("items to tell about", make), usual)


def _count_and_who(audiences: Audiences, address: Address) -> tuple[Choice, Choice]:
    return count_choice(audiences, address), choice(address, "who", "Who", WHO)


def count_choice(audiences: Audiences, address: Address) -> Choice:
    users = len(audiences.histories.users)
    counts = COUNTS[: np.searchsorted(COUNTS, users) + 1]  # the last is enough for everyone
    usual = counts.index(usual_count(users))
    return choice(address, "told", "Users to tell", list(map(str, counts)), usual)


def _command(name: str, item: Pick, count: Choice, new_only: bool) -> Command:
    words = ["--count", count.value, *(["--new-only"] if new_only else [])]
    if item.row is None:
        return Command(name, words)
    return Command(name, [*words, "--", item.id] if item.id.startswith("-") else [item.id, *words])


def audience_as_tested(worth: Worth) -> Tested:
    test = worth.test
    if test.is_empty:
        return Tested(f"This could not be tested. {worth.sentence}")

    def blocks() -> list[Block]:
        lead = test.by_item(MODEL, worth.told) - test.by_item(worth.rule, worth.told)
        compared = (
            f"Beside {RULES[worth.rule]}, the audience did better for "
            f"{counted(int((lead > 0).sum()), 'item')}, and worse for {(lead < 0).sum():,}."
        )
        promised = (
            f"The chances of each audience added up to {worth.number(worth.row['expected'])} on "
            f"average, and {worth.number(worth.row['users'])} had the item. A busier or quieter "
            "season than the last ones shifts all chances."
        )
        return [
            Text(worth.method),
            Chart("audience-test", _bars(worth), compared),
            Text(promised),
            reliability_chart("audience-chances", test.calibration),
        ]

    sentences = [f"It was tested on {worth.horizon.held_out}.", worth.sentence, *worth.warnings]
    return Tested(" ".join(sentences), blocks, worth.standing == BETTER)


def _bars(worth: Worth) -> Figure:
    users = worth.test.curve(np.array([worth.told])).set_index("method")["users"]
    labels = [f"<b>{worth.number(value)}</b> {_called(str(key))}" for key, value in users.items()]
    colours = [ACCENT if method == MODEL else BASELINE for method in users.index]
    title = titled(f"Of {worth.told:,} chosen, those who had the item")
    bars = {"x": users.tolist(), "marker": {"color": colours}}
    return labelled_above(bars, labels, title | {"rangemode": "tozero"})


def _curves(worth: Worth) -> Figure:
    table = worth.table[worth.table["told"] <= SHOWN_BEYOND * worth.told]
    lines = {
        "": (OWN, {"color": ACCENT, "width": 3}),
        "rule_": (_called(worth.rule), {"color": PALETTE[1]}),
        "random_": (AT_RANDOM, {"color": MUTED, "dash": "dot"}),
    }

    def panel(measure: str, title: str) -> Panel:
        curves: list[Part] = [
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": [0, *table["told"]],
                "y": [0, *table[prefix + measure]],
                "name": name,
                "line": line,
                "marker": {"size": [0, *np.where(table["told"] == worth.told, 11, 0).tolist()]},
                "legendgroup": name,
                "showlegend": measure == "users",
                "hovertemplate": "%{x:,} told: %{y:,.1f}<extra></extra>",
            }
            for prefix, (name, line) in lines.items()
        ]
        from_zero = {"rangemode": "tozero"}
        return Panel(title, curves, titled("Users told") | from_zero, from_zero)

    panels = [panel("users", "Users who had it")]
    if worth.test.has_revenue:
        panels.append(panel("revenue", "Their revenue from it"))
    return in_panels(panels, 340, 300)


def _called(method: str) -> str:
    return ({MODEL: OWN, RANDOM: AT_RANDOM} | RULES)[method].capitalize()
