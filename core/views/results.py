"""The part of Results that every task has."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ..analysis.results import Results
from .address import Address
from .blocks import (
    Block,
    Bullets,
    Chart,
    Download,
    Folded,
    Table,
    Text,
    View,
    caption,
    heading,
    row,
)
from .figures.results import (
    plain_bars,
    plain_signal_bars,
    score_bars,
    score_table,
    signal_bars,
    signal_table,
)
from .questions import Tested
from .sentences.blending import HOW_MEASURED, about_blend, signal_meanings, what_mattered
from .sentences.sentences import (
    Validated,
    about_intervals,
    about_plain_scores,
    about_training,
    how_it_is_tested,
    verdict,
)
from .sentences.updates import Backtest, backtest_table
from .shared import score_columns


def results_view(
    results: Results,
    validated: Validated,
    address: Address,
    warnings: Sequence[str],
    details: Sequence[Block],
) -> View:
    """The address of a slide has a `part`, which is all that it then shows."""
    part = address.get("part")
    if part == "signals" and results.blend:
        blocks = [Bullets(signal_meanings(results))]
        return View(what_mattered(results), picture=_signals(results), blocks=blocks)
    notes = [Text(warning, "warning") for warning in warnings]
    if results.caveat:
        notes.append(Text(results.caveat, "info"))
    picture = Chart("scores", plain_bars(results), about_plain_scores(results))
    view = View(
        verdict(results, validated), notes=notes, picture=picture, has_notes_aside=bool(notes)
    )
    if part == "score":
        return view
    said = [block for block in details if not isinstance(block, Folded)]
    folds = [block for block in details if isinstance(block, Folded)]
    every_score = Folded("All the scores", lambda: _every_score(results))
    return replace(view, blocks=[*said, every_score, *folds])


def as_tested(results: Results) -> Tested:
    """The run's own test, for the answers on Predict."""

    def blocks() -> list[Block]:
        scores = Chart("scores", plain_bars(results), about_plain_scores(results))
        return [Text(how_it_is_tested(results)), scores]

    is_beaten = any(high < 0 for _, high in results.leads.values())
    return Tested(f"This was tested on held-out data. {verdict(results)}", blocks, is_beaten)


def _every_score(results: Results) -> list[Block]:
    scores = score_table(results)
    return [
        Table("scores", scores.drop(columns=["low", "high"]), score_columns(results.test)),
        Chart("intervals", score_bars(scores, results.metric), about_intervals(results)),
        row(caption(about_training(results)), Download("The scores", "scores", scores)),
    ]


def update_blocks(sentence: str, backtest: Backtest) -> list[Block]:
    blocks: list[Block] = [heading("What the update brought"), Text(sentence)]
    if backtest:
        table = backtest_table(backtest)
        blocks.append(Table("backtest", table, score_columns(table.columns[1:])))
    return blocks


def blend_blocks(results: Results) -> list[Block]:
    if not results.blend:
        return []
    return [Folded("What each part of the blend adds", lambda: _blend(results))]


def _blend(results: Results) -> list[Block]:
    blocks: list[Block] = [Text(about_blend(results))]
    if any(signal.low or signal.high for signal in results.blend):
        blocks.append(_signals(results))
    return [*blocks, Bullets(signal_meanings(results))]


def _signals(results: Results) -> Chart:
    signals = signal_table(results)
    brief = partial(plain_signal_bars, signals, results)
    return Chart(
        "signals", signal_bars(signals, results.metric), HOW_MEASURED, signals, brief=brief
    )
